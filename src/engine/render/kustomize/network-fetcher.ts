import { UNGUARDED } from '../../../base/address-guard.ts';
import { Failure, orFailure } from '../../../base/failure.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import type { GitCache } from '../../../clients/git/cache.ts';
import { checkedRef } from '../../../clients/git/names.ts';
import type { ResolvedRef } from '../../../clients/git/refs.ts';
import { type GitRemote, parseGitUrl } from '../../../clients/git/remote.ts';
import { submoduleRemote } from '../../../clients/git/submodules.ts';
import { httpRequestOk } from '../../../clients/http/client.ts';
import { limits } from './limits.ts';
import {
  isPinned,
  type RemoteFetcher,
  type RemoteTree,
  type RepositoryAddress,
  type SshLogins,
} from './remote-address.ts';
import { RemoteCommits } from './remote-commits.ts';
import { type RemoteCommit, RemoteCommitTree } from './remote-tree.ts';

const OWN_SSH_FIX =
  'Use a source on the same server whose key may read the base, or give the ssh that Fairlead runs a key and the host key; see docs/builds.md';

/** A command has the user's keys and known hosts, as kustomize does. */
const ownLogin: SshLogins = async (url) => [{ url, guard: UNGUARDED, ownSsh: true }];

/**
 * Fetches remote bases and files with our own clients, and with no credentials but for SSH. It needs no address guard, since
 * `--multi-tenant` turns remote bases off for every namespace.
 */
export class NetworkRemoteFetcher implements RemoteFetcher {
  readonly #git: GitCache;
  readonly #mirrors: Mirrors;
  readonly #commits: RemoteCommits;

  constructor(git: GitCache, mirrors: Mirrors) {
    this.#git = git;
    this.#mirrors = mirrors;
    this.#commits = new RemoteCommits(git, { maxFiles: 100_000 });
  }

  async file(url: string, signal: AbortSignal): Promise<Buffer> {
    const response = await httpRequestOk({
      url: this.#mirrors.rewrite(url),
      guard: UNGUARDED,
      signal,
      maxBytes: limits.remoteFileBytes,
    });
    return response.body;
  }

  async repository(address: RepositoryAddress, signal: AbortSignal, logins = ownLogin): Promise<RemoteTree> {
    const commit = await this.#open({ url: address.url, guard: UNGUARDED }, address.ref, signal, logins);
    return new RemoteCommitTree(commit, address);
  }

  /** Over SSH, it takes the first login that works. */
  async #open(
    remote: GitRemote,
    ref: string | undefined,
    signal: AbortSignal,
    logins: SshLogins,
  ): Promise<RemoteCommit> {
    const isSsh = parseGitUrl(this.#mirrors.rewrite(remote.url)).transport === 'ssh';
    if (!isSsh) return this.#fetch(remote, ref, signal, logins);
    const failures: Failure[] = [];
    for (const login of await logins(remote.url)) {
      const result =
        login instanceof Failure ? login : await orFailure(() => this.#fetch(login, ref, signal, logins));
      if (!(result instanceof Failure)) return result;
      const isRefusedOwn =
        !(login instanceof Failure) && login.ownSsh && result.reason === 'AuthenticationFailed';
      failures.push(isRefusedOwn ? result.with({ fix: OWN_SSH_FIX }) : result);
    }
    throw failures.find(({ reason }) => reason === 'NotSimulated') ?? failures[0];
  }

  async #fetch(
    remote: GitRemote,
    ref: string | undefined,
    signal: AbortSignal,
    logins: SshLogins,
  ): Promise<RemoteCommit> {
    const wanted = await this.#resolve(remote, ref, signal);
    return this.#commits.open(remote, wanted, signal, ({ url, commit }) =>
      this.#open(submoduleRemote(remote, url), commit, signal, logins),
    );
  }

  /** As in Git, a tag wins over a branch of the same name. */
  async #resolve(remote: GitRemote, named: string | undefined, signal: AbortSignal): Promise<ResolvedRef> {
    const ref = named ?? 'HEAD';
    if (isPinned({ ref })) return { commit: ref };
    const names = ref === 'HEAD' ? [ref] : fullNames(ref);
    const refs = await this.#git.listRefs(
      remote,
      names.flatMap((name) => [name, `${name}^{}`]),
      { signal },
    );
    for (const name of names) {
      const [id, peeled] = [refs.get(name), refs.get(`${name}^{}`)];
      if (id) return { ref: name === 'HEAD' ? undefined : name, commit: peeled ?? id, tag: peeled && id };
    }
    const message = `${parseGitUrl(remote.url).url} has no branch or tag ${JSON.stringify(ref)}`;
    throw new Failure('GitOperationFailed', message, {
      fix: 'Set ?ref= to a branch, a tag or a whole commit hash',
    });
  }
}

function fullNames(ref: string): string[] {
  return (ref.startsWith('refs/') ? [ref] : [`refs/tags/${ref}`, `refs/heads/${ref}`]).map(checkedRef);
}

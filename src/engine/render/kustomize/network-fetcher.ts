import { LRUCache } from 'lru-cache';
import { UNGUARDED } from '../../../base/address-guard.ts';
import { Failure, orFailure } from '../../../base/failure.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import type { GitCache } from '../../../clients/git/cache.ts';
import type { Clone, TreeItem } from '../../../clients/git/clone.ts';
import { checkedRef } from '../../../clients/git/names.ts';
import { fetchRef, type ResolvedRef } from '../../../clients/git/refs.ts';
import { type GitRemote, parseGitUrl, remoteKey } from '../../../clients/git/remote.ts';
import { submoduleRemote, submoduleUrls } from '../../../clients/git/submodules.ts';
import { httpRequestOk } from '../../../clients/http/client.ts';
import { joinPath, parentOf } from '../../artifacts/memory-tree.ts';
import { limits, MIB } from './limits.ts';
import {
  isPinned,
  type RemoteFetcher,
  type RemoteTree,
  type RepositoryAddress,
  type SshLogins,
} from './remote-address.ts';
import { type CommitListing, type RemoteCommit, RemoteCommitTree, type Submodule } from './remote-tree.ts';

/** Small files in the same folder are read together, so that a folder costs one process. */
const READ_AHEAD = { files: 100, bytesEach: 64 * 1024 };
const MAX_LINK_BYTES = 4096;
/** About what a file of a listing takes in memory. */
const ENTRY_BYTES = 256;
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
  readonly #listings = new LRUCache<string, CommitListing>({
    maxSize: 100_000,
    sizeCalculation: ({ files, links }) =>
      [...links.values()].reduce(
        (size, target) => size + Math.ceil(target.length / ENTRY_BYTES),
        files.size + 1,
      ),
  });
  readonly #blobs = new LRUCache<string, Buffer>({
    maxSize: 16 * MIB,
    sizeCalculation: (blob) => blob.length + 256,
  });

  constructor(git: GitCache, mirrors: Mirrors) {
    this.#git = git;
    this.#mirrors = mirrors;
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
    const withCommit = <T>(task: (clone: Clone) => Promise<T>) =>
      this.#git.withClone(remote, { signal }, async (clone) => {
        // The branch or tag may have moved on since it was listed.
        if ((await fetchRef(clone, wanted)).commit !== wanted.commit)
          await fetchRef(clone, { commit: wanted.commit });
        return task(clone);
      });
    // It holds the login, so what one key fetched is never served to another.
    const scope = remoteKey(remote);
    const key = `${scope} ${wanted.commit}`;
    const listing = this.#listings.get(key) ?? (await withCommit((clone) => listingOf(clone, wanted.commit)));
    this.#listings.set(key, listing);
    return {
      url: remote.url,
      listing,
      read: async (path) => {
        const id = listing.files.get(path)?.id ?? '';
        const known = this.#blobs.get(`${scope} ${id}`);
        if (known) return known;
        const blobs = await withCommit((clone) => clone.readObjects([...neighboursOf(path, listing), id]));
        // Copied, because a slice would keep the whole batch in memory.
        for (const [blobId, blob] of blobs) this.#blobs.set(`${scope} ${blobId}`, Buffer.from(blob));
        return blobs.get(id) ?? Buffer.alloc(0);
      },
      fetchSubmodule: ({ url, commit }) => this.#open(submoduleRemote(remote, url), commit, signal, logins),
    };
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

async function listingOf(clone: Clone, commit: string): Promise<CommitListing> {
  const items = await clone.listTree(commit);
  const files = new Map(items.filter(({ type }) => type === 'file').map((item) => [item.path, item]));
  const folders = new Map([['', new Set<string>()]]);
  for (const file of files.keys()) {
    for (let path = file; path !== ''; path = parentOf(path)) {
      const names = folders.get(parentOf(path)) ?? new Set();
      folders.set(parentOf(path), names.add(path.slice(path.lastIndexOf('/') + 1)));
    }
  }
  const symlinks = items.filter(({ type, size }) => type === 'symlink' && size <= MAX_LINK_BYTES);
  if (symlinks.reduce((bytes, { size }) => bytes + size, 0) > limits.remoteLinkBytes) {
    throw new Failure(
      'LimitExceeded',
      `the repository has more than ${limits.remoteLinkBytes / MIB} MiB of symlinks`,
      {
        fix: 'Copy the base into your own source',
      },
    );
  }
  const targets = await clone.readObjects(symlinks.map(({ id }) => id));
  const links = new Map(symlinks.map(({ path, id }) => [path, String(targets.get(id))]));
  return { files, folders, links, submodules: await submodulesIn(clone, items) };
}

async function submodulesIn(clone: Clone, items: readonly TreeItem[]): Promise<Submodule[]> {
  const settings = items.find(({ type, path }) => type === 'file' && path === '.gitmodules');
  const urls = settings && (await submoduleUrls(clone, settings.id));
  return items.flatMap(({ type, path, id }) => {
    const url = type === 'submodule' && urls?.get(path);
    return url ? [{ path, url, commit: id }] : [];
  });
}

function neighboursOf(path: string, { files, folders }: CommitListing): string[] {
  const folder = parentOf(path);
  return [...(folders.get(folder) ?? [])]
    .flatMap((name) => files.get(joinPath(folder, name)) ?? [])
    .filter(({ size }) => size <= READ_AHEAD.bytesEach)
    .slice(0, READ_AHEAD.files)
    .map(({ id }) => id);
}

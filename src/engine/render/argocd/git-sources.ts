/** The files of a source in Git. Only the commit's listing is held whole, and a file is read when it is needed. */
import { Failure } from '../../../base/failure.ts';
import type { GitCache } from '../../../clients/git/cache.ts';
import { checkedRef } from '../../../clients/git/names.ts';
import type { ResolvedRef } from '../../../clients/git/refs.ts';
import { type GitRemote, parseGitUrl, remoteKey } from '../../../clients/git/remote.ts';
import { submoduleRemote } from '../../../clients/git/submodules.ts';
import { compareVersions, isRange, parseRange, parseVersion } from '../../../dialects/semver.ts';
import { RemoteCommits } from '../kustomize/remote-commits.ts';
import { type RemoteCommit, RemoteCommitTree } from '../kustomize/remote-tree.ts';
import { SharedReads } from './shared-reads.ts';
import type { SourceFiles } from './source-files.ts';

export interface GitRevision {
  /** A branch, a tag, a full ref, a commit, HEAD or a range of versions. Default: HEAD. */
  targetRevision?: string | undefined;
  tagPrefix?: string | undefined;
}

export interface GitAccess {
  signal: AbortSignal;
  /** No listing of refs from before this `performance.now()` time is used. */
  since: number;
  /** For the listing of refs, which is where an unreachable server shows. */
  timeoutMs?: number | undefined;
  /** How to reach a submodule. */
  remoteFor(url: string): Promise<GitRemote>;
}

type Refs = ReadonlyMap<string, string>;

export class GitSources {
  readonly #git: GitCache;
  readonly #commits: RemoteCommits;
  readonly #refs = new SharedReads<Refs>({ ttlMs: 60_000, maxSize: 100_000, sizeOf: (refs) => refs.size });
  /** Only so that a fetch that fails is not tried in turn by every Application that waits for it. */
  readonly #fetches = new SharedReads<unknown>({ ttlMs: 60_000, maxSize: 1024 });

  constructor(git: GitCache) {
    this.#git = git;
    // Room for the largest listing that the Git client accepts, so that no Application holds a copy of its own.
    this.#commits = new RemoteCommits(git, { maxFiles: 500_000, idleMs: 120_000 });
  }

  async read(remote: GitRemote, revision: GitRevision, access: GitAccess): Promise<SourceFiles> {
    const wanted = await this.#resolve(remote, revision, access);
    const tree = new RemoteCommitTree(await this.#open(remote, wanted, access), { submodules: true });
    return { tree, id: `git ${wanted.commit}`, revision: wanted.commit };
  }

  async #open(remote: GitRemote, wanted: ResolvedRef, access: GitAccess): Promise<RemoteCommit> {
    const open = () =>
      this.#commits.open(remote, wanted, access.signal, async ({ url, commit }) =>
        this.#open(await access.remoteFor(submoduleRemote(remote, url).url), { commit }, access),
      );
    await this.#fetches.get(`${remoteKey(remote)} ${wanted.commit}`, access, async () => void (await open()));
    return open();
  }

  async #resolve(remote: GitRemote, revision: GitRevision, access: GitAccess): Promise<ResolvedRef> {
    const target = revision.targetRevision || 'HEAD';
    if (/^[\da-f]{40}$/i.test(target)) return { commit: target.toLowerCase() };
    const { signal, timeoutMs } = access;
    const patterns = refPatternsFor(target, revision.tagPrefix);
    const refs = await this.#refs.get([remoteKey(remote), timeoutMs, ...patterns].join(' '), access, () =>
      this.#git.listRefs(remote, patterns, { signal, timeoutMs }),
    );
    const found = chooseRef(refs, target, revision.tagPrefix);
    if (found) return found;
    const message = `${parseGitUrl(remote.url).url} has no branch or tag for ${JSON.stringify(target)}`;
    throw new Failure('GitOperationFailed', message, {
      code: 'BranchNotFound',
      fix: 'Name a branch, a tag, a range that has a tag, or a whole commit hash',
    });
  }
}

function isConstraint(target: string): boolean {
  return !parseVersion(target) && isRange(target);
}

/** As in Argo CD, a branch wins over a tag of the same name. */
function fullNamesOf(name: string): string[] {
  return name === 'HEAD' || name.startsWith('refs/') ? [name] : [`refs/heads/${name}`, `refs/tags/${name}`];
}

function exactNameOf(target: string, tagPrefix = ''): string {
  return parseVersion(target) ? tagPrefix + target : target;
}

function refPatternsFor(target: string, tagPrefix: string | undefined): string[] {
  if (target === 'HEAD') return [target];
  // A range such as 1.x is also a possible name of a branch.
  if (isConstraint(target))
    return ['refs/tags/*', ...(/^[\w.-]+$/.test(target) ? [`refs/heads/${target}`] : [])];
  return fullNamesOf(exactNameOf(target, tagPrefix)).flatMap((name) => [checkedRef(name), `${name}^{}`]);
}

/** What Argo CD takes `target` for. */
function chooseRef(refs: Refs, target: string, tagPrefix = ''): ResolvedRef | undefined {
  const prefix = `refs/tags/${tagPrefix}`;
  const range = isConstraint(target) ? parseRange(target) : undefined;
  const [highest] = [...refs.keys()]
    .flatMap((ref) => (range && ref.startsWith(prefix) && parseVersion(ref.slice(prefix.length))) || [])
    .filter((version) => range?.matches(version))
    .sort((a, b) => compareVersions(b, a));
  for (const ref of highest ? [prefix + highest.original] : fullNamesOf(exactNameOf(target, tagPrefix))) {
    const [id, peeled] = [refs.get(ref), refs.get(`${ref}^{}`)];
    if (id) return { ref: ref === 'HEAD' ? undefined : ref, commit: peeled ?? id, tag: peeled && id };
  }
  return undefined;
}

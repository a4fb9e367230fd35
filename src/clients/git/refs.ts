import { Failure } from '../../base/failure.ts';
import { shortList } from '../../base/text.ts';
import { compareVersions, parseRange, parseTagVersion } from '../../dialects/semver.ts';
import type { GitCache } from './cache.ts';
import type { Clone, FetchedCommit } from './clone.ts';
import type { GitLimits } from './connection.ts';
import { isAncestor } from './history.ts';
import { checkedObjectId, checkedRef } from './names.ts';
import { type GitRemote, parseGitUrl } from './remote.ts';

const TAGS = 'refs/tags/';

/** What to check out. The first that is set wins: commit, name, tag, semver, branch. */
export interface RefSelector {
  /** With `branch`, the commit must be in that branch's history. */
  commit?: string;
  /** A full name, such as `refs/pull/1/head`. */
  name?: string;
  tag?: string;
  semver?: string;
  /** Default: master. */
  branch?: string;
}

export interface ResolvedRef extends FetchedCommit {
  /** The full name; absent for a commit alone. */
  ref?: string;
  /** What precedes the `@` in a revision. */
  label?: string;
  /** The selector named the commit, so it need not be the tip of `ref`. */
  pinned?: boolean;
}

/** A branch is missing because the repository has none at all. */
export class EmptyRepository extends Failure {}

/** Such as `main@sha1:5d12…`. */
export function revisionOf({ label, commit }: ResolvedRef): string {
  return label ? `${label}@sha1:${commit}` : `sha1:${commit}`;
}

/** The one field of a selector that counts. Throws if it is malformed. */
export function parseRefSelector(
  selector: RefSelector,
): ResolvedRef | { semver: string } | { ref: string; label: string } {
  const { commit, name, tag, semver, branch } = selector;
  if (commit) {
    const ref = branch ? checkedRef(`refs/heads/${branch}`) : undefined;
    return { commit: checkedObjectId(commit), ref, label: name || branch, pinned: true };
  }
  if (semver && !name && !tag) {
    parseRange(semver);
    return { semver };
  }
  if (name) return { ref: checkedRef(name.replace(/\^\{\}$/, '')), label: name };
  const label = tag || branch || 'master';
  return { ref: checkedRef(`refs/${tag ? 'tags' : 'heads'}/${label}`), label };
}

/** Where a selector points now. It lists references, and fetches nothing. */
export async function resolveRef(
  cache: GitCache,
  remote: GitRemote,
  selector: RefSelector,
  limits: GitLimits,
): Promise<ResolvedRef> {
  const wanted = parseRefSelector(selector);
  if ('commit' in wanted) return wanted;
  if ('semver' in wanted) return highestTag(cache, remote, wanted.semver, limits);
  const [{ ref, label }, { name, tag }] = [wanted, selector];
  const found = targetOf(ref, await cache.listRefs(remote, [ref, `${ref}^{}`], limits));
  if (found) return { ...found, ref, label };

  const kind = name ? 'reference' : tag ? 'tag' : 'branch';
  const prefix = ref.slice(0, ref.length - label.length);
  const all = name ? new Map<string, string>() : await cache.listRefs(remote, [`${prefix}*`], limits);
  const justPushed = targetOf(ref, all);
  if (justPushed) return { ...justPushed, ref, label };
  const others = namesUnder(prefix, all);
  const existing = others.length > 0 ? ` (it has ${shortList(others)})` : '';
  const message = `${urlOf(remote)} has no ${kind} ${JSON.stringify(label)}${existing}`;
  const Kind = kind === 'branch' && others.length === 0 ? EmptyRepository : Failure;
  throw new Kind('GitOperationFailed', message, {
    code: kind === 'branch' ? 'BranchNotFound' : undefined,
    fix: `Push that ${kind}, or name one that exists`,
  });
}

async function highestTag(
  cache: GitCache,
  remote: GitRemote,
  semver: string,
  limits: GitLimits,
): Promise<ResolvedRef> {
  const range = parseRange(semver);
  const refs = await cache.listRefs(remote, [`${TAGS}*`], limits);
  const versions = namesUnder(TAGS, refs)
    .flatMap((tag) => parseTagVersion(tag) ?? [])
    .filter((version) => range.matches(version))
    .sort((a, b) => compareVersions(b, a));
  const [best] = versions;
  const tied = versions.filter((version) => best && compareVersions(version, best) === 0);
  const [first, ...others] = tied.flatMap(({ original: label }) => {
    const target = targetOf(TAGS + label, refs);
    return target ? { ...target, ref: TAGS + label, label } : [];
  });
  if (!first) {
    throw new Failure('GitOperationFailed', `${urlOf(remote)} has no tag in ${JSON.stringify(semver)}`, {
      fix: 'Push a tag such as v1.2.3 that is in the range, or change the range',
    });
  }
  if (others.every(({ commit }) => commit === first.commit)) return first;
  return cache.withClone(remote, limits, (clone) => newestOf(clone, [first, ...others]));
}

/** Versions that differ only in their build metadata are equal, so the time of the commit decides. */
async function newestOf(clone: Clone, tags: [ResolvedRef, ...ResolvedRef[]]): Promise<ResolvedRef> {
  let newest = { tag: tags[0], time: -1 };
  for (const candidate of tags) {
    const tag = await fetchRef(clone, candidate);
    const time = Number((await clone.git(['log', '-1', '--format=%ct', tag.commit])).stdout.toString());
    if (time >= newest.time) newest = { tag, time };
  }
  return newest.tag;
}

function targetOf(ref: string, refs: ReadonlyMap<string, string>): FetchedCommit | undefined {
  const [id, peeled] = [refs.get(ref), refs.get(`${ref}^{}`)];
  if (!id) return undefined;
  return peeled ? { commit: peeled, tag: id } : { commit: id };
}

function namesUnder(prefix: string, refs: ReadonlyMap<string, string>): string[] {
  return [...refs.keys()]
    .filter((ref) => ref.startsWith(prefix) && !ref.endsWith('^{}'))
    .map((ref) => ref.slice(prefix.length));
}

function urlOf(remote: GitRemote): string {
  return parseGitUrl(remote.url).url;
}

/** Fetches a resolved ref into the clone. If the ref has moved since, the result has the new commit. */
export async function fetchRef(clone: Clone, resolved: ResolvedRef): Promise<ResolvedRef> {
  const { ref, label, commit, pinned } = resolved;
  if (ref && !pinned) return { ref, label, ...(await clone.fetch(ref, { known: resolved })) };
  if (await (ref ? fetchFromBranch(clone, commit, ref) : fetchCommit(clone, commit))) return resolved;
  const where = ref ? `the branch ${JSON.stringify(label)} of ${clone.url}` : clone.url;
  throw new Failure('GitOperationFailed', `${where} has no commit ${commit}`, {
    fix: 'Push that commit, or name one that exists there',
  });
}

async function fetchFromBranch(clone: Clone, commit: string, ref: string): Promise<boolean> {
  const tip = await clone.fetch(ref, { depth: 'all' });
  return isAncestor(clone, commit, tip.commit);
}

async function fetchCommit(clone: Clone, commit: string): Promise<boolean> {
  try {
    return (await clone.fetch(commit, { known: { commit } })).commit === commit;
  } catch (error) {
    if (!(error instanceof Failure && /not our ref|unadvertised object/.test(error.message))) throw error;
  }
  // Some servers only allow fetching commits that a ref points to.
  await clone.fetchRefspecs(['+refs/heads/*:refs/all/heads/*', '+refs/tags/*:refs/all/tags/*'], 'all');
  return clone.has(commit);
}

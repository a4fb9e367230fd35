import type { LRUCache } from 'lru-cache';
import { Failure } from '../../base/failure.ts';
import { inScope, type PathScope } from '../../base/paths.ts';
import type { GitCache } from '../../clients/git/cache.ts';
import type { Clone } from '../../clients/git/clone.ts';
import { type Author, type FileChange, sanitizeAuthor } from '../../clients/git/commit.ts';
import type { GitLimits } from '../../clients/git/connection.ts';
import {
  changedPaths,
  changedSinceMergeBase,
  gitLog,
  isAncestor,
  type LogEntry,
  touchedPaths,
} from '../../clients/git/history.ts';
import { pushRef, type RefUpdate } from '../../clients/git/push.ts';
import { type ResolvedRef, resolveRef, revisionOf } from '../../clients/git/refs.ts';
import { type CommitListing, CommitTree, listCommit } from './commit-tree.ts';
import { branchOfRef, checkWritablePaths, parseRefspec, refOfBranch } from './destinations.ts';
import { checkCarriedTrailers, checkOwnBranch } from './trailer.ts';
import type { WriteRequest } from './write-request.ts';

/** How far back a shallow clone looks for a commit of ours, or for a file's author. */
const RECENT_COMMITS = 50;

export interface WriteContext {
  /** For ref lookups. Not the cache that `clone` came from: a lookup may need the lock that we hold there. */
  cache: GitCache;
  clone: Clone;
  /** Whether the clone keeps whole histories. */
  deep: boolean;
  listings: LRUCache<string, CommitListing>;
  limits: GitLimits;
}

interface StartCommits {
  base: ResolvedRef;
  /** The remote's push branch. */
  tip: string | undefined;
  /** The parent of the first new commit. */
  parent: string;
}

/** One attempt to write: resolves the remote's refs once, then reads, checks and pushes from that state. */
export class WriteAttempt {
  readonly #context: WriteContext;
  readonly #target: WriteRequest;
  readonly #ref: string;
  readonly start: StartCommits;
  #seenDestination: { tip?: string } | undefined;

  private constructor(context: WriteContext, target: WriteRequest, start: StartCommits) {
    this.#context = context;
    this.#target = target;
    this.#ref = refOfBranch(target.branch);
    this.start = start;
  }

  static async begin(context: WriteContext, target: WriteRequest): Promise<WriteAttempt> {
    const ref = refOfBranch(target.branch);
    const found = await resolveRef(context.cache, target.remote, target.checkout, context.limits);
    const direct = found.ref === ref && !found.pinned;
    const tip = direct ? undefined : await fetchTip(context, target, ref);
    const base = tip && !target.rebuild ? found : await fetchResolved(context, found);
    if (tip) await checkOwnBranch(context.clone, target, base.commit, tip);
    const replace = tip && (await isReplaceable(context.clone, target, base.commit, tip));
    const parent = tip && !replace ? tip : base.commit;
    return new WriteAttempt(context, target, { base, tip: direct ? base.commit : tip, parent });
  }

  async tree(commit = this.start.parent): Promise<CommitTree> {
    const { clone, listings } = this.#context;
    const listing = listings.get(commit) ?? (await listCommit(clone, commit));
    listings.set(commit, listing);
    return new CommitTree(clone, listing);
  }

  async lastAuthor(paths: readonly string[]): Promise<Required<Author> | undefined> {
    const { clone, deep } = this.#context;
    if (!deep && this.start.tip) await clone.fetch(this.#ref, { depth: RECENT_COMMITS });
    return (await gitLog(clone, this.start.parent, { maxCount: 1, paths: paths.slice(0, 100) }))[0]?.author;
  }

  async replacedCommit(): Promise<(LogEntry & { tree: CommitTree }) | undefined> {
    const { tip, parent } = this.start;
    if (!tip || tip === parent || tip === this.#target.rebuild?.closedTip) return undefined;
    const [last] = await gitLog(this.#context.clone, `${parent}..${tip}`, { maxCount: 1 });
    return last && { ...last, tree: await this.tree(last.commit) };
  }

  /** Checks the writer's rights against the existing commits that its push would also deliver. */
  async checkInheritedCommits({ rights, trackedRef }: WriteRequest): Promise<void> {
    const { cache, clone, deep, limits } = this.#context;
    // A shallow clone is used only for writes that start from the push branch's tip or from `trackedRef`.
    if (!rights || rights.paths === 'all' || !deep) return;
    const { parent, tip } = this.start;
    // A merge that discards another team's commits changes no file, but marks their branch as merged.
    const withTouched = async (from: string, changed: string[]) => [
      ...changed,
      ...(await touchedPaths(clone, from, parent)),
    ];
    const changedSinceTrackedRef = async () => {
      const resolved = await resolveRef(cache, this.#target.remote, trackedRef, limits);
      const own = await fetchResolved(this.#context, resolved);
      return withTouched(own.commit, await changedSinceMergeBase(clone, own.commit, parent));
    };
    if (parent !== tip) checkWritablePaths(rights, await changedSinceTrackedRef());
    if (!this.#target.refspec) return;
    const { tip: destination } = await this.#destination();
    // Diffs from the destination's tip, not a merge base, so that what a force push would undo counts too.
    checkWritablePaths(
      rights,
      destination
        ? await withTouched(destination, await changedPaths(clone, destination, parent))
        : await changedSinceTrackedRef(),
    );
  }

  /** Whether the branch that would be replaced makes exactly these changes already. */
  async alreadyProposes(changes: readonly FileChange[]): Promise<boolean> {
    const { tip, parent } = this.start;
    if (!tip || tip === parent || tip === this.#target.rebuild?.closedTip) return false;
    const proposed = new Set(await changedSinceMergeBase(this.#context.clone, parent, tip));
    if (proposed.size !== changes.length || !changes.every(({ path }) => proposed.has(path))) return false;
    const files = new Map(changes.map(({ path, content }) => [path, content]));
    return (await this.tree(tip)).changesFor(files).length === 0;
  }

  /** If the branch has unmerged changes: the latest commit message by the author of its first commit. */
  async existingProposal(): Promise<string | undefined> {
    const { clone } = this.#context;
    const { base, parent } = this.start;
    if ((await changedSinceMergeBase(clone, base.commit, parent)).length === 0) return undefined;
    // The message may go to a forge that the writer chose, so it is never one about other paths.
    const scope = this.#target.rights?.paths ?? 'all';
    const paths = scope === 'all' ? [] : scope;
    const commits = await gitLog(clone, `${base.commit}..${parent}`, { maxCount: 1000, paths });
    return commits.find(({ author }) => author.email === commits.at(-1)?.author.email)?.message;
  }

  /** Resolves with false if someone else moved the branch first. */
  async pushBranch(commit: string): Promise<boolean> {
    const { clone, cache, deep, limits } = this.#context;
    const { tip } = this.start;
    // A plain push would bring back commits that someone has just removed.
    const expect = tip ? { commit: tip } : 'absent';
    try {
      await pushRef(clone, { ref: this.#ref, commit, expect }, this.#target.options);
      return true;
    } catch (error) {
      // Ask the remote, whatever git reported: the push may have succeeded and only the response been lost.
      const refs = await cache.listRefs(this.#target.remote, [this.#ref], limits).catch(() => undefined);
      const now = refs?.get(this.#ref);
      if (!refs || now === tip) throw error;
      if (now === undefined || now === commit) return now === commit;
      const fetched = await clone.fetch(this.#ref, { depth: deep ? 'all' : RECENT_COMMITS });
      return isAncestor(clone, commit, fetched.commit);
    }
  }

  /** The checkout's revision, once the push branch is at `tip`. */
  revisionAt(tip = this.start.base.commit): string {
    const { base } = this.start;
    return revisionOf(base.ref === this.#ref && !base.pinned ? { ...base, commit: tip } : base);
  }

  /** Whether the tip is a commit of this writer's that may not have reached the refspec. */
  async needsRefspecPush({ refspec, lastDelivered, author }: WriteRequest): Promise<boolean> {
    const { tip, parent } = this.start;
    if (!refspec || tip !== parent || tip === lastDelivered) return false;
    const [last] = await gitLog(this.#context.clone, parent, { maxCount: 1 });
    return last?.author.email === sanitizeAuthor(author).email;
  }

  async pushRefspec(commit: string): Promise<void> {
    const refspec = parseRefspec(this.#target);
    if (!refspec || refspec.destination === this.#ref) return;
    const { clone } = this.#context;
    const { destination: ref, force } = refspec;
    let expect: RefUpdate['expect'] = force ? 'anything' : 'ancestor';
    if (branchOfRef(ref)) {
      const { tip } = await this.#destination();
      if (tip && (await isAncestor(clone, commit, tip))) return;
      if (tip && !force && !(await isAncestor(clone, tip, commit))) {
        const mayForce = (this.#target.rights?.paths ?? 'all') === 'all';
        throw new Failure('GitOperationFailed', `${ref} has commits that ${this.#ref} lacks`, {
          fix: `Merge them${mayForce ? ', or start the refspec with + to overwrite them' : ''}`,
        });
      }
      if (tip && this.#target.borrower) await checkCarriedTrailers(clone, ref, `${tip}..${commit}`);
      // Push only if the tip is still the one that was checked.
      expect = tip ? { commit: tip } : 'absent';
    }
    await this.#target.confirm?.();
    await pushRef(clone, { ref, commit, expect }, this.#target.options);
  }

  async #destination(): Promise<{ tip?: string }> {
    const ref = parseRefspec(this.#target)?.destination ?? this.#ref;
    this.#seenDestination ??= { tip: await fetchTip(this.#context, this.#target, ref) };
    return this.#seenDestination;
  }
}

async function fetchTip(
  context: WriteContext,
  { remote }: WriteRequest,
  ref: string,
): Promise<string | undefined> {
  const commit = (await context.cache.listRefs(remote, [ref], context.limits)).get(ref);
  return commit && (await fetchResolved(context, { ref, commit })).commit;
}

async function fetchResolved({ clone, deep }: WriteContext, resolved: ResolvedRef): Promise<ResolvedRef> {
  const source = resolved.pinned || !resolved.ref ? resolved.commit : resolved.ref;
  return { ...resolved, ...(await clone.fetch(source, { known: resolved, depth: deep ? 'all' : 1 })) };
}

/** Whether resetting the branch would discard only the writer's own commits. */
async function isReplaceable(
  clone: Clone,
  { rebuild, author, rights }: WriteRequest,
  base: string,
  tip: string,
) {
  if (!rebuild) return false;
  const paths = await changedSinceMergeBase(clone, base, tip);
  const within = (scope: PathScope) => paths.every((path) => inScope(path, scope));
  // `closedTip` may come from a forge that the writer chose, so the Grant still limits what is discarded.
  if (tip === rebuild.closedTip) return within(rights?.paths ?? 'all');
  const commits = await gitLog(clone, `${base}..${tip}`, { maxCount: 1000 });
  const { email } = sanitizeAuthor(author);
  const isOwn = ({ commit, author, committer }: LogEntry) =>
    author.email === email && committer === email && commit === (rebuild.ownTip ?? commit);
  return within(rebuild.paths) && commits.every(isOwn);
}

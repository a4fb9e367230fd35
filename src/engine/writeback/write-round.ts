import { Failure } from '../../base/failure.ts';
import type { Lru } from '../../base/lru.ts';
import { inScope, type PathScope } from '../../base/paths.ts';
import type { GitCache } from '../../clients/git/cache.ts';
import type { Clone } from '../../clients/git/clone.ts';
import { type Author, type FileChange, recorded } from '../../clients/git/commit.ts';
import type { GitLimits } from '../../clients/git/connection.ts';
import { changedPaths, isAncestor, type LogEntry, log, pathsAdded } from '../../clients/git/history.ts';
import { push, type RefUpdate } from '../../clients/git/push.ts';
import { type ResolvedRef, resolveRef } from '../../clients/git/refs.ts';
import { CommitTree, type Listing, listCommit } from './commit-tree.ts';
import { branchOfRef, checkPaths, parseRefspec, refOfBranch } from './destinations.ts';
import type { WriteRequest } from './write-request.ts';

/** How far back a shallow clone looks for a commit of ours, or for a file's author. */
const RECENT_COMMITS = 50;

export interface Workplace {
  /** For looking references up. It isn't `clone`'s own, whose lock we hold and a look-up may need. */
  cache: GitCache;
  clone: Clone;
  /** Whether the clone keeps whole histories. */
  deep: boolean;
  listings: Lru<string, Listing>;
  limits: GitLimits;
}

type Request = WriteRequest<unknown>;

interface Start {
  base: ResolvedRef;
  /** The remote's push branch. */
  tip: string | undefined;
  /** What new commits go on. */
  parent: string;
}

/** One look at the remote, and what can be read, judged and pushed from there. */
export class Round {
  readonly #place: Workplace;
  readonly #target: Request;
  readonly #ref: string;
  readonly start: Start;
  #seenDestination: { tip?: string } | undefined;

  private constructor(place: Workplace, target: Request, start: Start) {
    this.#place = place;
    this.#target = target;
    this.#ref = refOfBranch(target.branch);
    this.start = start;
  }

  static async begin(place: Workplace, target: Request): Promise<Round> {
    const ref = refOfBranch(target.branch);
    const found = await resolveRef(place.cache, target.remote, target.checkout, place.limits);
    const direct = found.ref === ref && !found.pinned;
    const tip = direct ? undefined : await fetchTip(place, target, ref);
    const base = tip && !target.rebuild ? found : await fetchResolved(place, found);
    const replace = tip && target.rebuild && (await isReplaceable(place.clone, target, base.commit, tip));
    const parent = tip && !replace ? tip : base.commit;
    return new Round(place, target, { base, tip: direct ? base.commit : tip, parent });
  }

  async tree(commit = this.start.parent): Promise<CommitTree> {
    const { clone, listings } = this.#place;
    return new CommitTree(
      clone,
      listings.get(commit) ?? listings.set(commit, await listCommit(clone, commit)),
    );
  }

  async lastAuthor(paths: readonly string[]): Promise<Required<Author> | undefined> {
    const { clone, deep } = this.#place;
    if (!deep && this.start.tip) await clone.fetch(this.#ref, { depth: RECENT_COMMITS });
    return (await log(clone, this.start.parent, { most: 1, paths: paths.slice(0, 100) }))[0]?.author;
  }

  /** Judges the commits that a push would carry along beside the writer's own. */
  async checkInherited({ rights, home }: Request): Promise<void> {
    const { cache, clone, deep, limits } = this.#place;
    // A shallow clone serves only writes that start from the push branch's tip or from the home reference.
    if (!rights || rights.paths === 'all' || !deep) return;
    const { parent, tip } = this.start;
    const sinceHome = async () => {
      const own = await fetchResolved(
        this.#place,
        await resolveRef(cache, this.#target.remote, home, limits),
      );
      return pathsAdded(clone, own.commit, parent);
    };
    if (parent !== tip) checkPaths(rights, await sinceHome());
    if (!this.#target.refspec) return;
    const { tip: destination } = await this.#destination();
    // From the tip itself: that is the merge base of a fast-forward, and a forced push also undoes what lies between.
    checkPaths(rights, destination ? await changedPaths(clone, destination, parent) : await sinceHome());
  }

  /** Whether the branch that would be replaced makes exactly these changes already. */
  async alreadyProposes(changes: readonly FileChange[]): Promise<boolean> {
    const { tip, parent } = this.start;
    if (!tip || tip === parent || tip === this.#target.rebuild?.spentTip) return false;
    const proposed = new Set(await pathsAdded(this.#place.clone, parent, tip));
    if (proposed.size !== changes.length || !changes.every(({ path }) => proposed.has(path))) return false;
    const files = new Map(changes.map(({ path, content }) => [path, content]));
    return (await this.tree(tip)).changesFor(files).length === 0;
  }

  /** If a continued branch has anything for the checkout: the latest message of whoever started the branch. */
  async standingProposal(): Promise<string | undefined> {
    const { clone } = this.#place;
    const { base, parent } = this.start;
    if ((await pathsAdded(clone, base.commit, parent)).length === 0) return undefined;
    const commits = await log(clone, `${base.commit}..${parent}`, { most: 1000 });
    return commits.find(({ author }) => author.email === commits.at(-1)?.author.email)?.message;
  }

  /** Resolves with false if someone else moved the branch first. */
  async pushBranch(commit: string): Promise<boolean> {
    const { clone, cache, deep, limits } = this.#place;
    const { tip } = this.start;
    try {
      // A plain push would bring back commits that someone has just removed.
      await push(
        clone,
        { ref: this.#ref, commit, expect: tip ? { commit: tip } : 'absent' },
        this.#target.options,
      );
      return true;
    } catch (error) {
      // Whatever git said, the remote knows best: the push may have landed and only its answer been lost.
      const refs = await cache.listRefs(this.#target.remote, [this.#ref], limits).catch(() => undefined);
      const now = refs?.get(this.#ref);
      if (!refs || now === tip) throw error;
      if (now === undefined || now === commit) return now === commit;
      const fetched = await clone.fetch(this.#ref, { depth: deep ? 'all' : RECENT_COMMITS });
      return isAncestor(clone, commit, fetched.commit);
    }
  }

  /** Whether the tip is a commit of this writer's that may not have reached the refspec. */
  async owesRefspec({ refspec, lastDelivered, author }: Request): Promise<boolean> {
    const { tip, parent } = this.start;
    if (!refspec || tip !== parent || tip === lastDelivered) return false;
    return (await log(this.#place.clone, parent, { most: 1 }))[0]?.author.email === recorded(author).email;
  }

  async pushRefspec(commit: string): Promise<void> {
    const refspec = parseRefspec(this.#target);
    if (!refspec || refspec.destination === this.#ref) return;
    const { clone } = this.#place;
    const { destination: ref, force } = refspec;
    let expect: RefUpdate['expect'] = force ? 'anything' : 'ancestor';
    if (branchOfRef(ref)) {
      const { tip } = await this.#destination();
      if (tip && (await isAncestor(clone, commit, tip))) return;
      if (tip && !force && !(await isAncestor(clone, tip, commit))) {
        throw new Failure('GitOperationFailed', `${ref} has commits that ${this.#ref} lacks`, {
          fix: 'Merge them, or start the refspec with + to overwrite them',
        });
      }
      // The tip that was judged, and no other.
      expect = tip ? { commit: tip } : 'absent';
    }
    await push(clone, { ref, commit, expect }, this.#target.options);
  }

  async #destination(): Promise<{ tip?: string }> {
    const ref = parseRefspec(this.#target)?.destination ?? this.#ref;
    this.#seenDestination ??= { tip: await fetchTip(this.#place, this.#target, ref) };
    return this.#seenDestination;
  }
}

async function fetchTip(place: Workplace, { remote }: Request, ref: string): Promise<string | undefined> {
  const commit = (await place.cache.listRefs(remote, [ref], place.limits)).get(ref);
  return commit && (await fetchResolved(place, { ref, commit })).commit;
}

async function fetchResolved({ clone, deep }: Workplace, resolved: ResolvedRef): Promise<ResolvedRef> {
  const source = resolved.pinned || !resolved.ref ? resolved.commit : resolved.ref;
  return { ...resolved, ...(await clone.fetch(source, { known: resolved, depth: deep ? 'all' : 1 })) };
}

/** Whether replacing the branch loses nothing but the writer's own proposal. */
async function isReplaceable(clone: Clone, { rebuild, author, rights }: Request, base: string, tip: string) {
  if (!rebuild) return false;
  const paths = await pathsAdded(clone, base, tip);
  const within = (scope: PathScope) => paths.every((path) => inScope(path, scope));
  // A forge that the writer chose may have named the spent tip, so the grant still bounds what is lost.
  if (tip === rebuild.spentTip) return within(rights?.paths ?? 'all');
  const commits = await log(clone, `${base}..${tip}`, { most: 1000 });
  const { email } = recorded(author);
  const isOwn = ({ commit, author, committer }: LogEntry) =>
    author.email === email && committer === email && commit === (rebuild.ownTip ?? commit);
  return within(rebuild.area) && commits.every(isOwn);
}

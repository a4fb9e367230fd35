import { backoffMs, sleep } from '../../base/concurrency.ts';
import { Failure } from '../../base/failure.ts';
import {
  commitObject,
  type FileChange,
  objectId,
  storeCommits,
  writeTrees,
} from '../../clients/git/commit.ts';
import { DamagedClone } from '../../clients/git/failures.ts';
import { PushRejected } from '../../clients/git/push.ts';
import { revisionOf } from '../../clients/git/refs.ts';
import { checkPaths } from './destinations.ts';
import type { Checkout, WriteRequest, Written } from './write-request.ts';
import { Round, type Workplace } from './write-round.ts';

const MOST_ATTEMPTS = 6;

/** A request and its promise, with the type of its result hidden. */
export interface Job {
  request: WriteRequest<unknown>;
  resolve(written: Written<unknown>): void;
  reject(error: unknown): void;
  /** It was resolved, rejected or aborted. */
  settled: boolean;
}

interface Draft {
  job: Job;
  result: unknown;
  message: string;
  changes: FileChange[];
  commit?: string;
}

/**
 * Gives each job its commit and all of them one push. `jobs` yields those to serve, in order, and may
 * yield newcomers as it goes. A job that fails by its own fault fails alone.
 */
export async function writeBatch(place: Workplace, target: WriteRequest<unknown>, jobs: () => Iterable<Job>) {
  for (let attempt = 0; attempt < MOST_ATTEMPTS; ) {
    const round = await Round.begin(place, target);
    const drafts = await draftAll(round, jobs());
    try {
      if (await publish(place, round, drafts)) return;
    } catch (error) {
      if (!(error instanceof PushRejected)) throw error;
      // Thrown, it would also fail the jobs that have queued since.
      return drafts.length === 1 ? drafts[0]?.job.reject(error) : writeEachAlone(place, drafts);
    }
    // A round that a job's failure cut short says nothing about how busy the branch is.
    if (drafts.some(({ job }) => job.settled)) continue;
    await sleep(backoffMs(attempt++, 25, 1000), place.limits.signal);
  }
  throw new Failure(
    'GitOperationFailed',
    `the branch ${target.branch} moved during each of ${MOST_ATTEMPTS} pushes`,
    {
      fix: 'Look for another writer that pushes without pause, or use a push branch',
    },
  );
}

/** The server may object to one commit only, such as an unsigned one. */
async function writeEachAlone(place: Workplace, drafts: readonly Draft[]): Promise<void> {
  for (const { job } of drafts) await writeBatch(place, job.request, () => [job]).catch(blame(job));
}

/** A damaged clone is no job's fault: the cache makes a new one and we start again. */
function blame(job: Job) {
  return (error: unknown): undefined => {
    if (error instanceof DamagedClone) throw error;
    job.reject(error);
  };
}

async function draftAll(round: Round, jobs: Iterable<Job>): Promise<Draft[]> {
  const tree = await round.tree();
  const checkout: Checkout = { tree, lastAuthor: (paths) => round.lastAuthor(paths) };
  const drafts: Draft[] = [];
  const draft = async (job: Job) => {
    await round.checkInherited(job.request);
    const { files, message, result } = await job.request.edit(checkout);
    // Before any look at the tree, so that a refusal doesn't tell what a file outside the grant holds.
    checkPaths(job.request.rights, [...files.keys()]);
    const changes = tree.changesFor(files);
    tree.stage(changes);
    drafts.push({ job, result, message, changes });
  };
  for (const job of jobs) if (!job.settled) await draft(job).catch(blame(job));
  return drafts;
}

/** Settles the drafts' jobs, or resolves with false if they must be drafted again. */
async function publish(place: Workplace, round: Round, drafts: readonly Draft[]): Promise<boolean> {
  const changing = drafts.filter(({ changes }) => changes.length > 0);
  const [first] = changing;
  let { tip } = round.start;
  if (first && !(await round.alreadyProposes(first.changes))) {
    const head = await commitAll(place, round.start.parent, changing);
    // A later edit may have read what an abandoned one wrote.
    if (!head || changing.some(({ job }) => job.settled) || !(await round.pushBranch(head))) return false;
    tip = head;
  }

  let delivery: Promise<void> | undefined;
  for (const draft of drafts) {
    const { job, result } = draft;
    const settle = async () => {
      const commit = draft.commit ?? ((await round.owesRefspec(job.request)) ? round.start.tip : undefined);
      if (commit && tip) delivery ??= round.pushRefspec(tip);
      if (commit) await delivery;
      const proposal = job.request.rebuild && (first ? first.message : await round.standingProposal());
      job.resolve({ result, commit, tip, revision: revisionAfter(round, job.request.branch, tip), proposal });
    };
    await settle().catch(blame(job));
  }
  return true;
}

function revisionAfter({ start: { base } }: Round, branch: string, tip = base.commit): string {
  return revisionOf(base.ref === `refs/heads/${branch}` && !base.pinned ? { ...base, commit: tip } : base);
}

/** The last commit; or undefined if one could not be signed, in which case its job has failed. */
async function commitAll({ clone, limits }: Workplace, start: string, drafts: readonly Draft[]) {
  const trees = await writeTrees(
    clone,
    start,
    drafts.map(({ changes }) => changes),
  );
  const objects: Buffer[] = [];
  let parent = start;
  for (const [index, draft] of drafts.entries()) {
    const { author, signer } = draft.job.request;
    const fields = { tree: trees[index] ?? '', parent, author, message: draft.message };
    const object = await commitObject(fields, signer, limits.signal).catch(blame(draft.job));
    if (!object) return undefined;
    objects.push(object);
    parent = objectId('commit', object);
    draft.commit = parent;
  }
  await storeCommits(clone, objects);
  return parent;
}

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
import { checkWritablePaths } from './destinations.ts';
import { withTrailer } from './trailer.ts';
import { WriteAttempt, type WriteContext } from './write-attempt.ts';
import type { EditCheckout, WriteRequest, WriteResult } from './write-request.ts';

const MAX_ATTEMPTS = 6;

/** A request and its promise, with the type of its result hidden. */
export interface WriteJob {
  request: WriteRequest;
  resolve(written: WriteResult): void;
  reject(error: unknown): void;
  /** It was resolved, rejected or aborted. */
  settled: boolean;
}

interface JobDraft {
  job: WriteJob;
  result: unknown;
  message: string;
  amend: boolean | undefined;
  changes: FileChange[];
  commit?: string;
}

/**
 * Makes one commit per job and one push for all. `jobs` yields them in order, and may include jobs that
 * were queued meanwhile. An error caused by one job fails only that job.
 */
export async function writeBatch(
  context: WriteContext,
  target: WriteRequest,
  jobs: () => Iterable<WriteJob>,
) {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; ) {
    const writeAttempt = await WriteAttempt.begin(context, target);
    const drafts = await draftAll(writeAttempt, jobs());
    try {
      if (await publish(context, writeAttempt, drafts)) return;
    } catch (error) {
      if (!(error instanceof PushRejected)) throw error;
      // Not rethrown, since that would also fail the jobs queued in the meantime.
      return drafts.length === 1 ? drafts[0]?.job.reject(error) : writeSeparately(context, drafts);
    }
    // A retry caused by a failed job is not a push conflict, so it isn't counted.
    if (drafts.some(({ job }) => job.settled)) continue;
    await sleep(backoffMs(attempt++, 25, 1000), context.limits.signal);
  }
  throw new Failure(
    'GitOperationFailed',
    `the branch ${target.branch} moved during each of ${MAX_ATTEMPTS} pushes`,
    {
      fix: 'Look for another writer that pushes constantly, or use a push branch',
    },
  );
}

/** The server may have rejected only one of the commits, such as an unsigned one. */
async function writeSeparately(context: WriteContext, drafts: readonly JobDraft[]): Promise<void> {
  for (const { job } of drafts) await writeBatch(context, job.request, () => [job]).catch(failJob(job));
}

/** Fails the job. A DamagedClone is rethrown instead, so that the cache clones again and the batch reruns. */
function failJob(job: WriteJob) {
  return (error: unknown): undefined => {
    if (error instanceof DamagedClone) throw error;
    job.reject(error);
  };
}

async function draftAll(writeAttempt: WriteAttempt, jobs: Iterable<WriteJob>): Promise<JobDraft[]> {
  const tree = await writeAttempt.tree();
  const checkout: EditCheckout = {
    tree,
    isOnPushBranch: writeAttempt.start.parent !== writeAttempt.start.base.commit,
    replacedCommit: () => writeAttempt.replacedCommit(),
    lastAuthor: (paths) => writeAttempt.lastAuthor(paths),
  };
  const drafts: JobDraft[] = [];
  const draft = async (job: WriteJob) => {
    await writeAttempt.checkInheritedCommits(job.request);
    const { files, message, amend, result } = await job.request.edit(checkout);
    // Checked before comparing with the tree, so a denial reveals nothing about files outside the Grant.
    checkWritablePaths(job.request.rights, [...files.keys()]);
    const { borrower, branch, rebuild } = job.request;
    // Only a branch of the borrower's own gets this far with `rebuild`.
    const isOwn = rebuild || writeAttempt.start.parent !== writeAttempt.start.tip;
    const attributed = borrower ? withTrailer(message, borrower, isOwn ? branch : undefined) : message;
    const changes = tree.changesFor(files);
    tree.stage(changes);
    drafts.push({ job, result, message: attributed, amend, changes });
  };
  for (const job of jobs) if (!job.settled) await draft(job).catch(failJob(job));
  return drafts;
}

/** Settles the drafts' jobs, or resolves with false if they must be drafted again. */
async function publish(
  context: WriteContext,
  writeAttempt: WriteAttempt,
  drafts: readonly JobDraft[],
): Promise<boolean> {
  const changing = drafts.filter(({ changes }) => changes.length > 0);
  const [first] = changing;
  let { tip } = writeAttempt.start;
  if (first && (first.amend || !(await writeAttempt.alreadyProposes(first.changes)))) {
    const head = await commitAll(context, writeAttempt.start.parent, changing);
    if (head) await checkAll(context, changing);
    // If a job was aborted or refused, draft again: a later edit may have read its changes.
    if (!head || changing.some(({ job }) => job.settled) || !(await writeAttempt.pushBranch(head)))
      return false;
    tip = head;
  }

  for (const draft of drafts) {
    const { job, result } = draft;
    const settle = async () => {
      const commit =
        draft.commit ??
        ((await writeAttempt.needsRefspecPush(job.request)) ? writeAttempt.start.tip : undefined);
      if (commit && !draft.commit) await job.request.checkCommit?.(context.clone, commit);
      if (commit) await writeAttempt.pushRefspec(commit);
      const proposal = job.request.rebuild && (first ? first.message : await writeAttempt.existingProposal());
      job.resolve({ result, commit, tip, revision: writeAttempt.revisionAt(tip), proposal });
    };
    await settle().catch(failJob(job));
  }
  return true;
}

/** Fails each job that must not be pushed. Rights come last, since they can go while commits are checked. */
async function checkAll({ clone }: WriteContext, drafts: readonly JobDraft[]): Promise<void> {
  for (const { job, commit } of drafts)
    if (commit) await job.request.checkCommit?.(clone, commit).catch(failJob(job));
  if (drafts.some(({ job }) => job.settled)) return;
  await Promise.all(drafts.map(({ job }) => job.request.confirm?.().catch(failJob(job))));
}

/** The last commit; or undefined if one could not be signed, in which case its job has failed. */
async function commitAll({ clone, limits }: WriteContext, start: string, drafts: readonly JobDraft[]) {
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
    const object = await commitObject(fields, signer, limits.signal).catch(failJob(draft.job));
    if (!object) return undefined;
    objects.push(object);
    parent = objectId('commit', object);
    draft.commit = parent;
  }
  await storeCommits(clone, objects);
  return parent;
}

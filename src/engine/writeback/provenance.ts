/**
 * A borrower chooses its commits' author and can edit its status, and to the Git host all borrowers are one
 * user. So a trailer that Fairlead adds records who wrote a commit, and who began a branch.
 */
import { Failure } from '../../base/failure.ts';
import { keyOf } from '../../base/objects.ts';
import { inScope } from '../../base/paths.ts';
import type { Clone } from '../../clients/git/clone.ts';
import { changedSinceMergeBase, gitLog } from '../../clients/git/history.ts';
import { checkBorrowedMessage, notLent } from './borrowed-credentials.ts';
import { branchOfRef } from './destinations.ts';
import type { Borrower, WriteRequest } from './write-request.ts';

const TRAILER = 'Fairlead-Automation: ';

const beginning = (branch: string) => ` (new branch ${branch})`;

/** The trailer joins the message's own, since Gerrit looks for a Change-Id only in the last paragraph. */
export function withProvenance(message: string, borrower: Borrower, newBranch: string | undefined): string {
  checkBorrowedMessage(message, borrower);
  const text = message.replaceAll('\0', '').trimEnd();
  if (text.includes(TRAILER.trim()))
    throw notLent(
      `write "${TRAILER.trim()}", which only Fairlead adds`,
      'Reword spec.git.commit.messageTemplate',
    );
  const [, ...paragraphs] = text.split('\n\n');
  const hasTrailers = paragraphs
    .at(-1)
    ?.split('\n')
    .every((line) => /^[\w-]+: /.test(line));
  return `${text}\n${hasTrailers ? '' : '\n'}${TRAILER}${keyOf(borrower)}${newBranch ? beginning(newBranch) : ''}\n`;
}

/** The namespace that most recently began `branch`, among the commits of `range`. */
async function beginnerOf(clone: Clone, branch: string, range: string): Promise<string | undefined> {
  const commits = await gitLog(clone, range, { maxCount: 1, containing: beginning(branch) });
  const lines = commits.flatMap(({ message }) => message.split(/\r?\n/));
  const line = lines.findLast((one) => one.startsWith(TRAILER) && one.endsWith(beginning(branch)));
  return line?.slice(TRAILER.length).split('/')[0];
}

/**
 * Restarting a branch from its base brings in everyone's changes, and proposing it lets the writer retitle and
 * close its pull request. So a borrower does either only with a branch that it began. Throws for any other.
 */
export async function mayRestartBranch(
  clone: Clone,
  { borrower, branch, rebuild, rights }: WriteRequest,
  base: string,
  tip: string,
): Promise<boolean> {
  if (!borrower || !rebuild) return true;
  const beginner = await beginnerOf(clone, branch, tip);
  if (beginner === borrower.namespace) return true;
  // The writer's open pull request may have lost its trailer, or be older than trailers. It is only added to.
  if (beginner === undefined && rebuild.isProposed) {
    const commits = await gitLog(clone, `${base}..${tip}`, { maxCount: 1000 });
    const paths = await changedSinceMergeBase(clone, base, tip);
    const isGranted = paths.every((path) => inScope(path, rights?.paths ?? 'all'));
    if (isGranted && commits.some(({ commit }) => commit === rebuild.ownTip)) return false;
  }
  throw new Failure(
    'PullRequestFailed',
    `the branch ${branch} was not begun by this namespace's automations`,
    {
      fix: 'Set spec.git.push.branch to a new branch, or delete this one if it is left from a pull request of yours',
    },
  );
}

/** A person can write any trailer, so a refspec must not bring one that would hand over its destination. */
export async function checkCarriedProvenance(clone: Clone, ref: string, range: string): Promise<void> {
  const branch = branchOfRef(ref);
  if (branch && (await beginnerOf(clone, branch, range)) !== undefined)
    throw notLent(`push a commit that claims to begin the branch ${branch}`, "Reword that commit's message");
}

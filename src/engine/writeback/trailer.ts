/**
 * A borrower chooses its commits' author, and to the Git host all borrowers are one
 * user. So a trailer that Fairlead adds records who wrote a commit, and whose a branch is.
 */
import { Failure } from '../../base/failure.ts';
import { keyOf } from '../../base/objects.ts';
import { inScope } from '../../base/paths.ts';
import type { Clone } from '../../clients/git/clone.ts';
import { changedSinceMergeBase, gitLog } from '../../clients/git/history.ts';
import { notLent } from './borrowed-credentials.ts';
import { branchOfRef } from './destinations.ts';
import type { Borrower, WriteRequest } from './write-request.ts';

const TRAILER = 'Fairlead-Automation: ';

const claimOn = (branch: string) => ` (own branch ${branch})`;

export function withTrailer(message: string, borrower: Borrower, ownBranch: string | undefined): string {
  const text = message.replaceAll('\0', '').trimEnd();
  if (text.includes(TRAILER.trim()))
    throw notLent(
      `write "${TRAILER.trim()}", which only Fairlead adds`,
      'Reword spec.git.commit.messageTemplate',
    );
  return appendTrailer(text, `${TRAILER}${keyOf(borrower)}${ownBranch ? claimOn(ownBranch) : ''}`);
}

/** The trailer joins the message's own, since Gerrit looks for a Change-Id only in the last paragraph. */
export function appendTrailer(message: string, trailer: string): string {
  const text = message.trimEnd();
  const [, ...paragraphs] = text.split('\n\n');
  const hasTrailers = paragraphs
    .at(-1)
    ?.split('\n')
    .every((line) => /^[\w-]+: /.test(line));
  return `${text}\n${hasTrailers ? '' : '\n'}${trailer}\n`;
}

/** The namespace that most recently claimed `branch`, among the commits of `range`. */
async function ownerOf(clone: Clone, branch: string, range: string): Promise<string | undefined> {
  const commits = await gitLog(clone, range, { maxCount: 1, containing: claimOn(branch) });
  const lines = commits.flatMap(({ message }) => message.split(/\r?\n/));
  const line = lines.findLast((one) => one.startsWith(TRAILER) && one.endsWith(claimOn(branch)));
  return line?.slice(TRAILER.length).split('/')[0];
}

/** Whether the writer's last commit is on the branch, and is older than trailers, so that it could claim nothing. */
async function isOwnWithoutClaim(clone: Clone, { rebuild, rights }: WriteRequest, base: string, tip: string) {
  // Once the branch is merged, its tip is not in the range.
  const logs = [tip, `${base}..${tip}`].map((range) =>
    gitLog(clone, range, { maxCount: range === tip ? 1 : 1000 }),
  );
  const own = (await Promise.all(logs)).flat().find(({ commit }) => commit === rebuild?.ownTip);
  if (!own || own.message.includes(TRAILER)) return false;
  const paths = await changedSinceMergeBase(clone, base, tip);
  return paths.every((path) => inScope(path, rights?.paths ?? 'all'));
}

/**
 * Restarting a branch from its base brings in everyone's changes, and proposing it lets the writer retitle and
 * close its pull request. So a borrower does either only with a branch that it began.
 */
export async function checkOwnBranch(
  clone: Clone,
  request: WriteRequest,
  base: string,
  tip: string,
): Promise<void> {
  const { borrower, branch, rebuild } = request;
  if (!borrower || !rebuild) return;
  const owner = await ownerOf(clone, branch, tip);
  if (owner ? owner === borrower.namespace : await isOwnWithoutClaim(clone, request, base, tip)) return;
  throw new Failure(
    'PullRequestFailed',
    `the branch ${branch} was not begun by this namespace's automations`,
    {
      fix: 'Set spec.git.push.branch to a new branch, or delete this one if it is left from a pull request of yours',
    },
  );
}

/** A person can write any trailer, so a refspec must not bring one that would hand over its destination. */
export async function checkCarriedTrailers(clone: Clone, ref: string, range: string): Promise<void> {
  const branch = branchOfRef(ref);
  if (branch && (await ownerOf(clone, branch, range)) !== undefined)
    throw notLent(`push a commit that claims the branch ${branch}`, "Reword that commit's message");
}

/**
 * A write Grant lends the owner's credentials for adding commits to some paths of some branches. A Git host
 * does whatever else a push asks for with all the rights of those credentials, so that is refused here.
 */
import { annotationKey, annotationOf } from '../../api/annotations.ts';
import type { GitRepository } from '../../api/git-repository.ts';
import { Failure } from '../../base/failure.ts';
import type { PathScope } from '../../base/paths.ts';
import { truncateMiddle } from '../../base/text.ts';
import { optionTexts } from '../../clients/git/push.ts';
import { branchOfRef, destinationRefsOf, type PushTarget, parseRefspec } from './destinations.ts';
import type { WriteRequest } from './write-request.ts';

/** Others, such as refs/meta/config and refs/replace/…, configure the host or change what a commit means. */
const PLAIN_REF = /^refs\/(?:heads|tags|for)\//;
/** Git would take such a branch for another reference, or for a commit. */
const AMBIGUOUS_BRANCH = /^(?:refs\/|HEAD$|[\da-f]{40}$)/i;

/** These are refused under every Grant. */
export function checkBorrowedRefs(target: PushTarget): void {
  for (const ref of destinationRefsOf(target)) {
    const branch = branchOfRef(ref);
    if (!PLAIN_REF.test(ref)) throw notLent(`push to ${quote(ref)}`, 'Push to a branch');
    if (branch && AMBIGUOUS_BRANCH.test(branch))
      throw notLent(`push to a branch named ${quote(branch)}`, 'Use a name that can only mean a branch');
  }
}

/**
 * A forced push and a push option act on a whole branch, so they need a Grant for all `paths`. If the owner lists
 * options on the GitRepository, every borrower may send those, and no others.
 */
export function checkBorrowedPush(
  target: Pick<WriteRequest, 'branch' | 'refspec' | 'options'>,
  paths: PathScope,
  source: Pick<GitRepository['metadata'], 'annotations'>,
): void {
  if (paths !== 'all' && parseRefspec(target)?.force) {
    const fix = 'Remove the + from spec.git.push.refspec, or make its destination the push branch';
    throw notLent('force-push, unless it covers all paths', fix);
  }
  const listed = annotationOf({ metadata: source }, 'push-options');
  if (listed === undefined && paths === 'all') return;
  const allowed = listed?.split(',').flatMap((entry) => entry.trim() || []) ?? [];
  // Gerrit also takes push options in the reference, as in refs/for/main%submit.
  const inRefs = destinationRefsOf(target).flatMap((ref) =>
    ref.startsWith('refs/for/') ? ref.split(/[%,]/).slice(1) : [],
  );
  for (const option of [...optionTexts(target.options ?? {}), ...inRefs]) {
    const [name = ''] = option.split('=');
    if (allowed.includes(option) || allowed.includes(name)) continue;
    const ask = `ask the GitRepository's owner whether ${annotationKey('push-options')} may list it`;
    throw notLent(`send the push option ${quote(option)}`, `Remove it, or ${ask}`);
  }
}

export function notLent(action: string, fix: string): Failure {
  return new Failure('AccessDenied', `a Grant doesn't allow an automation to ${action}`, {
    fix,
    terminal: true,
  });
}

function quote(text: string): string {
  return JSON.stringify(truncateMiddle(text, 100));
}

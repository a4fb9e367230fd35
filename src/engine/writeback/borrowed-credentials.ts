/**
 * A write Grant lends the owner's credentials for adding commits to some paths of some branches. A Git host
 * does whatever else a push asks for with all the rights of those credentials, so that is refused here.
 */
import { annotationKey, annotationOf } from '../../api/annotations.ts';
import type { GitRepository } from '../../api/git-repository.ts';
import { Failure } from '../../base/failure.ts';
import type { ObjectName } from '../../base/objects.ts';
import { truncateMiddle } from '../../base/text.ts';
import { optionTexts } from '../../clients/git/push.ts';
import { branchOfRef, destinationRefsOf, parseRefspec } from './destinations.ts';
import type { Borrower, WriteRequest } from './write-request.ts';

/** Others, such as refs/meta/config and refs/replace/…, configure the host or change what a commit means. */
const PLAIN_REF = /^refs\/(?:heads|tags|for)\//;
/** Git would take such a branch for another reference, or for a commit. */
const AMBIGUOUS_BRANCH = /^(?:refs\/|HEAD$|[\da-f]{40}$)/i;
/** What GitHub, GitLab and Gitea act on in a commit's message or a pull request's description. */
const SKIPS_CI = /\[(?:(?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip)\]|^skip-checks: *true/im;
const CLOSES_REFERENCE =
  /\b(?:clos|fix|resolv|implement|reopen)[a-z]{0,3}(?::\s*|\s+)(?:issues?\s+)?(?:[\w./-]*[#!]|GH-|https?:\/\/\S{1,500}\/(?:issues|pulls?|merge_requests|work_items)\/)\d+/i;

export function borrowerOf(
  { namespace, name }: Required<ObjectName>,
  source: Pick<GitRepository['metadata'], 'annotations'>,
): Borrower {
  const entries = annotationOf({ metadata: source }, 'push-options')?.split(',') ?? [];
  return { namespace, name, allowedOptions: entries.flatMap((entry) => entry.trim() || []) };
}

export function checkBorrowedPush(
  target: Pick<WriteRequest, 'branch' | 'refspec' | 'options'>,
  borrower: Borrower,
): void {
  if (parseRefspec(target)?.force) throw notLent('force-push', 'Remove the + from spec.git.push.refspec');
  const options = optionTexts(target.options ?? {});
  for (const ref of destinationRefsOf(target)) {
    const branch = branchOfRef(ref);
    if (!PLAIN_REF.test(ref)) throw notLent(`push to ${quote(ref)}`, 'Push to a branch');
    if (branch && AMBIGUOUS_BRANCH.test(branch))
      throw notLent(`push to a branch named ${quote(branch)}`, 'Use a name that can only mean a branch');
    // Gerrit also takes push options in the reference, as in refs/for/main%submit.
    if (ref.startsWith('refs/for/')) options.push(...ref.split(/[%,]/).slice(1));
  }
  for (const option of options) requireOption(option, `send the push option ${quote(option)}`, borrower);
}

export function checkBorrowedMessage(text: string, borrower: Borrower): void {
  // Neither character reaches the host's parser, so neither may split a keyword.
  const message = text.replace(/[\0\r]/g, '');
  const [skip] = SKIPS_CI.exec(message) ?? [];
  if (skip) requireOption('ci.skip', `write ${quote(skip)}, which acts as the push option ci.skip`, borrower);
  const [closing] = CLOSES_REFERENCE.exec(message) ?? [];
  if (closing) {
    const action = `write ${quote(closing)}, which closes or reopens an issue or a pull request`;
    throw notLent(action, 'Reword spec.git.commit.messageTemplate');
  }
}

function requireOption(option: string, action: string, { allowedOptions }: Borrower): void {
  const [name = ''] = option.split('=');
  if (allowedOptions.includes(option) || allowedOptions.includes(name)) return;
  const ask = `ask the GitRepository's owner whether ${annotationKey('push-options')} may list it`;
  throw notLent(action, `Remove it, or ${ask}`);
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

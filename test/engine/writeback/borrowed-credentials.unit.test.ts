import { expect, test } from 'vitest';
import { failuresOf } from '../../../src/base/failure.ts';
import {
  borrowerOf,
  checkBorrowedMessage,
  checkBorrowedPush,
} from '../../../src/engine/writeback/borrowed-credentials.ts';
import { withProvenance } from '../../../src/engine/writeback/provenance.ts';

const allowing = (options = '') =>
  borrowerOf(
    { namespace: 'team-a', name: 'images' },
    { annotations: { 'fairlead.dev/push-options': options } },
  );

function refusalOf(check: () => void): string | undefined {
  const [failure] = failuresOf(check);
  // No Grant would end such a refusal.
  expect(failure?.grant).toBeUndefined();
  return failure?.message.replace("a Grant doesn't allow an automation to ", '');
}

const TARGET = 'merge_request.target';

test.each<[object, string, string | undefined]>([
  [{ refspec: 'bumps:review' }, '', undefined],
  [{ refspec: 'bumps:refs/tags/v1' }, '', undefined],
  [{ refspec: 'bumps:refs/for/main' }, '', undefined],
  [{ branch: '100%,done' }, '', undefined],
  [{ refspec: '+bumps:review' }, '', 'force-push'],
  [{ refspec: '+refs/heads/*:refs/tags/*' }, '', 'force-push'],
  [{ refspec: 'bumps:refs/meta/config' }, '', 'push to "refs/meta/config"'],
  [{ refspec: 'bumps:refs/pull/7/head' }, '', 'push to "refs/pull/7/head"'],
  [{ branch: 'refs/tags/v1' }, '', 'push to a branch named "refs/tags/v1"'],
  [{ refspec: 'bumps:refs/heads/HEAD' }, '', 'push to a branch named "HEAD"'],
  [{ branch: 'a'.repeat(40) }, '', `push to a branch named "${'a'.repeat(40)}"`],
  [{ options: { 'ci.skip': '' } }, '', 'send the push option "ci.skip"'],
  [{ options: { 'ci.skip': '' } }, 'topic, ci.skip', undefined],
  [{ options: { 'ci.variable': 'A=1' } }, 'ci.skip, ci, *', 'send the push option "ci.variable=A=1"'],
  [{ options: { '=x': '' } }, ',', 'send the push option "=x"'],
  [{ options: { [TARGET]: 'release' } }, TARGET, undefined],
  [{ options: { [TARGET]: 'main' } }, `${TARGET}=main`, undefined],
  [{ options: { [`${TARGET}=main`]: 'x' } }, `${TARGET}=main`, `send the push option "${TARGET}=main=x"`],
  [{ refspec: 'bumps:refs/for/main%topic=a' }, 'topic', undefined],
  [{ refspec: 'bumps:refs/for/main%topic=a,submit' }, 'topic', 'send the push option "submit"'],
])('pushing %j where the owner allows %j is refused as: %s', (push, options, refusal) => {
  expect(refusalOf(() => checkBorrowedPush({ branch: 'bumps', ...push }, allowing(options)))).toBe(refusal);
});

test.each([
  ['Update web, see #12', '', false],
  ['fix: update web to 1.2.3\n\nfixes 3 CVEs', '', false],
  ['Update [skip ci]', '', true],
  ['Update [CI SKIP]', '', true],
  ['Update\n\n\nskip-checks: true', '', true],
  ['Update [skip ci]', 'ci.skip', false],
  ['Closes #12', 'ci.skip', true],
  ['clo\0ses #12', '', true],
  ['Resolved: acme/fleet#12', '', true],
  ['fixes https://git.test/acme/fleet/pull/12', '', true],
])('the message %j where the owner allows %j is refused: %s', (message, options, isRefused) => {
  expect(refusalOf(() => checkBorrowedMessage(message, allowing(options))) !== undefined).toBe(isRefused);
});

test.each([
  ['Update', 'Update\n\n'],
  ['chore: update\n', 'chore: update\n\n'],
  ['Update\n\nChange-Id: I12\n', 'Update\n\nChange-Id: I12\n'],
])('%j ends with its real writer', (message, start) => {
  expect(withProvenance(message, allowing(), undefined)).toBe(`${start}Fairlead-Automation: team-a/images\n`);
});

test.each(['Fairlead-Automation: team-b/images', 'Fairlead-\0Automation: team-a/images (new branch main)'])(
  "a borrower can't write %j itself",
  (line) =>
    expect(() => withProvenance(`Update\n\n${line}`, allowing(), undefined)).toThrow('only Fairlead adds'),
);

import { expect, test } from 'vitest';
import { failuresOf } from '../../../src/base/failure.ts';
import type { PathScope } from '../../../src/base/paths.ts';
import { checkBorrowedPush, checkBorrowedRefs } from '../../../src/engine/writeback/borrowed-credentials.ts';
import { withTrailer } from '../../../src/engine/writeback/trailer.ts';

const borrower = { namespace: 'team-a', name: 'images' };

function refusalOf(push: object, paths: PathScope, options?: string): string | undefined {
  const target = { branch: 'bumps', ...push };
  const source = options === undefined ? {} : { annotations: { 'fairlead.dev/push-options': options } };
  const [failure] = failuresOf(() => {
    checkBorrowedRefs(target);
    checkBorrowedPush(target, paths, source);
  });
  // A Grant for all paths is never the least that ends a refusal.
  expect(failure?.grant).toBeUndefined();
  return failure?.message.replace("a Grant doesn't allow an automation to ", '');
}

const TARGET = 'merge_request.target';

test.each<[object, string, string | undefined]>([
  [{ refspec: 'bumps:review' }, '', undefined],
  [{ refspec: 'bumps:refs/tags/v1' }, '', undefined],
  [{ refspec: 'bumps:refs/for/main' }, '', undefined],
  [{ branch: '100%,done' }, '', undefined],
  [{ refspec: '+bumps:review' }, '', 'force-push, unless it covers all paths'],
  [{ refspec: '+refs/heads/*:refs/tags/*' }, '', 'force-push, unless it covers all paths'],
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
  expect(refusalOf(push, ['teams/a'], options)).toBe(refusal);
});

test.each<[object, PathScope, string | undefined, string | undefined]>([
  [{ options: { 'ci.skip': '' } }, ['teams/a'], undefined, 'send the push option "ci.skip"'],
  [{ options: { 'ci.skip': '' } }, 'all', undefined, undefined],
  [{ refspec: 'bumps:refs/for/main%topic=a' }, 'all', undefined, undefined],
  [{ refspec: '+bumps:review' }, 'all', undefined, undefined],
  [{ options: { 'ci.skip': '' } }, 'all', 'topic', 'send the push option "ci.skip"'],
  [{ options: { 'ci.skip': '' } }, 'all', '', 'send the push option "ci.skip"'],
  [{ refspec: 'bumps:refs/meta/config' }, 'all', undefined, 'push to "refs/meta/config"'],
])(
  'pushing %j under a Grant for %j, with the list %j, is refused as: %s',
  (push, paths, options, refusal) => {
    expect(refusalOf(push, paths, options)).toBe(refusal);
  },
);

test.each([
  ['Update', 'Update\n\n'],
  ['chore: update\n', 'chore: update\n\n'],
  ['Update\n\nChange-Id: I12\n', 'Update\n\nChange-Id: I12\n'],
])('%j ends with its real writer', (message, start) => {
  expect(withTrailer(message, borrower, undefined)).toBe(`${start}Fairlead-Automation: team-a/images\n`);
});

test.each(['Fairlead-Automation: team-b/images', 'Fairlead-\0Automation: team-a/images (own branch main)'])(
  "a borrower can't write %j itself",
  (line) => expect(() => withTrailer(`Update\n\n${line}`, borrower, undefined)).toThrow('only Fairlead adds'),
);

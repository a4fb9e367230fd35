import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeError } from '../../../../src/base/failure.ts';
import {
  chooseTag,
  compilePolicy,
  type PolicySpec,
} from '../../../../src/engine/images/select/policy-selector.ts';
import { explainTags } from '../../../../src/engine/images/select/tag-selector.ts';

const choose = async (spec: PolicySpec, tags: string[]) => (await chooseTag(spec, { tags })).tag;
const semver = (range: string) => ({ policy: { semver: { range } } });
const numerical = { policy: { numerical: { order: 'asc' } } } as const;
const byTime = { ...numerical, filterTags: { pattern: '^main-[a-f0-9]+-(?P<ts>\\d+)', extract: '$ts' } };

test.each<[string, PolicySpec, string[], string]>([
  ['versions are numbers', semver('1.x'), ['1.9.0', '1.10.0', '2.0.0', 'latest', '1.11'], '1.10.0'],
  ['a prerelease needs a bound with one', semver('>=1.0.0'), ['1.0.0', '1.1.0-rc.1'], '1.0.0'],
  ['a tie between spellings', semver('*'), ['1.0.0', 'v1.0.0'], 'v1.0.0'],
  ['17 digits stay apart', numerical, ['20310309120000001', '20310309120000002'], '20310309120000002'],
  ['fractions and exponents', numerical, ['0.9', '1.10', '1.2', '11e-1', '000'], '1.2'],
  ['desc takes the least', { policy: { numerical: { order: 'desc' } } }, ['9', '10'], '9'],
  ['bytes, not a locale', { policy: { alphabetical: { order: 'asc' } } }, ['Z', 'a', '9'], 'a'],
  ['the whole tag is returned', byTime, ['main-ff-9', 'main-0a-10', 'dev-0a-11'], 'main-0a-10'],
  ['a tie between extracts', byTime, ['main-aa-1', 'main-bb-1'], 'main-aa-1'],
])('%s, in either order', async (_, spec, tags, best) => {
  expect(await choose(spec, tags)).toBe(best);
  expect(await choose(spec, tags.toReversed())).toBe(best);
});

test('the numerical order is that of exact integers', async () => {
  const near = fc.array(fc.bigInt(10n ** 20n - 50n, 10n ** 20n + 50n), { minLength: 1 });
  const holds = fc.asyncProperty(near, async (numbers) => {
    expect(await choose(numerical, numbers.map(String))).toBe(
      String(numbers.toSorted((a, b) => Number(b - a))[0]),
    );
  });
  await fc.assert(holds, { seed: 1 });
});

test('each tag is told why it lost', async () => {
  const policy = compilePolicy({ ...semver('1.x'), filterTags: { pattern: '^v(.*)', extract: '$1' } });
  const verdicts = await explainTags(policy, {
    tags: ['latest', 'v1.0.0', 'v2.0.0', 'v1.2.0-rc.1', 'v1.1.0', 'vx'],
  });
  expect(verdicts.map(({ tag, why }) => `${tag} ${why}`)).toEqual([
    'v1.1.0 ranks highest',
    'v1.0.0 ranks below v1.1.0',
    'latest does not match filterTags.pattern',
    'v2.0.0 gives "2.0.0", which is outside 1.x',
    'v1.2.0-rc.1 gives "1.2.0-rc.1", which is a prerelease, which 1.x leaves out',
    'vx gives "x", which is not a semantic version',
  ]);
});

test.each<[PolicySpec, RegExp]>([
  [semver('one'), /^spec.policy.semver.range: "one" is not a semver range/],
  [{ ...numerical, filterTags: { pattern: '(?=x)' } }, /^spec.filterTags.pattern: .*RE2/],
  [{ policy: {} }, /Set one of/],
  [numerical, /the tag 1.0.0 is not a number. Set spec.filterTags/],
  [semver('2.x'), /accepts no tag of the 1 tag found \(1.0.0 is outside 2.x\)/],
])('a policy that cannot choose says why (%#)', async (spec, message) => {
  expect(await choose(spec, ['1.0.0']).catch(describeError)).toMatch(message);
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseTagVersion, parseVersion } from '../../../../src/dialects/semver.ts';
import { strategies, type TagStrategy } from '../../../../src/engine/images/select/strategies.ts';
import {
  bestTag,
  explainTags,
  rankedTags,
  type TagRules,
} from '../../../../src/engine/images/select/tag-selector.ts';

const by = (strategy: TagStrategy): TagRules => ({ filter: (tag) => tag, strategy });
const semver = by(strategies.semver('*', parseTagVersion));
const numerical = by(strategies.numerical());

test('candidates come best first, whatever the order of the list', async () => {
  const holds = fc.asyncProperty(fc.uniqueArray(fc.nat()), async (numbers) => {
    const walked: number[] = [];
    for await (const { tag } of rankedTags(numerical, { tags: numbers.map(String) }))
      walked.push(Number(tag));
    expect(walked).toEqual(numbers.toSorted((a, b) => b - a));
  });
  await fc.assert(holds, { seed: 1 });
});

test('a check runs only on the candidates that are reached, and gives its reason', async () => {
  const checked: string[] = [];
  const rules: TagRules = {
    ...numerical,
    checks: [
      async ({ tag }) => {
        checked.push(tag);
        return tag === '3' ? { why: 'is broken' } : undefined;
      },
    ],
  };
  const listing = { tags: ['1', '3', '2'] };
  expect(await bestTag(rules, listing)).toMatchObject({ tag: '2' });
  expect(checked).toEqual(['3', '2']);
  expect(await explainTags(rules, listing)).toEqual([
    { tag: '2', chosen: true, why: 'ranks highest' },
    { tag: '1', chosen: false, why: 'ranks below 2' },
    { tag: '3', chosen: false, why: 'is broken' },
  ]);
});

test.each([
  ['Flux', parseTagVersion, '1.1.0'],
  ['Argo CD', parseVersion, '1.2'],
])('what counts as a version is as in %s', async (_, parse, tag) => {
  expect(await bestTag(by(strategies.semver('*', parse)), { tags: ['1.2', '1.1.0'] })).toMatchObject({ tag });
});

test.each([
  ['stays while the registry has it', semver, ['1.0.0'], '2.0.0', true, '2.0.0', 1],
  ['loses once it is gone', semver, ['1.0.0'], '2.0.0', false, '1.0.0', 1],
  ['is not looked up if it would lose', semver, ['3.0.0'], '2.0.0', true, '3.0.0', 0],
  ['does not fail a numerical policy', numerical, ['7'], 'latest', true, '7', 0],
  ['counts as the newest of a list by age', by(strategies.lastListed()), ['z'], 'a', true, 'a', 1],
  ['is not looked up if it is no tag', by(strategies.alphabetical()), ['a'], 'z/..', true, 'a', 0],
])('a tag in use that the list lacks %s', async (_, rules, tags, used, exists, tag, lookups) => {
  let asked = 0;
  const digestOf = async () => {
    asked += 1;
    return exists ? 'sha256:0' : undefined;
  };
  const best = await bestTag(rules, { tags, inUse: { tags: [used], digestOf } });
  expect(best).toMatchObject({ tag, unlisted: tag === used });
  expect(asked).toBe(lookups);
});

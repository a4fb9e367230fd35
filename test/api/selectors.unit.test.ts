import { expect, test } from 'vitest';
import { matchesSelector, parseSelector } from '../../src/api/selectors.ts';

const labels = { tier: 'web', 'shop.test/env': 'dev', size: '12', blank: '' };

test.each([
  ['', true],
  ['tier=web', true],
  [' tier == web , size ', true],
  ['tier=web,size=1', false],
  ['tier!=web', false],
  ['absent!=web', true],
  ['shop.test/env in (dev, test),tier', true],
  ['tier notin(web,api)', false],
  ['absent notin (web)', true],
  ['blank=', true],
  ['blank in ()', true],
  ['absent=', false],
  ['!absent', true],
  ['!tier', false],
  ['constructor', false],
  ['size>9', true],
  ['size<12', false],
  ['tier>1', false],
])('the selector "%s" gives %s', (selector, expected) => {
  expect(matchesSelector(labels, parseSelector(selector))).toBe(expected);
});

test.each([
  'tier=web,',
  ',tier',
  ',',
  'a,,b',
  '=web',
  'tier in web',
  'tier in (web',
  'tier=a b',
  '!tier=web',
  'size>x',
  'A/b',
  'a/b/c',
  'tier=*',
])('"%s" is refused rather than matching the wrong objects', (selector) => {
  expect(() => parseSelector(selector)).toThrow(expect.objectContaining({ reason: 'InvalidSelector' }));
});

test('labels and expressions must all hold', () => {
  const matchExpressions = [{ key: 'size', operator: 'Exists' }];
  expect(matchesSelector(labels, { matchLabels: { tier: 'web' }, matchExpressions })).toBe(true);
  expect(matchesSelector(labels, { matchLabels: { tier: 'api' }, matchExpressions })).toBe(false);
  expect(matchesSelector(undefined, { matchExpressions })).toBe(false);
  expect(matchesSelector(undefined, {})).toBe(true);
});

test.each([
  { operator: 'Equals', values: ['web'] },
  { operator: 'NotIn' },
  { operator: 'Exists', values: ['web'] },
])('the malformed expression %j fails even where an earlier one has decided', (expression) => {
  const matchExpressions = [
    { key: 'absent', operator: 'Exists' },
    { key: 'tier', ...expression },
  ];
  expect(() => matchesSelector(labels, { matchExpressions })).toThrow('the selector on "tier"');
});

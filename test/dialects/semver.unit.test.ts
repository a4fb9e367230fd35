import { expect, test } from 'vitest';
import { parseRange, parseTagVersion, parseVersion } from '../../src/dialects/semver.ts';

test('Flux skips tags with fewer than two dots, which Helm and Argo CD complete', () => {
  const tags = ['1', 'v1.2', '1.2-rc.1', '2024.01.05', '1.2.3-01', '1.2.18446744073709551616', 'latest'];
  expect(tags.filter(parseVersion)).toEqual(['1', 'v1.2', '1.2-rc.1', '2024.01.05']);
  expect(tags.filter(parseTagVersion)).toEqual(['1.2-rc.1', '2024.01.05']);
});

test.each([
  ['>=1.0.0-0', '1.3.0-rc.1', true],
  ['>=1.0.0', '1.3.0-rc.1', false],
  ['~0.0.0', '7.0.0', true],
  ['1.2 - 1.4, != 1.3.x || 3', '1.4.9', true],
  ['>0.0.20310309120000001', '0.0.20310309120000002', true],
])('%s takes %s: %s', (range, tag, expected) => {
  const version = parseTagVersion(tag);
  expect(version && parseRange(range).matches(version)).toBe(expected);
});

test.each(['', 'latest', '>=1,', '1 || ', '1 '.repeat(300), '1||'.repeat(32).concat('1')])(
  'range %# is refused',
  (range) => {
    expect(() => parseRange(range)).toThrow('is not a semver range');
  },
);

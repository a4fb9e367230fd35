import { expect, test } from 'vitest';
import { formatDuration, parseDuration } from '../../src/dialects/duration.ts';

test.each([
  ['0', 0, '0s'],
  ['10m', 600_000, '10m0s'],
  ['1h', 3_600_000, '1h0m0s'],
  ['1.5h30s', 5_430_000, '1h30m30s'],
  ['+.5s', 500, '500ms'],
  ['-100.s', -100_000, '-1m40s'],
  ['1500us', 1.5, '1.5ms'],
  ['20µs', 0.02, '20µs'],
  ['7ns', 0.000007, '7ns'],
])('%s is %d ms, which Go writes as %s', (text, ms, written) => {
  expect(parseDuration(text)).toBe(ms);
  expect(formatDuration(ms)).toBe(written);
});

test.each(['', '5', '1d', '.s', '1h 5m', '1m-5s', '-', '1e3s', '2562048h'])(
  '%j is not a duration',
  (text) => {
    expect(() => parseDuration(text)).toThrow('is not a duration');
  },
);

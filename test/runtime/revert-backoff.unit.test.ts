import { expect, test } from 'vitest';
import { RevertBackoff } from '../../src/runtime/revert-backoff.ts';

test('a write that keeps being undone backs off up to the interval, until it sticks', () => {
  let now = 0;
  const backoff = new RevertBackoff(() => now);
  const rules = { freeWrites: 2, maxDelayMs: 15_000, resetAfterMs: 60_000 };
  const delays = [];
  for (let round = 0; round < 5; round++) {
    const { delayMs } = backoff.statusOf('replicas', '3', rules);
    delays.push(delayMs);
    now += delayMs;
    backoff.recordWrite('replicas', '3', rules);
  }
  expect(delays).toEqual([0, 0, 5000, 10_000, 15_000]);
  expect(backoff.statusOf('replicas', '4', rules).reverted).toBe(false);
  now += 75_000;
  expect(backoff.statusOf('replicas', '3', rules)).toEqual({ writes: 0, reverted: false, delayMs: 0 });
});

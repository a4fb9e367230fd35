import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Stragglers } from '../../src/kustomize/stragglers.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('a prune waits for as long as the others keep building', () => {
  let behind = 10;
  const isOver = new Stragglers().awaited('main@2', () => behind);
  for (; behind > 0; behind--) {
    expect(isOver()).toBe(false);
    vi.advanceTimersByTime(29_000);
  }
  expect(isOver()).toBe(true);
});

test('it gives up 30 seconds after the last one built, even if others come and go', () => {
  let behind = 0;
  const isOver = new Stragglers().awaited('main@2', () => behind);
  const verdicts = [3, 2, 3, 2, 2].map((count) => {
    behind = count;
    vi.advanceTimersByTime(10_000);
    return isOver();
  });
  expect(verdicts).toEqual([false, false, false, false, true]);
});

test('a thousand that wait together count once', () => {
  const stragglers = new Stragglers();
  const count = vi.fn().mockReturnValueOnce(5).mockReturnValue(0);
  const waits = Array.from({ length: 1000 }, () => stragglers.awaited('main@2', count));
  expect(waits.some((isOver) => isOver())).toBe(false);
  vi.advanceTimersByTime(100);
  expect(waits.every((isOver) => isOver())).toBe(true);
  expect(count).toHaveBeenCalledTimes(2);
});

test('a count from before a wait began, or of another revision, does not end it', () => {
  const stragglers = new Stragglers();
  expect(stragglers.awaited('main@2', () => 0)()).toBe(true);
  const isOver = stragglers.awaited('main@2', () => 1);
  vi.advanceTimersByTime(1);
  expect(stragglers.awaited('main@1', () => 0)()).toBe(true);
  expect(isOver()).toBe(false);
});

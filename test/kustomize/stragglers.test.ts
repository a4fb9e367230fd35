import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { patienceMs, resetPatience } from '../../src/kustomize/patience.ts';
import { Stragglers } from '../../src/kustomize/stragglers.ts';
import { Memory } from '../../src/runtime/memory.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const MINUTE = 60_000;
const peers = (count: number) => Array.from({ length: count }, (_, index) => index);

test('a prune waits for as long as the others keep building', () => {
  let behind = 10;
  const look = new Stragglers().awaited('main@2', () => peers(behind));
  for (; behind > 0; behind--) {
    expect(look()).toBeUndefined();
    vi.advanceTimersByTime(29_000);
  }
  expect(look()).toEqual([]);
});

test('it gives up 30 seconds after the last one built, even if others come and go', () => {
  let behind = 0;
  const look = new Stragglers().awaited('main@2', () => peers(behind));
  const verdicts = [3, 2, 3, 2, 2].map((count) => {
    behind = count;
    vi.advanceTimersByTime(10_000);
    return look();
  });
  expect(verdicts).toEqual([undefined, undefined, undefined, undefined, [0, 1]]);
});

test('a thousand that wait together share each look, however slow it is', () => {
  const stragglers = new Stragglers();
  const find = vi.fn(() => {
    vi.advanceTimersByTime(200);
    return ['late'];
  });
  const looks = Array.from({ length: 1000 }, () => stragglers.awaited('main@2', find));
  expect(looks.flatMap((look) => look() ?? [])).toEqual([]);
  vi.advanceTimersByTime(30_000);
  expect(looks.flatMap((look) => look() ?? [])).toHaveLength(1000);
  expect(find).toHaveBeenCalledTimes(2);
});

test('a look from before a wait began, or for another revision, does not end it', () => {
  const stragglers = new Stragglers();
  expect(stragglers.awaited('main@2', () => [])()).toEqual([]);
  const look = stragglers.awaited('main@2', () => peers(1));
  vi.advanceTimersByTime(1);
  expect(stragglers.awaited('main@1', () => [])()).toEqual([]);
  expect(look()).toBeUndefined();
});

test('new commits do not prolong the ten minutes, unless another object leaves', () => {
  const memory = new Memory();
  const ctx = { memory: (slot) => memory.of(slot) };
  const [cart, promo] = ['cart', 'promo'].map((name) => ({ apiVersion: 'v1', kind: 'ConfigMap', name }));
  const minutesLeftAfter = (minutes: number, refs) => {
    vi.advanceTimersByTime(minutes * MINUTE);
    return patienceMs(refs, ctx) / MINUTE;
  };
  expect(minutesLeftAfter(0, [cart])).toBe(10);
  expect(minutesLeftAfter(4, [cart])).toBe(6);
  expect(minutesLeftAfter(4, [cart, promo])).toBe(10);
  expect(minutesLeftAfter(11, [cart, promo])).toBe(0);
  resetPatience(ctx);
  expect(minutesLeftAfter(0, [cart])).toBe(10);
});

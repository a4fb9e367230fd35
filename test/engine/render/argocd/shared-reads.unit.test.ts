import { expect, test } from 'vitest';
import { Failure } from '../../../../src/base/failure.ts';
import { SharedReads } from '../../../../src/engine/render/argocd/shared-reads.ts';

const { signal } = new AbortController();

function counting(answer: (call: number) => number) {
  const reads = new SharedReads<number>({ ttlMs: 60_000, maxSize: 10 });
  const counter = {
    calls: 0,
    get: (since?: number) => reads.get('key', { since, signal }, async () => answer(++counter.calls)),
  };
  return counter;
}

test('a result is shared, unless it is older than the caller allows', async () => {
  const { get } = counting((call) => call);
  expect(await Promise.all([get(), get(), get()])).toEqual([1, 1, 1]);
  const now = performance.now();
  expect(await Promise.all([get(now), get(now)])).toEqual([2, 2]);
});

test.each([
  ['a refusal is shared only with those who waited for it', undefined, 2],
  ['a server that timed out is not waited for again', 'TimedOut', 1],
] as const)('%s', async (_, code, calls) => {
  const counter = counting(() => {
    throw new Failure('GitOperationFailed', 'no', { code });
  });
  const results = await Promise.allSettled([counter.get(), counter.get(), counter.get()]);
  expect([results.map(({ status }) => status), counter.calls]).toEqual([Array(3).fill('rejected'), 1]);
  await expect(counter.get()).rejects.toThrow('no');
  expect(counter.calls).toBe(calls);
});

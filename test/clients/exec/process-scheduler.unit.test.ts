import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { pools } from '../../../src/clients/exec/pools.ts';
import {
  type ProcessPool,
  type ProcessRequest,
  ProcessScheduler,
  type ProcessUsage,
  USAGE_SAMPLE_INTERVAL_MS,
} from '../../../src/clients/exec/process-scheduler.ts';

const rollouts: ProcessPool = { size: Number.POSITIVE_INFINITY, longWaiting: true };

/** Tasks such as `a1` belong to the namespace `a`, reserve 100 bytes and run until they are ended. */
function poolOf(size: number, roomBytes = Number.POSITIVE_INFINITY) {
  const scheduler = new ProcessScheduler(() => roomBytes);
  const pool = { size, longWaiting: false };
  const running = new Map<string, () => void>();
  const stops: AbortController[] = [];
  onTestFinished(() => {
    for (const stop of stops) stop.abort();
  });
  const settled = async () => nextTurn().then(() => [...running.keys()].join(' '));
  const run = (name: string, request: Partial<ProcessRequest> = {}) => {
    const stop = new AbortController();
    stops.push(stop);
    return scheduler.run(
      {
        pool,
        namespace: name[0],
        reservedBytes: 100,
        signal: stop.signal,
        usage: () => undefined,
        ...request,
      },
      () => new Promise<void>((end) => running.set(name, end)),
    );
  };
  return {
    run,
    settled,
    add(names: string, request?: Partial<ProcessRequest>) {
      for (const name of names.split(' ')) run(name, request).catch(() => {});
      return settled();
    },
    end(name: string) {
      running.get(name)?.();
      running.delete(name);
      return settled();
    },
  };
}

test('one namespace may fill the pool, yet others start at once, up to twice its size', async () => {
  const pool = poolOf(2);
  expect(await pool.add('a1 a2 a3')).toBe('a1 a2');
  expect(await pool.add('b1 b2 c1 d1')).toBe('a1 a2 b1 c1');
  expect(await pool.end('c1')).toBe('a1 a2 b1 d1');
  expect(await pool.end('d1')).toBe('a1 a2 b1');
});

test('namespaces take turns, however many tasks the first has queued', async () => {
  const pool = poolOf(1);
  expect(await pool.add('a1 a2 a3 b1 b2 c1 c2')).toBe('a1 b1');
  expect(await pool.end('a1')).toBe('b1 a2');
  expect(await pool.end('a2')).toBe('b1 c1');
  expect(await pool.end('b1')).toBe('c1 b2');
  expect(await pool.end('c1')).toBe('b2 a3');
});

test("a task's files count as its memory", async () => {
  expect(await poolOf(8, 1000).add('a1 b1 c1 d1')).toBe('a1 b1 c1 d1');
  expect(await poolOf(8, 1000).add('a1 b1 c1 d1', { fileBytes: 300 })).toBe('a1 b1');
});

test('a task that is given up or fails holds no place', async () => {
  const pool = poolOf(1);
  const stop = new AbortController();
  await pool.add('a1');
  const abandoned = pool.run('a2', { signal: stop.signal });
  await pool.add('a3');
  stop.abort(new Error('stopped'));
  await expect(abandoned).rejects.toThrow('stopped');
  expect(await pool.end('a1')).toBe('a3');

  const other = new ProcessScheduler(() => 0);
  const { signal } = new AbortController();
  const request = { pool: rollouts, reservedBytes: 100, signal, usage: () => undefined };
  await expect(other.run(request, () => Promise.reject(new Error('failed')))).rejects.toThrow('failed');
  expect(await other.run(request, async () => 'ran')).toBe('ran');
});

test('rollouts that wait stay within the memory, and leave room for other namespaces and for builds', async () => {
  const pool = poolOf(8, 1200);
  expect(await pool.add('a1 a2 a3 a4 a5 a6 a7 a8 a9', { pool: rollouts })).toBe('a1 a2 a3 a4 a5 a6');
  expect(await pool.add('b1 b2 b3 c1 d1', { pool: rollouts })).toBe('a1 a2 a3 a4 a5 a6 b1 b2 c1');
  expect(await pool.add('x1 y1 z1 w1')).toBe('a1 a2 a3 a4 a5 a6 b1 b2 c1 x1 y1 z1');
  await pool.end('x1');
  expect(await pool.end('a1')).toBe('a2 a3 a4 a5 a6 b1 b2 c1 y1 z1 w1 d1');
});

test('with no memory to spare, a rollout still runs, and so does the build that it waits for', async () => {
  const pool = poolOf(8, 0);
  expect(await pool.add('a1 b1', { pool: rollouts })).toBe('a1');
  expect(await pool.add('a2 b2')).toBe('a1 a2');
});

test('with no memory to spare, a fetch that hangs holds up no other', async () => {
  expect(await poolOf(8, 0).add('a1 a2 b1 b2 b3', { pool: pools.network })).toBe('a1 a2 b1 b2');
});

test.each<[string, (ticks: number) => ProcessUsage, string]>([
  ['idle, is charged what it holds', () => ({ bytes: 10, cpuTicks: 1 }), 'a1 b1'],
  ['at work, keeps its reservation', (ticks) => ({ bytes: 10, cpuTicks: ticks }), 'a1'],
  ['larger than expected, is charged that', () => ({ bytes: 500, cpuTicks: 1 }), 'a1'],
])('a program that is %s', async (_, usageAt, expected) => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const pool = poolOf(8, 150);
  let samples = 0;
  await pool.add('a1', { usage: () => usageAt(++samples) });
  const whileQueued = vi.fn((wait: () => Promise<void>) => wait());
  expect(await pool.add('b1', { whileQueued })).toBe('a1');
  vi.advanceTimersByTime(3 * USAGE_SAMPLE_INTERVAL_MS);
  expect(await pool.settled()).toBe(expected);
  expect(whileQueued).toHaveBeenCalledOnce();
});

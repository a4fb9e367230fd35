import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { FairPool } from '../../src/exec/fair-pool.ts';

/** Tasks such as `a1` belong to the share `a`, and run until they are ended. */
function poolOf(size: number) {
  const pool = new FairPool(size);
  const running = new Map<string, () => void>();
  const settled = async () => nextTurn().then(() => [...running.keys()].join(' '));
  const run = (name: string, signal = new AbortController().signal) =>
    pool.run(() => new Promise<void>((end) => running.set(name, end)), signal, name[0]);
  return {
    run,
    add(names: string) {
      for (const name of names.split(' ')) void run(name);
      return settled();
    },
    end(name: string) {
      running.get(name)?.();
      running.delete(name);
      return settled();
    },
  };
}

test('one share may fill the pool, yet others start at once, up to twice its size', async () => {
  const pool = poolOf(2);
  expect(await pool.add('a1 a2 a3')).toBe('a1 a2');
  expect(await pool.add('b1 b2 c1 d1')).toBe('a1 a2 b1 c1');
  expect(await pool.end('c1')).toBe('a1 a2 b1 d1');
  expect(await pool.end('d1')).toBe('a1 a2 b1');
});

test('shares take turns, however many tasks the first has queued', async () => {
  const pool = poolOf(1);
  expect(await pool.add('a1 a2 a3 b1 b2 c1 c2')).toBe('a1 b1');
  expect(await pool.end('a1')).toBe('b1 a2');
  expect(await pool.end('a2')).toBe('b1 c1');
  expect(await pool.end('b1')).toBe('c1 b2');
  expect(await pool.end('c1')).toBe('b2 a3');
});

test('a task that is given up or fails holds no place', async () => {
  const pool = poolOf(1);
  const stop = new AbortController();
  await pool.add('a1');
  const abandoned = pool.run('a2', stop.signal);
  await pool.add('a3');
  stop.abort(new Error('stopped'));
  await expect(abandoned).rejects.toThrow('stopped');
  expect(await pool.end('a1')).toBe('a3');

  const other = new FairPool(1);
  const { signal } = new AbortController();
  await expect(other.run(() => Promise.reject(new Error('failed')), signal)).rejects.toThrow('failed');
  expect(await other.run(async () => 'ran', signal)).toBe('ran');
});

import { setImmediate as turn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WorkQueue } from '../../src/runtime/queue.ts';

async function settle() {
  for (let turns = 0; turns < 3; turns++) await turn();
}

/** A queue whose runs last until the test ends them. */
function manualQueue(concurrency) {
  const started = [];
  const running = new Map();
  const queue = new WorkQueue(concurrency, (key, given) => {
    started.push(key);
    return new Promise((end) => running.set(key, { end, turn: given }));
  });
  queue.start();
  const finish = async (key) => {
    running.get(key).end();
    await settle();
  };
  return { queue, started, running, finish };
}

test('a key runs once at a time, and any number of events during a run cause exactly one more', async () => {
  const { queue, started, running, finish } = manualQueue(4);
  queue.add('a/x');
  await settle();
  for (let events = 0; events < 5; events++) queue.add('a/x');
  await settle();
  expect([started, running.get('a/x').turn.superseded.aborted]).toEqual([['a/x'], true]);
  await finish('a/x');
  await finish('a/x');
  expect(started).toEqual(['a/x', 'a/x']);
});

test('changes go ahead of routine work, even of routine work that holds every worker', async () => {
  const { queue, started } = manualQueue(1);
  queue.add('a/slow', 'routine');
  queue.add('a/next', 'routine');
  await settle();
  queue.add('a/change');
  await settle();
  expect(started).toEqual(['a/slow', 'a/change']);
});

test('routine work gets its turn behind changes that never end, with no event to trigger it', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const { queue, started } = manualQueue(1);
  queue.add('a/hangs');
  queue.add('b/due', 'routine');
  await settle();
  expect(started).toEqual(['a/hangs']);
  vi.advanceTimersByTime(6000);
  await settle();
  expect(started).toEqual(['a/hangs', 'b/due']);
});

test('namespaces take turns', async () => {
  const started = [];
  const queue = new WorkQueue(1, async (key) => void started.push(key));
  for (const key of ['a/1', 'a/2', 'a/3', 'b/1', 'b/2', 'c/1']) queue.add(key);
  queue.start();
  await expect.poll(() => started).toEqual(['a/1', 'b/1', 'c/1', 'a/2', 'b/2', 'a/3']);
});

test("a namespace whose runs hang doesn't hold up another's change", async () => {
  const { queue, started } = manualQueue(2);
  for (let index = 0; index < 1000; index++) queue.add(`noisy/${index}`);
  await settle();
  queue.add('quiet/app');
  await settle();
  expect(started).toEqual(['noisy/0', 'noisy/1', 'quiet/app']);
});

test("a namespace whose runs all resume from a wait and then hang doesn't hold up another's change", async () => {
  const { queue, started, running } = manualQueue(1);
  const waits = [];
  for (let index = 0; index < 10; index++) {
    queue.add(`noisy/${index}`);
    await settle();
    running.get(`noisy/${index}`).turn.idle(() => new Promise((resume) => waits.push(resume)));
  }
  for (const resume of waits) resume();
  await settle();
  queue.add('quiet/app');
  await settle();
  expect([queue.stats.workers, started.at(-1)]).toEqual([11, 'quiet/app']);
});

test("a namespace whose changes and retries hang doesn't stop another's retries", async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const { queue, started } = manualQueue(2);
  for (const key of ['noisy/1', 'noisy/2']) queue.add(key);
  for (const key of ['noisy/3', 'noisy/4', 'quiet/retry']) queue.add(key, 'routine');
  for (let turns = 0; turns < 4; turns++) {
    await settle();
    vi.advanceTimersByTime(6000);
  }
  expect(started).toEqual(['noisy/1', 'noisy/2', 'noisy/3', 'quiet/retry']);
});

test('a run that waits holds no worker, but keeps its key', async () => {
  const { queue, started, running } = manualQueue(1);
  queue.add('a/waits');
  queue.add('a/next');
  await settle();
  expect(started).toEqual(['a/waits']);
  running.get('a/waits').turn.idle(() => new Promise(() => {}));
  queue.add('a/waits');
  await settle();
  expect(started).toEqual(['a/waits', 'a/next']);
});

test('a prioritized change starts at once, and the others when it has ended or waits', async () => {
  const { queue, started, running, finish } = manualQueue(1);
  for (const key of ['a/1', 'a/2', 'a/3', 'a/4']) queue.add(key);
  await settle();
  for (const key of ['a/3', 'a/4', 'a/absent']) queue.prioritize(key);
  await settle();
  queue.add('b/1');
  for (const key of ['a/1', 'a/3']) await finish(key);
  expect(started).toEqual(['a/1', 'a/3', 'a/4']);
  void running.get('a/4').turn.idle(() => new Promise(() => {}));
  await settle();
  expect(started).toEqual(['a/1', 'a/3', 'a/4', 'a/2', 'b/1']);
});

test('a slow prioritized change delays the others only briefly, and not again soon', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const { queue, started } = manualQueue(1);
  for (const key of ['a/1', 'a/2', 'b/1']) queue.add(key);
  queue.prioritize('a/1');
  await settle();
  expect(started).toEqual(['a/1']);
  vi.advanceTimersByTime(400);
  queue.prioritize('a/2');
  await settle();
  expect(started).toEqual(['a/1', 'b/1']);
});

test('the stats tell the runs that hold a worker from those that wait for one or are idle', async () => {
  const { queue, running, finish } = manualQueue(1);
  for (const key of ['a/x', 'a/y', 'a/y']) queue.add(key);
  queue.add('a/z', 'routine');
  await settle();
  expect(queue.stats).toMatchObject({ adds: 3, workers: 1, depth: { change: 1, routine: 1 } });

  const [ageOfFirst] = queue.stats.runningSeconds;
  void running.get('a/x').turn.idle(() => new Promise(() => {}));
  await settle();
  expect([queue.stats.workers, queue.stats.runningSeconds.length]).toEqual([1, 2]);
  expect(running.get('a/y').turn.queuedSeconds).toBeGreaterThan(ageOfFirst);

  queue.addAfter('a/later', 0);
  await finish('a/x');
  expect(queue.stats.delayedAdds).toBe(1);
});

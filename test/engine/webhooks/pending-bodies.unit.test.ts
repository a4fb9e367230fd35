import { expect, test } from 'vitest';
import { PendingBodies } from '../../../src/engine/webhooks/pending-bodies.ts';

function bodies() {
  const [pending, evicted] = [new PendingBodies(100), [] as string[]];
  const arrive = (namespace: string, name: string, bytes: number) => {
    const body = pending.add(namespace, () => evicted.push(name));
    body.grow(bytes);
    return body;
  };
  return { arrive, evicted };
}

test('room is made at the cost of the oldest bodies of the namespace that holds most', () => {
  const { arrive, evicted } = bodies();
  const slow = arrive('quiet', 'slow', 10);
  for (const name of ['first', 'second', 'third']) arrive('noisy', name, 30);
  expect(evicted).toEqual([]);
  slow.grow(10);
  arrive('noisy', 'fourth', 30);
  expect(evicted).toEqual(['first', 'second']);
});

test('a body that is released or evicted holds nothing more', () => {
  const { arrive, evicted } = bodies();
  arrive('a', 'handled', 100).release();
  const stalled = arrive('a', 'stalled', 60);
  arrive('a', 'next', 60);
  stalled.grow(100);
  stalled.release();
  arrive('b', 'fits', 40);
  expect(evicted).toEqual(['stalled']);
});

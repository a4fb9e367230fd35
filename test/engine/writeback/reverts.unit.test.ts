import { expect, test } from 'vitest';
import { RevertTracker } from '../../../src/engine/writeback/reverts.ts';
import { Memory } from '../../../src/runtime/memory.ts';

type Change = { place: string; tag: string };
const cart = { place: 'cart', tag: '2' };

function trackerWith(freeWrites: number) {
  const memory = new Memory();
  return new RevertTracker<Change>(
    { memory: (slot) => memory.of(slot) },
    {
      freeWrites,
      maxDelayMs: 3600_000,
      resetAfterMs: 3600_000,
      keyOf: ({ place }) => place,
      wantedOf: ({ tag }) => tag,
    },
  );
}

test('only the first write of a value is new', () => {
  const [reverts, next] = [trackerWith(1), { ...cart, tag: '3' }];
  expect([cart, cart, next].map((change) => reverts.recordWrites([change]))).toEqual([[cart], [], [next]]);
});

test('a value that one commit sets twice counts as one write', () => {
  const reverts = trackerWith(2);
  reverts.recordWrites([cart, cart]);
  expect(reverts.statusOf(cart)).toEqual({ writes: 1, reverted: false, delayMs: 0 });
  reverts.recordWrites([cart, cart]);
  expect(reverts.statusOf(cart)).toMatchObject({ writes: 2, reverted: true });
});

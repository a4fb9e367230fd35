import { expect, test } from 'vitest';
import { Outbox } from '../../../src/controllers/notification/alert/outbox.ts';
import type { TimedEvent } from '../../../src/controllers/notification/notification.ts';

const note = (message: string | number): TimedEvent => ({
  object: { apiVersion: 'v1', kind: 'Kustomization', name: 'shop' },
  type: 'Normal',
  timestamp: '',
  message: `${message}`,
  reason: 'Progressing',
  metadata: {},
  controller: 'kustomize-controller',
});

function filled(amount: number) {
  const clock = { now: 0 };
  const outbox = new Outbox(300_000, () => clock.now);
  for (let index = 0; index < amount; index++) outbox.add(note(index));
  const sendAll = () => {
    const sent = [];
    for (let next = outbox.peek(); next && outbox.delayMs === 0; next = outbox.peek()) {
      sent.push(next.message);
      outbox.markSent(next);
    }
    return sent;
  };
  return { clock, outbox, sendAll };
}

test('a burst is sent at once, and the rest at one a second', () => {
  const { clock, sendAll } = filled(100);
  expect(sendAll()).toHaveLength(60);
  clock.now = 3000;
  expect(sendAll()).toEqual(['60', '61', '62']);
});

test('a repeat counts as a duplicate until the interval has passed', () => {
  const { clock, outbox, sendAll } = filled(100);
  sendAll();
  clock.now = 3000;
  expect(outbox.isDuplicate(note(0))).toBe(true);
  clock.now = 300_000;
  expect(outbox.isDuplicate(note(0))).toBe(false);
});

test('old notifications make room for new ones, and each loss is counted', () => {
  const { clock, outbox, sendAll } = filled(1005);
  expect(outbox.takeDroppedCount()).toBe(5);
  expect(sendAll().slice(0, 2)).toEqual(['0', '6']);
  clock.now = 30 * 60_000;
  outbox.add(note('fresh'));
  expect(sendAll()).toEqual(['fresh']);
  expect(outbox.takeDroppedCount()).toBe(940);
});

test('a notification gets five attempts, no sooner than the server asks', () => {
  const { clock, outbox } = filled(2);
  for (let attempt = 1; attempt < 5; attempt++) {
    outbox.markFailed(60_000);
    expect([outbox.peek()?.message, outbox.delayMs]).toEqual(['0', 60_000]);
    clock.now += 60_000;
  }
  outbox.markFailed(0);
  expect(outbox.peek()?.message).toBe('1');
});

test("a flood from one namespace neither delays nor pushes out another's notifications", () => {
  const { outbox, sendAll } = filled(500);
  for (const message of ['first', 'second']) {
    const event = note(message);
    outbox.add({ ...event, object: { ...event.object, namespace: 'quiet' } });
  }
  for (let index = 500; index < 3000; index++) outbox.add(note(index));
  expect(sendAll().slice(0, 4)).toEqual(['0', 'first', 'second', '2003']);
});

test('a state outlasts a rate limit of an hour and any number of attempts, and lets others pass', () => {
  const { clock, outbox, sendAll } = filled(2);
  outbox.holdsStates = true;
  for (let attempt = 1; attempt <= 5; attempt++) {
    expect(outbox.peek()?.message).toBe('0');
    outbox.markFailed(3600_000);
    expect(sendAll()).toEqual([]);
    clock.now += 3600_000;
  }
  expect(sendAll()).toEqual(['1', '0']);
  expect(outbox.takeDroppedCount()).toBe(0);
});

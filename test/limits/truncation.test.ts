/** What is cut short or left out of a report, and not refused. */
import { expect, onTestFinished, test, vi } from 'vitest';
import type { Alert } from '../../src/api/alert.ts';
import { sleep } from '../../src/base/concurrency.ts';
import { silentLogger } from '../../src/base/log.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import type { KubeClient } from '../../src/clients/kube/client.ts';
import { withAttempt } from '../../src/controllers/kustomize/history.ts';
import { notificationOf } from '../../src/controllers/notification/notification.ts';
import { ObjectGraph } from '../../src/inspect/cluster/graph.ts';
import { pipelineTypes } from '../../src/inspect/cluster/load.ts';
import { ClusterSnapshot } from '../../src/inspect/cluster/snapshot.ts';
import { traceObject } from '../../src/inspect/cluster/trace/trace.ts';
import type { ObjectLookup } from '../../src/inspect/local-reader.ts';
import { EventRecorder, type ObjectEvent } from '../../src/runtime/events.ts';
import { LiveEvents } from '../../src/ui/events.ts';
import { factsOf } from '../../src/ui/facts.ts';
import { itemsOf } from '../../src/ui/items.ts';
import { dispatchChange, throttledChanges } from '../../src/ui/throttle.ts';
import { connect } from '../clients/kube/connect.ts';
import {
  deployment,
  imagePolicy,
  imageUpdateAutomation,
  inNamespace,
  kustomization,
  manifest,
} from '../support/builders.ts';
import { labTest } from '../support/index.ts';
import { times } from './support.ts';

const eventWith = (message: string): ObjectEvent => ({
  object: { apiVersion: 'v1', kind: 'ConfigMap', name: 'cart' },
  type: 'Normal',
  reason: 'Tested',
  message,
  metadata: {},
  controller: 'test',
});

function graphOf(objects: KubeObject[]): ObjectGraph {
  const placed = objects.map((object) => inNamespace(object, 'shop'));
  return new ObjectGraph(new ClusterSnapshot(placed, { read: pipelineTypes, forbidden: [] }));
}

function listed(message: string) {
  const status = { conditions: [{ type: 'Ready', status: 'False', reason: 'BuildFailed', message }] };
  return itemsOf(graphOf([{ ...kustomization('shop'), status }])).find(({ kind }) => kind === 'Kustomization')
    ?.message;
}

test.for<[string, number, (text: string) => string | undefined]>([
  [
    "a notification's message",
    16_000,
    (text) => notificationOf(eventWith(text), { spec: {} } as Alert).message,
  ],
  ["a message in the page's list", 300, listed],
  [
    "a field in the page's detail",
    2000,
    (path) => new Map(factsOf(kustomization('shop', { path }))).get('Path'),
  ],
])('%s keeps %i characters, from both ends', ([, most, shown]) => {
  const text = (length: number) => `${'start'.padEnd(length - 3, '-')}end`;
  expect(shown(text(most))).toBe(text(most));
  expect(shown(text(most + 1))).toMatch(/^start-+ … -+end$/);
  expect(shown(text(2 * most))?.length).toBeLessThanOrEqual(most);
});

test("a Kustomization's history has the newest 5 entries", () => {
  const attempts = times(6, (n) => ({
    digest: `${n}`,
    reason: '',
    metadata: {},
    tookMs: 0,
    noteworthy: true,
  }));
  const history = attempts.reduce<ReturnType<typeof withAttempt>>(withAttempt, []);
  expect(history.map(({ digest }) => digest)).toEqual(['5', '4', '3', '2', '1']);
});

test('5,000 events wait to be sent, and there is room again once they are', async () => {
  let stored = 0;
  const kube = { create: async () => stored++ };
  const events = new EventRecorder(kube as unknown as KubeClient, silentLogger);
  for (const [recorded, total] of [
    [5001, 5000],
    [1, 5001],
  ] as const) {
    times(recorded, () => events.record(eventWith('')));
    await events.flush();
    expect(stored).toBe(total);
  }
});

labTest({ controller: false })("the page's detail has the newest 50 events", async ({ cluster }) => {
  const shop = inNamespace(kustomization('shop'), cluster.namespace);
  const involvedObject = { kind: shop.kind, ...shop.metadata };
  await cluster.apply(...times(51, (n) => manifest('v1', 'Event', `e${n}`, { involvedObject })));
  const live = new LiveEvents(await connect(cluster));
  live.follow(shop);
  await expect.poll(() => live.current.events?.map(({ id }) => id)).toEqual(times(50, (n) => `e${50 - n}`));
});

function traced(subject: KubeObject, others: KubeObject[], lookup: ObjectLookup = async () => undefined) {
  const options = { graph: graphOf(others), lookup, reader: undefined, pushMessageOf: async () => undefined };
  return traceObject(inNamespace(subject, 'shop'), options);
}

test('trace follows 8 owner references', async () => {
  const owned = (n: number) => {
    const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: `${n + 1}`, uid: '' }];
    return manifest('v1', 'ConfigMap', `${n}`, {}, { ownerReferences });
  };
  const { parents } = await traced(owned(0), [], async ({ name }) => owned(Number(name)));
  expect(parents).toHaveLength(8);
});

test('trace follows 5 policies for an image and 10 automations for each, and says so', async () => {
  const status = { latestRef: { name: 'nginx', tag: '1' } };
  const { images, notes } = await traced(deployment('web', 'nginx:1'), [
    ...times(6, (n) => ({ ...imagePolicy(`p${n}`), status })),
    ...times(11, (n) => imageUpdateAutomation(`a${n}`)),
  ]);
  expect(images[0]?.policies.map(({ automations }) => automations.length)).toEqual(times(5, () => 10));
  expect(notes.join('\n')).toMatch(/6 policies follow nginx:1.*11 automations follow/s);
});

test.for([
  [0, 100],
  [3_600_000, 3000],
] as const)(
  'after an update that took %i ms, a browser gets the next after %i',
  async ([tookMs, pauseMs]) => {
    const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
    const stop = new AbortController();
    onTestFinished(() => {
      stop.abort();
      clock.mockRestore();
    });
    const cluster = new EventTarget();
    const updates = throttledChanges([cluster], stop.signal);
    await updates.next();
    dispatchChange(cluster);
    clock.mockReturnValue(tookMs);
    // Timers fire in the order of their ends, however late.
    const order: string[] = [];
    const before = sleep(pauseMs - 50).then(() => order.push('before'));
    await updates.next();
    order.push('update');
    await before;
    expect(order).toEqual(['before', 'update']);
  },
);

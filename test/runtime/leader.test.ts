import { setMaxListeners } from 'node:events';
import { silentLogger as log } from '../../src/base/log.ts';
import { Lease } from '../../src/runtime/leader.ts';
import { connect, connectThroughProxy } from '../clients/kube/connect.ts';
import { expect, labTest, ref } from '../support/index.ts';

const test = labTest({ controller: false });

function candidate(identity, kube, namespace, durationMs) {
  const times = { durationMs, renewDeadlineMs: durationMs / 2, retryMs: 100 };
  return new Lease(kube, { name: 'leader', namespace, identity, log, ...times });
}

test('a leader that is cut off stops before its successor starts', async ({ cluster, proxy }) => {
  const { kube, faults } = await connectThroughProxy(cluster, proxy);
  const first = candidate('first', kube, cluster.namespace, 4000);
  await first.acquire(kube.signal);
  faults.inject('hang');

  const order = [];
  const second = candidate('second', await connect(cluster), cluster.namespace, 4000);
  await Promise.all([
    first.hold(kube.signal).then(() => order.push('first stopped')),
    second.acquire(kube.signal).then(() => order.push('second started')),
  ]);
  expect(order).toEqual(['first stopped', 'second started']);
  expect((await cluster.get(ref('Lease', 'leader'))).spec.holderIdentity).toBe('second');
});

test('one renewal that hangs costs no Lease', async ({ cluster, proxy }) => {
  const { kube, faults } = await connectThroughProxy(cluster, proxy);
  const leader = candidate('first', kube, cluster.namespace, 8000);
  await leader.acquire(kube.signal);
  const renewedAt = async () => (await cluster.get(ref('Lease', 'leader'))).spec.renewTime;
  const acquiredAt = await renewedAt();
  faults.inject('hang', { times: 1 });

  const renewed = cluster.until(ref('Lease', 'leader'), ({ spec }) => spec.renewTime !== acquiredAt);
  const lost = leader.hold(kube.signal).then(() => 'lost');
  expect(await Promise.race([renewed.then(() => 'renewed'), lost])).toBe('renewed');
});

test('a released Lease is taken without waiting for it to expire', async ({ cluster }) => {
  const kube = await connect(cluster);
  const [first, second] = ['first', 'second'].map((name) =>
    candidate(name, kube, cluster.namespace, 3_600_000),
  );
  await first.acquire(kube.signal);
  const succession = second.acquire(kube.signal);
  await first.release();
  await succession;
  expect((await cluster.get(ref('Lease', 'leader'))).spec).toMatchObject({
    holderIdentity: 'second',
    leaseTransitions: 1,
  });
});

test('requests that hold every connection cost no Lease', async ({ cluster, proxy }) => {
  const { kube, faults } = await connectThroughProxy(cluster, proxy);
  const leader = candidate('first', kube, cluster.namespace, 3_600_000);
  faults.inject('hang', { when: /configmaps/ });
  const slow = { apiVersion: 'v1', kind: 'ConfigMap', name: 'slow', namespace: cluster.namespace };
  setMaxListeners(0, kube.signal);
  let ended = 0;
  for (let sent = 0; sent < 100; sent++) kube.get(slow).catch(() => ended++);
  await expect.poll(() => faults.requests.length).toBeGreaterThan(64);

  await leader.acquire(kube.signal);
  expect(ended).toBe(0);
});

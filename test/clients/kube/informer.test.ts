import { Informer } from '../../../src/clients/kube/informer.ts';
import { configMap, expect, labTest } from '../../support/index.ts';
import { connect, connectThroughProxy } from './connect.ts';

const test = labTest({
  controller: false,
  privateCluster: { controllerManager: false, crds: async () => [] },
});
const ConfigMap = { apiVersion: 'v1', kind: 'ConfigMap' };
const WATCH = /watch=true/;

async function follow(kube, namespace) {
  const informer = new Informer(kube, ConfigMap, { namespace });
  await informer.synced();
  const changes = [];
  informer.subscribe((before, after) =>
    changes.push(`${after ? (before ? 'changed' : 'added') : 'deleted'} ${(after ?? before).metadata.name}`),
  );
  return changes;
}

test('a watch outlasts a broken stream and errors, from where it was and with no new list', async ({
  cluster,
  proxy,
}) => {
  const { kube, faults } = await connectThroughProxy(cluster, proxy);
  const changes = await follow(kube, cluster.namespace);
  await cluster.apply(configMap('cart'));
  await expect.poll(() => changes).toEqual(['added cart']);

  faults.inject({ status: 500 }, { when: WATCH, times: 2 });
  faults.inject({ status: 429 }, { when: WATCH, times: 2 });
  faults.dropConnections();
  await cluster.apply(configMap('cart', { size: 'large' }));
  await expect.poll(() => changes).toEqual(['added cart', 'changed cart']);

  const reads = faults.requests.filter(({ path }) => path.includes('/configmaps'));
  expect(reads.filter(({ path }) => !WATCH.test(path) && !/limit=1\b/.test(path))).toHaveLength(1);
  expect(reads.at(-1).path).toMatch(/allowWatchBookmarks=true&resourceVersion=\d+&timeoutSeconds=\d+/);
});

test('after a 410 as a status, it lists again and tells the deletes that it missed', async ({
  cluster,
  proxy,
}) => {
  const { kube, faults } = await connectThroughProxy(cluster, proxy);
  await cluster.apply(configMap('cart'), configMap('promo'));
  faults.inject('hang', { when: WATCH, times: 1 });
  const changes = await follow(kube, cluster.namespace);
  await expect.poll(() => faults.requests.some(({ path }) => WATCH.test(path))).toBe(true);

  await cluster.delete(configMap('promo'));
  faults.inject({ status: 410 }, { when: WATCH, times: 1 });
  faults.dropConnections();
  await expect.poll(() => changes).toEqual(['deleted promo']);
});

test('after the API server restarts, its 410 inside the stream brings a new list', async ({
  cluster,
  proxy,
  privateCluster,
}) => {
  const { kube, faults } = await connectThroughProxy(cluster, proxy);
  await cluster.apply(configMap('cart'), configMap('promo'));
  faults.inject('hang', { when: WATCH });
  const changes = await follow(kube, cluster.namespace);

  await cluster.delete(configMap('promo'));
  await cluster.apply(configMap('gift'));
  await privateCluster.compact();
  await privateCluster.apiServer.restart();
  faults.clearFaults();
  faults.dropConnections();
  await expect.poll(() => changes).toEqual(['deleted promo', 'added gift']);
  expect(faults.requests.filter(({ path }) => /configmaps\?limit/.test(path)).length).toBeGreaterThan(1);
});

test.for([
  ['has fewer versions than we have seen', 0],
  ['was down, and may have used our versions again', 1],
] as const)('it lists again when the server %s', async ([, outages], { cluster, proxy }) => {
  const { kube, faults } = await connectThroughProxy(cluster, proxy);
  const cart = await cluster.kube.apply(
    configMap('cart', { size: 'small' }, { namespace: cluster.namespace }),
  );
  const resourceVersion = outages ? cart.metadata.resourceVersion : '999999999';
  const lost = { metadata: { resourceVersion }, items: [{ ...cart, data: { size: 'large' } }] };
  const headers = { 'content-type': 'application/json' };
  faults.inject(
    { status: 200, headers, body: JSON.stringify(lost) },
    { when: /configmaps\?limit/, times: 1 },
  );
  const changes = await follow(kube, cluster.namespace);
  // The client resends a request that is cut off before its answer, and the informer would never know.
  await expect.poll(() => faults.isReplying(WATCH)).toBe(true);

  faults.inject({ status: 503 }, { when: /configmaps/, times: outages });
  faults.dropConnections();
  await expect.poll(() => changes).toEqual(['changed cart']);
});

test('one that may not list says why', async ({ cluster }) => {
  const informer = new Informer((await connect(cluster)).as({ user: 'guest' }), ConfigMap);
  await expect(informer.synced()).rejects.toThrow('"guest" cannot list');
});

import { crdOf } from '../../../src/api/crd.ts';
import { refOf } from '../../../src/base/objects.ts';
import { Widget } from '../../runtime/widget.ts';
import { configMap, deployment, expect, labTest } from '../../support/index.ts';
import { connect, connectThroughProxy } from './connect.ts';

const test = labTest({ controller: false });
const ConfigMap = { apiVersion: 'v1', kind: 'ConfigMap' };

test('a list is read in pages', async ({ cluster, proxy }) => {
  const { kube, faults } = await connectThroughProxy(cluster, proxy);
  const names = ['a', 'b', 'c', 'd', 'e'];
  await cluster.apply(...names.map((name) => configMap(name, {}, { labels: { paged: 'yes' } })));

  const listed = await kube.list(ConfigMap, {
    namespace: cluster.namespace,
    labelSelector: 'paged',
    limit: 2,
  });
  expect(listed.map(({ kind, metadata }) => `${kind}/${metadata.name}`)).toEqual(
    names.map((name) => `ConfigMap/${name}`),
  );
  expect(faults.requests.filter(({ path }) => path.includes('continue='))).toHaveLength(2);
});

test('Retry-After is waited out, and a reset is retried unless the write may have landed', async ({
  cluster,
  proxy,
}) => {
  const { kube, faults } = await connectThroughProxy(cluster, proxy);
  const cart = configMap('cart', {}, { namespace: cluster.namespace });

  faults.inject({ status: 429, headers: { 'retry-after': '1' } }, { when: /^PATCH/, times: 1 });
  faults.inject('reset', { when: /^PATCH/, times: 1 });
  const before = performance.now();
  expect((await kube.apply(cart, { fieldManager: 'test' })).created).toBe(true);
  expect(performance.now() - before).toBeGreaterThan(990);

  faults.inject('lose-reply', { when: /^POST/, times: 1 });
  await expect(kube.create(configMap('promo', {}, { namespace: cluster.namespace }))).rejects.toThrow(
    "can't be reached",
  );
  expect(faults.requests.filter(({ method }) => method === 'POST')).toHaveLength(1);
  expect(await cluster.names('ConfigMap')).toEqual(['cart', 'promo']);
});

test('a kind that was unknown is found once its CRD exists', async ({ cluster }) => {
  const kube = await connect(cluster);
  const Late = {
    ...Widget,
    group: `${cluster.namespace}.lab.test`,
    apiVersion: `${cluster.namespace}.lab.test/v1`,
  };
  await expect(kube.list(Late)).rejects.toThrow('serves no kind Widget');

  const crd = crdOf(Late);
  await cluster.apply(crd);
  await expect.poll(() => kube.list(Late).catch(() => 'unknown')).toEqual([]);
  await cluster.delete(crd);
  await expect.poll(() => kube.list(Late).catch((error) => error.name)).toBe('UnknownKindError');
});

test('a 64-bit integer survives the trip there and back', async ({ cluster }) => {
  const kube = await connect(cluster);
  const app = deployment('app', 'app:1', { replicas: 0 }, { namespace: cluster.namespace });
  app.spec.template.spec.terminationGracePeriodSeconds = 9007199254740993n;
  await kube.apply(app, { fieldManager: 'test' });
  expect((await kube.get(refOf(app))).spec.template.spec.terminationGracePeriodSeconds).toBe(
    9007199254740993n,
  );
});

test("a name can't lead to another resource", async ({ cluster }) => {
  const kube = await connect(cluster);
  for (const name of ['../secrets/token', '..', 'a%2Fb', '']) {
    await expect(kube.get({ ...ConfigMap, namespace: cluster.namespace, name })).rejects.toThrow(
      'not a Kubernetes name',
    );
  }
  expect(await kube.get({ apiVersion: '../api/v1', kind: 'Namespace', name: 'default' })).toBeUndefined();
});

test('an apply changes no character, though the server reads it as YAML', async ({ cluster, proxy }) => {
  const { kube } = await connectThroughProxy(cluster, proxy);
  const codes = [...Array(0xa1).keys(), 0x2028, 0x2029, 0xfeff, 0xfffd, 0xfffe, 0xffff, 0x1f600, 0x10ffff];
  const data = Object.fromEntries(codes.map((code) => [`k${code}`, `a ${String.fromCodePoint(code)} b`]));
  const texts = configMap('texts', data, { namespace: cluster.namespace });
  expect((await kube.apply(texts, { fieldManager: 'test' })).object.data).toEqual(data);
});

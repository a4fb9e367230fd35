import { configMap, deployment, expect, imageOf, manifest, namespace, test } from '../../support/index.ts';
import { app, creating, inventoryNames, isNamespaceActive, source } from './support.ts';

const claim = (name: string) =>
  manifest(
    'v1',
    'PersistentVolumeClaim',
    'data',
    { spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } } },
    { namespace: name },
  );

test('a namespace is created for the first Kustomization that asks for it, and deleted with the last', async ({
  cluster,
  git,
}) => {
  const targetNamespace = cluster.name('shop');
  const web = app(
    'web',
    { targetNamespace, images: [{ name: 'app', newTag: '2.0.0' }], wait: true },
    creating,
  );
  const extras = app('extras', { targetNamespace }, creating);
  await git.push({ 'web/web.yaml': deployment('web'), 'extras/promo.yaml': configMap('promo') });
  await cluster.apply(source(git.url), web, extras);
  expect(inventoryNames(await cluster.untilReady(web))).toEqual(['web']);
  await cluster.untilReady(extras);
  expect(imageOf(await cluster.get(deployment('web', '', {}, { namespace: targetNamespace })))).toBe(
    'app:2.0.0',
  );

  await cluster.delete(extras);
  await cluster.untilEvent(extras, /NamespaceKept: .*Kustomization\/.*\/web still asks for it/);
  expect((await cluster.get(namespace(targetNamespace))).metadata.deletionTimestamp).toBeUndefined();

  await cluster.delete(web);
  await cluster.untilGone(web);
  await cluster.untilEvent(web, `NamespaceDeleted: Namespace/${targetNamespace} deleted`);
  expect(await isNamespaceActive(cluster, targetNamespace)).toBe(false);
});

test('a namespace that a Kustomization leaves is deleted, unless it holds something or existed before', async ({
  cluster,
  git,
}) => {
  const [empty, used, old] = [cluster.name('empty'), cluster.name('used'), await cluster.addNamespace('old')];
  const moveTo = async (targetNamespace: string) => {
    await cluster.apply(app('shop', { targetNamespace }, creating));
    await cluster.untilReady(app('shop'));
  };
  await git.push({ 'shop/cart.yaml': configMap('cart') });
  await cluster.apply(source(git.url));
  await moveTo(empty);
  await moveTo(used);
  await cluster.apply(claim(used));
  await moveTo(old);
  await cluster.untilEvent(
    app('shop'),
    `Namespace/${used} is kept, because it still holds PersistentVolumeClaim/data`,
  );
  await cluster.delete(app('shop'));
  await cluster.untilGone(app('shop'));

  expect(await Promise.all([empty, used, old].map((name) => isNamespaceActive(cluster, name)))).toEqual([
    false,
    true,
    true,
  ]);
});

test('nested Kustomizations deploy in one pass, into namespaces that are declared or missing', async ({
  cluster,
  git,
}) => {
  const [missing, declared] = [cluster.name('missing'), cluster.name('declared')];
  const sourceRef = { kind: 'GitRepository', name: 'fleet', namespace: cluster.namespace };
  const child = app('child', { sourceRef }, { namespace: missing });
  const root = app('root', { wait: true }, creating);
  await git.push({
    'root/child.yaml': child,
    'child/all.yaml': [
      configMap('cart', {}, { namespace: declared }),
      configMap('note', {}, { namespace: missing }),
      namespace(declared),
    ],
  });
  await cluster.apply(source(git.url), root);
  await cluster.untilReady(root);
  expect(await cluster.names('ConfigMap', declared)).toEqual(['cart']);
  const events = [...(await cluster.events(root)), ...(await cluster.events(child))];
  expect(events.filter(({ type }) => type === 'Warning')).toEqual([]);

  await cluster.delete(root);
  await cluster.untilGone(root);
  expect([await isNamespaceActive(cluster, missing), await isNamespaceActive(cluster, declared)]).toEqual([
    false,
    false,
  ]);
});

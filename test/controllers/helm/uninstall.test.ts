import { configMap, expect, job, ref } from '../../support/index.ts';
import { helmTest, hook, publish, releaseOf, settings, web } from './support.ts';

const test = helmTest();

test('an uninstall leaves an object that another release also declares', async ({ cluster, charts }) => {
  const second = await cluster.addNamespace('second');
  await publish(cluster, charts, web('1.0.0', settings(), configMap('shared')));
  const app = releaseOf('web', { targetNamespace: second });
  await cluster.apply(app);
  await cluster.untilReady(app);

  const other = releaseOf('other', { targetNamespace: second });
  await cluster.apply(other);
  await cluster.untilReady(other);
  await cluster.delete(other);
  await cluster.untilGone(other);
  await cluster.untilEvent(
    other,
    `ConfigMap/${second}/shared is left to HelmRelease/${cluster.namespace}/web`,
  );
  expect(await cluster.names('ConfigMap', second)).toContain('shared');
});

test('deleting a suspended HelmRelease leaves its release installed', async ({ cluster, charts, helm }) => {
  const second = await cluster.addNamespace('second');
  const kept = configMap('kept', {}, { annotations: { 'helm.sh/resource-policy': 'keep' } });
  await publish(cluster, charts, web('1.0.0', settings(), kept, configMap('shared')));
  const app = releaseOf('web', { targetNamespace: second });
  await cluster.apply(app);
  await cluster.untilReady(app);

  await cluster.patch(app, { spec: { suspend: true } });
  await cluster.delete(app);
  await cluster.untilGone(app);
  expect(await cluster.names('ConfigMap', second)).toEqual(['kept', 'shared', `${second}-web`]);
  expect(await helm.history(`${second}-web`)).toEqual(['1 deployed']);
});

test("deleting a HelmRelease's namespace uninstalls as the spec says, though Helm's records go first", async ({
  cluster,
  charts,
}) => {
  const admin = await cluster.addNamespace('admin');
  await publish(cluster, charts, web('1.0.0', settings(), job('goodbye', 'app:1', {}, hook('post-delete'))));
  const sourceRef = { kind: 'HelmRepository', name: 'charts', namespace: cluster.namespace };
  const apps = ['a', 'b'].map((name) =>
    releaseOf(
      name,
      {
        of: { sourceRef },
        targetNamespace: cluster.namespace,
        releaseName: name,
        uninstall: { deletionPropagation: 'orphan' },
      },
      { namespace: admin },
    ),
  );
  await cluster.apply(...apps);
  for (const app of apps) await cluster.untilReady(app);
  const { uid = '' } = (await cluster.get(ref('ConfigMap', 'a'))).metadata;
  const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'a', uid }];
  const dependent = configMap('dependent', {}, { ownerReferences });
  await cluster.apply(dependent);
  await cluster.delete(ref('Secret', 'sh.helm.release.v1.a.v1', admin), ref('Namespace', admin));
  for (const app of apps) await cluster.untilGone(app);
  await cluster.until(dependent, ({ metadata }) => !metadata.ownerReferences?.length);
  await expect.poll(() => cluster.names('ConfigMap')).toEqual(['dependent']);
  await expect.poll(() => cluster.names('HelmChart')).toEqual([]);
});

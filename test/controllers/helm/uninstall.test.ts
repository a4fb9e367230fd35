import { configMap, expect, job, ref } from '../../support/index.ts';
import { helmTest, hook, publish, releaseOf, settings, web } from './support.ts';

const test = helmTest();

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

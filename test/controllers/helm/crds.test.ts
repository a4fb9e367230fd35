import {
  type Cluster,
  expect,
  gitRepository,
  kustomization,
  manifest,
  serviceAccount,
} from '../../support/index.ts';
import { helmTest, publish, releaseOf } from './support.ts';

const test = helmTest();

/** A chart with a CRD, whose annotation `note` is the chart's version, and one custom resource. */
function widgetChart(cluster: Cluster) {
  const group = `${cluster.name('widgets')}.test`;
  const crd = (note: string) =>
    manifest(
      'apiextensions.k8s.io/v1',
      'CustomResourceDefinition',
      `${cluster.name('all')}.${group}`,
      {
        spec: {
          group,
          scope: 'Namespaced',
          names: { kind: 'Widget', plural: cluster.name('all') },
          versions: [
            {
              name: 'v1',
              served: true,
              storage: true,
              schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
            },
          ],
        },
      },
      { annotations: { note } },
    );
  const widget = manifest(`${group}/v1`, 'Widget', 'one');
  const chart = (version: string) => ({
    name: 'web',
    version,
    files: { 'crds/widget.yaml': crd(version), 'templates/widget.yaml': widget },
  });
  return { crd, widget, chart };
}

test('healthCheckExprs decide whether a custom resource is ready', async ({ cluster, charts }) => {
  const { crd, widget, chart } = widgetChart(cluster);
  await publish(cluster, charts, chart('1.0.0'));
  const healthCheckExprs = [
    {
      apiVersion: widget.apiVersion,
      kind: 'Widget',
      current: "has(status.phase) && status.phase == 'Up'",
      failed: "has(status.phase) && status.phase == 'Down'",
    },
  ];
  const app = releaseOf('web', { healthCheckExprs });
  await cluster.apply(app);
  await cluster.until(app, ({ status }) => status?.inventory);
  await cluster.until(widget);
  await cluster.patch(widget, { status: { phase: 'Down' } });
  expect(await cluster.untilFailed(app, 'InstallFailed')).toMatch('Failed by spec.healthCheckExprs');

  await cluster.patch(widget, { status: { phase: 'Up' } });
  await publish(cluster, charts, chart('1.1.0'));
  await cluster.untilReady(app, { revision: '1.1.0' });
  await cluster.delete(app);
  await cluster.untilGone(app);
  await cluster.delete(crd(''));
});

test("the default policy leaves another tenant's CRD as it is, whatever the rights", async ({
  cluster,
  charts,
}) => {
  const { crd } = widgetChart(cluster);
  const withCrd = (name: string) => ({ name, version: '1.0.0', files: { 'crds/widget.yaml': crd(name) } });
  await publish(cluster, charts, withCrd('platform'), withCrd('team'));
  const platform = releaseOf('platform', { of: { chart: 'platform' } });
  await cluster.apply(platform);
  await cluster.untilReady(platform);

  const binding = manifest('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding', cluster.name('team'), {
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
    subjects: [{ kind: 'ServiceAccount', name: 'team', namespace: cluster.namespace }],
  });
  const team = releaseOf('team', { of: { chart: 'team' }, serviceAccountName: 'team' });
  await cluster.apply(serviceAccount('team'), binding, team);
  await cluster.untilReady(team);
  await cluster.untilEvent(team, /CRDsNotUpgraded: .*belongs to HelmRelease\/.*\/platform/);
  expect((await cluster.get(crd(''))).metadata.annotations?.note).toBe('platform');
  await cluster.delete(binding, crd(''));
});

test('only CreateReplace overwrites a CRD that a Kustomization of the same tenant manages', async ({
  cluster,
  charts,
  git,
}) => {
  const { crd, chart } = widgetChart(cluster);
  const note = async () => (await cluster.get(crd(''))).metadata.annotations?.note;
  const crds = kustomization('crds');
  await git.push({ 'widget.yaml': crd('2.0.0') });
  await cluster.apply(gitRepository('crds', git.url), crds);
  await cluster.untilReady(crds);

  await publish(cluster, charts, chart('1.0.0'));
  const app = releaseOf('web');
  await cluster.apply(app);
  await cluster.untilReady(app);
  await cluster.untilEvent(app, /CRDsNotUpgraded: .*belongs to Kustomization\/.*\/crds/);
  expect(await note()).toBe('2.0.0');

  await cluster.patch(crds, { spec: { suspend: true } });
  await cluster.patch(app, { spec: { upgrade: { crds: 'CreateReplace' }, values: { a: 1 } } });
  await cluster.untilReady(app);
  expect(await note()).toBe('1.0.0');
  await cluster.delete(crd(''));
});

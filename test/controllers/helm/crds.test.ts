import { type Cluster, expect, manifest } from '../../support/index.ts';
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

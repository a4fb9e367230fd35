import { installCrds } from '../../../lab/controller.ts';
import { controllerSpec } from '../../../lab/peers/flux-installation.ts';
import { operatorCrds } from '../../../lab/peers/flux-operator.ts';
import { listAt, valueAt } from '../../../src/base/json.ts';
import { partOfFlux } from '../../controllers/kustomize/support.ts';
import { instanceOf, PAUSE, resourceSet } from '../../controllers/operator/support.ts';
import { type Cluster, expect, labTest, manifest, namespace, ref, toYaml } from '../../support/index.ts';
import { IMAGE, runIn } from './support.ts';

const test = labTest({ controller: false, privateCluster: {} });

const inFlux = { namespace: 'flux-system' };
const said = (text: string) => expect.stringContaining(text);
const events = ref('Service', 'notification-controller', 'flux-system');
const webhooks = ref('Service', 'webhook-receiver', 'flux-system');

async function dryRun(cluster: Cluster) {
  const { stdout } = await runIn(cluster, 'install', IMAGE, '--dry-run', '--no-preview', '--json');
  const { findings, warnings } = JSON.parse(stdout);
  return [...findings, ...warnings];
}

test('install wants the FluxInstance paused, says what must reach Git first, and takes over the events', async ({
  cluster,
}) => {
  await installCrds(cluster.kube, operatorCrds);
  const labels = {
    'kustomize.toolkit.fluxcd.io/name': 'root',
    'kustomize.toolkit.fluxcd.io/namespace': 'flux-system',
  };
  const declared = (annotations = {}) =>
    instanceOf({ cluster: { domain: 'fleet.test' } }, { ...inFlux, labels, annotations });
  const spec = {
    type: 'ClusterIP',
    selector: { app: 'notification-controller' },
    ports: [{ name: 'http', port: 80 }],
  };
  const service = manifest(
    'v1',
    'Service',
    'notification-controller',
    { spec },
    { ...inFlux, ...partOfFlux },
  );
  const operator = manifest(
    'apps/v1',
    'Deployment',
    'flux-operator',
    { spec: controllerSpec('flux-operator') },
    inFlux,
  );
  // This FluxInstance is a team's, on which no operator acts.
  await cluster.apply(namespace('flux-system'), operator, instanceOf());
  await cluster.applyAs('flux-operator', service);

  await cluster.applyAs('kustomize-controller', declared({ [PAUSE]: 'enabled' }));
  expect(await dryRun(cluster)).toEqual([
    {
      reason: 'FluxNotPaused',
      message: said('flux-system/flux'),
      fix: said(`First commit "${PAUSE}: disabled" to Git`),
    },
  ]);
  await cluster.applyAs('kustomize-controller', declared());
  expect(await dryRun(cluster)).toMatchObject([{ fix: said('annotate fluxinstance flux') }]);
  await cluster.patch(declared(), { metadata: { annotations: { [PAUSE]: 'disabled' } } });
  expect(await dryRun(cluster)).toMatchObject([
    { reason: 'PauseNotInGit', message: said('Kustomization/flux-system/root') },
  ]);

  const set = resourceSet('flux', { resourcesTemplate: toYaml(instanceOf()) }, inFlux);
  const madeBySet = {
    'resourceset.fluxcd.controlplane.io/name': 'flux',
    'resourceset.fluxcd.controlplane.io/namespace': 'flux-system',
  };
  await cluster.apply(set);
  await cluster.applyAs('kustomize-controller', declared({ [PAUSE]: 'disabled' }));
  await cluster.patch(declared(), { metadata: { labels: madeBySet } });
  expect(await dryRun(cluster)).toMatchObject([
    { reason: 'FluxNotPaused', message: said('resourcesTemplate') },
  ]);
  await cluster.delete(set);
  expect(await dryRun(cluster)).toEqual([]);

  const install = async () => expect(await runIn(cluster, 'install', IMAGE)).toMatchObject({ code: 0 });
  await install();
  const alias = { type: 'ExternalName', externalName: 'fairlead-events.fairlead-system.svc.fleet.test' };
  expect((await cluster.get(events)).spec).toMatchObject(alias);
  const target = await cluster.get(ref('Service', 'fairlead-events', 'fairlead-system'));
  expect(target.spec).toMatchObject({ ports: [{ port: 80, targetPort: 'events' }] });
  const rules = (await cluster.list('NetworkPolicy', 'fairlead-system')).flatMap((one) =>
    listAt(one.spec, 'ingress'),
  );
  expect(rules.filter((rule) => JSON.stringify(rule).includes('9293'))).toMatchObject([
    { from: [{ namespaceSelector: { matchExpressions: [{ operator: 'In', values: ['flux-system'] }] } }] },
  ]);

  // Flux takes its Service back by itself, if it is started with no uninstall.
  await cluster.applyAs('flux-operator', service);
  expect((await cluster.get(events)).spec).toMatchObject({ ...spec, clusterIP: said('.') });
  await install();
  expect(await runIn(cluster, 'uninstall')).toMatchObject({
    code: 0,
    stdout: said('notification-controller restored'),
  });
  const restored = (await cluster.get(events)).spec;
  expect(restored).toMatchObject({ ...spec, clusterIP: said('.') });
  expect(valueAt(restored, 'externalName')).toBeUndefined();

  // As on a new cluster.
  await cluster.delete(events);
  await install();
  expect((await cluster.get(events)).spec).toMatchObject(alias);
  expect((await cluster.get(webhooks)).spec).toMatchObject({ type: 'ClusterIP', ports: [{ port: 80 }] });
  await runIn(cluster, 'uninstall');
  expect(await cluster.list('Service', 'flux-system')).toEqual([]);
});

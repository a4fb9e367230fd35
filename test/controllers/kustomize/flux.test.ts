import { isFluxItself, lockdownFailure } from '../../../src/engine/apply/flux-installation.ts';
import { tenancySettings } from '../../../src/runtime/access/settings.ts';
import {
  conditionIn,
  configMap,
  deployment,
  expect,
  helmRelease,
  labTest,
  manifest,
  ociRepository,
  serviceAccount,
} from '../../support/index.ts';
import { app, inventoried, K, source } from './support.ts';

// A locked-down Flux stops every controller that starts in its cluster.
const test = labTest({ privateCluster: { controllerManager: false } });

const partOfFlux = { labels: { 'app.kubernetes.io/part-of': 'flux' } };

function controllerOfFlux(name: string, ...args: string[]) {
  const containers = [{ name: 'manager', image: `ghcr.io/fluxcd/${name}:v1.9.0`, args }];
  const template = { metadata: { labels: { app: name } }, spec: { containers } };
  return deployment(name, '', { template }, partOfFlux);
}

test('Flux in the repository is neither started nor removed, and its lockdown is not lost', async ({
  cluster,
  git,
  controller,
  startController,
}) => {
  const root = app('root');
  const locked = controllerOfFlux('kustomize-controller', '--no-cross-namespace-refs=true');
  const owned = { ...partOfFlux.labels, [`${K}/name`]: 'root', [`${K}/namespace`]: cluster.namespace };
  const [stopped] = await cluster.apply({
    ...locked,
    metadata: { ...locked.metadata, labels: owned },
    spec: { ...(locked.spec as object), replicas: 0 },
  });
  await git.push({
    'root/flux.yaml': [locked, serviceAccount('kustomize-controller', partOfFlux)],
    'root/root.yaml': root,
  });
  await cluster.apply(source(git.url), root);
  expect(await cluster.untilFailed(root, 'FluxLockdown')).toMatch('--no-cross-namespace-refs=true');
  expect(await cluster.names('ServiceAccount')).toEqual([]);

  await controller.daemon.stop();
  await expect(startController()).rejects.toThrow(/locked down with --no-cross-namespace-refs/);
  await startController({ args: ['--ignore-flux-lockdown'] });
  const ready = await cluster.untilReady(root);
  expect(conditionIn(ready, 'FluxSkipped')?.message).toMatch(
    `Deployment/${cluster.namespace}/kustomize-controller`,
  );
  expect(inventoried(ready)).toEqual(['kustomize-controller', 'root']);

  const listed = ['apps_Deployment', '_ServiceAccount'].map((type) => ({
    id: `${cluster.namespace}_kustomize-controller_${type}`,
    v: 'v1',
  }));
  await cluster.patch(root, { status: { inventory: { entries: listed } } }, { subresource: 'status' });
  const pruned = await cluster.untilReady(root, {
    revision: await git.push({ 'root/flux.yaml': configMap('note') }),
  });
  expect(inventoried(pruned)).toEqual(['note', 'root']);
  expect(pruned.metadata.finalizers).toEqual(['finalizers.fluxcd.io']);
  expect(await cluster.names('ServiceAccount')).toEqual(['kustomize-controller']);
  expect((await cluster.get(locked)).metadata).toMatchObject({ uid: stopped?.metadata.uid, generation: 1 });
});

test("Flux is told from its neighbours, and from Fairlead's own CRDs", () => {
  const crd = (meta = {}) =>
    manifest('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `kustomizations.${K}`, {}, meta);
  const byRef = helmRelease('operator', { chartRef: { kind: 'OCIRepository', name: 'chart' } });
  expect(
    isFluxItself(byRef, [ociRepository('chart', 'ghcr.io/controlplaneio-fluxcd/charts/flux-operator')]),
  ).toBe(true);
  expect(isFluxItself(byRef, [ociRepository('chart', 'ghcr.io/charts/influx-operator')])).toBe(false);
  expect([crd(partOfFlux), crd()].map((object) => isFluxItself(object))).toEqual([true, false]);
  expect(isFluxItself(deployment('helm-controller', 'rancher/helm-controller:1'))).toBe(false);
});

test("only a flag of Flux's that is stricter than ours stops us", () => {
  const lost = (object: ReturnType<typeof manifest>, flags = {}) =>
    lockdownFailure([object], tenancySettings(flags))?.message;
  const instance = manifest('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux', {
    spec: { cluster: { multitenant: true } },
  });
  expect(lost(instance, { noCrossNamespaceRefs: true })).toMatch(
    'with --no-remote-bases --default-service-account=default',
  );
  expect(lost(instance, { multiTenant: true })).toBeUndefined();
  expect(lost(controllerOfFlux('helm-controller', '--default-service-account', 'team'))).toMatch('team');
  expect(
    lost(
      controllerOfFlux('helm-controller', '--no-cross-namespace-refs=false', '--default-service-account='),
    ),
  ).toBeUndefined();
  expect(lost(controllerOfFlux('source-controller', '--default-service-account=cloud'))).toBeUndefined();
});

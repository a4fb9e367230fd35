import { onTestFinished } from 'vitest';
import { chartFiles } from '../../../lab/charts.ts';
import { valueAt } from '../../../src/base/json.ts';
import {
  type Cluster,
  conditionIn,
  configMap,
  deployment,
  expect,
  helmRelease,
  job,
  manifest,
  toYaml,
} from '../../support/index.ts';
import { helmTest, hook, publish, releaseOf, web } from '../helm/support.ts';
import { app, controllerOfFlux, inventoryNames, partOfFlux, source } from '../kustomize/support.ts';
import { instanceOf, OPERATOR_API, PAUSE, resourceSet, withOperatorKinds } from './support.ts';

const test = helmTest({ privateCluster: withOperatorKinds });
const instance = instanceOf();

/** Every value that the annotation has from now on, as an operator would see them. */
function watchPause(cluster: Cluster): Set<string | undefined> {
  const seen = new Set<string | undefined>();
  const ending = new AbortController();
  const selection = { apiVersion: OPERATOR_API, kind: 'FluxInstance', namespace: cluster.namespace };
  const watching = (async () => {
    for await (const { objects } of cluster.kube.observe(selection, ending.signal))
      for (const { metadata } of objects.values()) seen.add(metadata.annotations?.[PAUSE]);
  })();
  onTestFinished(() => {
    ending.abort();
    return watching;
  });
  return seen;
}

/** As the chart flux-instance has it. The real command fails on a paused FluxInstance, as this image does. */
function healthCheckHook() {
  const containers = [{ name: 'check', image: 'cli:broken', args: ['wait', 'instance', 'flux'] }];
  const template = { spec: { restartPolicy: 'Never', containers } };
  return job('healthcheck', '', { backoffLimit: 0, template }, hook('post-install,post-upgrade'));
}

const stuck = { conditions: [{ type: 'Reconciling', status: 'True', reason: 'Progressing', message: '' }] };

test('on a new cluster the operator and its paused FluxInstance are installed, and what waits for them goes on', async ({
  cluster,
  git,
}) => {
  const seen = watchPause(cluster);
  const fromGit = (name: string, spec?: object) =>
    helmRelease(name, {
      chart: { spec: { chart: `charts/${name}`, sourceRef: { kind: 'GitRepository', name: 'fleet' } } },
      ...spec,
    });
  const operatorChart = (version: string) =>
    chartFiles(
      {
        name: 'flux-operator',
        version,
        files: { 'templates/pod.yaml': deployment('flux-operator', `op:${version}`) },
      },
      'charts/flux-operator',
    );
  const files = { 'templates/instance.yaml': instance, 'templates/check.yaml': healthCheckHook() };
  const releases = [
    fromGit('flux-operator'),
    fromGit('flux-instance', { dependsOn: [{ name: 'flux-operator' }] }),
  ];
  const healthChecks = [...releases, instance].map(({ apiVersion, kind, metadata }) => ({
    apiVersion,
    kind,
    name: metadata.name,
  }));
  const root = app('root', {
    healthChecks: [
      ...healthChecks,
      { kind: 'Deployment', name: 'source-controller', namespace: 'flux-system' },
    ],
    healthCheckExprs: [
      { apiVersion: OPERATOR_API, kind: 'FluxInstance', current: "status.lastAppliedRevision != ''" },
    ],
  });
  await git.push({
    ...operatorChart('1.0.0'),
    ...chartFiles({ name: 'flux-instance', version: '1.0.0', files }, 'charts/flux-instance'),
    'root/flux.yaml': releases,
  });
  await cluster.apply(source(git.url), root);
  expect(inventoryNames(await cluster.untilReady(root))).toEqual(['flux-instance', 'flux-operator']);
  expect(await cluster.names('Job')).toEqual([]);

  await git.push(operatorChart('2.0.0'));
  await cluster.until(deployment('flux-operator'), (live) => JSON.stringify(live.spec).includes('op:2.0.0'));
  expect([...seen]).toEqual(['disabled']);
});

test('a Kustomization pauses a FluxInstance whatever Git says, and deletes only a paused one', async ({
  cluster,
  git,
}) => {
  const declared = instanceOf({}, { annotations: { [PAUSE]: 'enabled' } });
  await cluster.applyAs('kustomize-controller', declared);
  const pause = (value: string) => ({ metadata: { annotations: { [PAUSE]: value } } });
  await cluster.patch(instance, pause('disabled'), { fieldManager: 'kubectl-annotate' });
  await cluster.patch(instance, { status: stuck }, { subresource: 'status' });
  const seen = watchPause(cluster);
  const root = app('root', { wait: true });
  const set = resourceSet('flux', { resources: [declared, configMap('other')] });
  await git.push({ 'root/flux.yaml': [declared, set] });
  await cluster.apply(source(git.url), root);
  await cluster.untilReady(root);
  expect([...seen]).toEqual(['disabled']);
  expect(valueAt(await cluster.get(set), 'spec', 'resources')).toMatchObject([
    pause('disabled'),
    { kind: 'ConfigMap' },
  ]);

  await cluster.patch(instance, pause('enabled'));
  await cluster.until(instance, ({ metadata }) => metadata.annotations?.[PAUSE] === 'disabled');

  await git.push({ 'root/flux.yaml': resourceSet('flux', { resourcesTemplate: toYaml(instance) }) });
  expect(await cluster.untilFailed(root, 'FluxNotPaused')).toMatch(`"${PAUSE}: disabled" in Git`);

  // The failed build corrects no drift, so the prune finds it running.
  await cluster.patch(instance, pause('enabled'));
  await cluster.untilReady(root, { revision: await git.push({ 'root/flux.yaml': configMap('note') }) });
  expect((await cluster.get(instance)).metadata.deletionTimestamp).toBeUndefined();

  await cluster.untilReady(root, { revision: await git.push({ 'root/flux.yaml': instance }) });
  await git.push({ 'root/flux.yaml': configMap('note') });
  await cluster.untilGone(instance);
});

test.for(['auto', 'disabled'])(
  "a chart's FluxInstance is paused with no new revision, and stays so through drift and a rollback (server-side apply %s)",
  async (serverSideApply, { cluster, charts, helm }) => {
    const declared = (version: string, value: string) =>
      instanceOf({ distribution: { version } }, { annotations: { [PAUSE]: value } });
    const first = web('1.0.0', declared('2.8.x', 'enabled'));
    await helm('install', 'web', await helm.file(first), `--server-side=${serverSideApply === 'auto'}`);
    await cluster.patch(instance, { status: stuck }, { subresource: 'status' });
    await publish(cluster, charts, first);
    const release = releaseOf('web', {
      upgrade: { serverSideApply, remediation: { remediateLastFailure: true } },
    });
    await cluster.apply(release);
    await cluster.untilReady(release);
    expect(await helm.history('web')).toEqual(['1 deployed']);
    const seen = watchPause(cluster);

    const failing = job('migrate', 'app:broken', { backoffLimit: 0 }, hook('post-upgrade'));
    await publish(cluster, charts, web('2.0.0', declared('2.9.x', 'on'), failing));
    await cluster.until(release, (live) => conditionIn(live, 'Remediated')?.status === 'True');
    expect(await helm.history('web')).toEqual(['1 superseded', '2 failed', '3 deployed']);

    await cluster.patch(release, {
      spec: { chart: { spec: { version: '1.0.0' } }, driftDetection: { mode: 'enabled' } },
    });
    await cluster.untilReady(release);
    await cluster.patch(instance, { spec: { distribution: { version: 'edited' } } });
    await cluster.until(instance, ({ spec }) => valueAt(spec, 'distribution', 'version') === '2.8.x');
    expect([...seen]).toEqual(['disabled']);
  },
);

test.for(['Kustomization', 'HelmRelease'])(
  'a %s pauses a FluxInstance from elsewhere before it starts the operator',
  async (kind, { cluster, charts, git }) => {
    await cluster.apply(instance);
    const operator = deployment('flux-operator');
    if (kind === 'HelmRelease') {
      await publish(cluster, charts, web('1.0.0', operator));
      await cluster.apply(releaseOf('web'));
    } else {
      await git.push({ 'root/operator.yaml': operator });
      await cluster.apply(source(git.url), app('root'));
    }
    await cluster.until(operator, () => true);
    expect((await cluster.get(instance)).metadata.annotations?.[PAUSE]).toBe('disabled');
  },
);

test('an uninstall leaves a FluxInstance that someone has resumed', async ({ cluster, charts }) => {
  await publish(cluster, charts, web('1.0.0', instance, configMap('note')));
  const release = releaseOf('web');
  await cluster.apply(release);
  await cluster.untilReady(release);
  await cluster.patch(instance, { metadata: { annotations: { [PAUSE]: null } } });
  await cluster.delete(release);
  await cluster.untilGone(release);
  expect([await cluster.names('ConfigMap'), await cluster.names('FluxInstance')]).toEqual([[], ['flux']]);
});

test("a variable in Flux's own CRD or Deployment fails no build", async ({ cluster, git }) => {
  const variable = (name: string) => `\${${name}}`;
  const crd = manifest(
    'apiextensions.k8s.io/v1',
    'CustomResourceDefinition',
    'kustomizations.kustomize.toolkit.fluxcd.io',
    { spec: { description: `Such as ${variable('var')} or ${variable('var:=default')}` } },
    partOfFlux,
  );
  const root = app('root', { postBuild: { substitute: { region: 'north' } } });
  await git.push({
    'root/flux.yaml': [crd, controllerOfFlux('source-controller', `--log-level=${variable('not a name')}`)],
    'root/note.yaml': configMap('note', { region: variable('region') }),
  });
  await cluster.apply(source(git.url), root);
  expect(inventoryNames(await cluster.untilReady(root))).toEqual(['note']);

  await git.push({ 'root/note.yaml': configMap('note', { region: variable('var') }) });
  expect(await cluster.untilFailed(root, 'BuildFailed')).toMatch('note');
});

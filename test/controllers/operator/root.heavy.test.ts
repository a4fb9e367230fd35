import { chartFiles } from '../../../lab/charts.ts';
import { valueAt } from '../../../src/base/json.ts';
import type { KubeObject } from '../../../src/base/objects.ts';
import { IMAGE, runIn } from '../../cli/install/support.ts';
import {
  type Cluster,
  conditionIn,
  configMap,
  expect,
  gitRepository,
  helmRelease,
  kustomization,
  labTest,
} from '../../support/index.ts';
import { uidOf } from '../kustomize/support.ts';
import { instanceOf, paused, withOperatorKinds } from './support.ts';

const test = labTest({ privateCluster: withOperatorKinds, args: ['--admin-namespaces=*,!*-team'] });

const components = ['source-controller', 'kustomize-controller', 'helm-controller'];
const syncing = (url: string, sync: object = {}, spec: object = {}) =>
  instanceOf(
    {
      components,
      sync: { name: 'root', kind: 'GitRepository', url, ref: 'refs/heads/main', path: 'one', ...sync },
      ...spec,
    },
    paused,
  );
const [instance, root, source] = [instanceOf(), kustomization('root'), gitRepository('root', '')];

async function untilSays(cluster: Cluster, reason: string, text = '', target: KubeObject = instance) {
  const live = await cluster.until(target, (one) => {
    const ready = conditionIn(one, 'Ready');
    return (
      ready?.reason === reason &&
      ready.observedGeneration === one.metadata.generation &&
      ready.message.includes(text)
    );
  });
  return conditionIn(live, 'Ready');
}

test('the root follows a commit that changes its repository and path at once, and keeps its patches', async ({
  cluster,
  git,
}) => {
  const moved = await git.another();
  const patch = '- {op: add, path: /spec/postBuild, value: {substitute: {region: north}}}';
  const kustomize = { patches: [{ target: { kind: 'Kustomization' }, patch }] };
  const [before, after] = [
    syncing(git.url, {}, { kustomize }),
    syncing(moved.url, { path: 'two' }, { kustomize }),
  ];
  const note = configMap('note', { region: `\${region}` });
  // Either half of the change alone would build one of these, and so prune the note.
  await git.push({ 'one/all.yaml': [before, note], 'two/all.yaml': configMap('mixed') });
  await moved.push({ 'two/all.yaml': [after, note, configMap('new')], 'one/all.yaml': configMap('mixed') });
  await cluster.apply(before);
  await cluster.untilReady(root);
  const uid = await uidOf(cluster, note);

  await git.push({ 'one/all.yaml': [after, note] });
  await cluster.until(configMap('new'), () => true);
  await cluster.untilReady(root);
  expect(await cluster.names('ConfigMap')).toEqual(['new', 'note']);
  expect(await cluster.get(note)).toMatchObject({ metadata: { uid }, data: { region: 'north' } });
  expect(await untilSays(cluster, 'Paused')).toMatchObject({ status: 'True' });
  // Created, suspended while its source changed, and resumed.
  expect((await cluster.get(root)).metadata.generation).toBe(3);
  expect(valueAt(await cluster.get(root), 'spec', 'suspend')).toBeUndefined();
});

test('the root stays suspended until its new source is fetched, also through a restart', async ({
  cluster,
  git,
  controller,
}) => {
  const moved = await git.another();
  await git.push({ 'one/all.yaml': configMap('note'), 'two/all.yaml': configMap('mixed') });
  await cluster.apply(syncing(git.url));
  await cluster.untilReady(root);

  // The new repository has no commit yet, so the source keeps the old one's artifact.
  await cluster.apply(syncing(moved.url, { path: 'two' }));
  await untilSays(cluster, 'EditNeeded', 'stays suspended until GitRepository');
  expect((await cluster.get(root)).spec).toMatchObject({ path: 'two', suspend: true });
  await controller.daemon.stop();
  await moved.push({ 'two/all.yaml': [configMap('note'), configMap('new')] });
  await controller.daemon.start();
  await cluster.requestReconcile(source);
  await cluster.until(configMap('new'), () => true);
  await untilSays(cluster, 'Paused');
  expect(await cluster.names('ConfigMap')).toEqual(['new', 'note']);
});

test("the root follows the values of a chart's FluxInstance", async ({ cluster, git }) => {
  const files = { 'templates/instance.yaml': syncing(git.url, { path: '{{ .Values.path }}' }) };
  const chart = { spec: { chart: 'flux-instance', sourceRef: { kind: 'GitRepository', name: 'root' } } };
  const release = (path: string) => helmRelease('flux-instance', { chart, values: { path } });
  await git.push({
    ...chartFiles({ name: 'flux-instance', version: '1.0.0', files }),
    'one/all.yaml': release('one'),
    'two/all.yaml': [release('two'), configMap('new')],
  });
  await cluster.applyAs('helm-controller', syncing(git.url));
  await cluster.untilReady(release('one'));
  await git.push({ 'one/all.yaml': release('two') });
  await cluster.until(configMap('new'), () => true);
  expect(valueAt(await cluster.get(root), 'spec', 'path')).toBe('two');
});

test("someone's edit of the root is never overwritten, and the status says what to edit", async ({
  cluster,
  git,
}) => {
  await git.push({
    'one/note.yaml': configMap('note'),
    'edited/note.yaml': configMap('note'),
    'two/note.yaml': configMap('note'),
  });
  await cluster.apply(syncing(git.url));
  await cluster.untilReady(root);
  await cluster.patch(root, { spec: { path: 'edited' } }, { fieldManager: 'kubectl-edit' });
  await cluster.apply(syncing(git.url, { interval: '7m' }));
  const ready = await untilSays(cluster, 'EditNeeded', 'someone else has set spec.path');
  expect(ready?.message).toMatch('edit kustomization root --field-manager=flux-operator');
  await cluster.untilEvent(instance, 'EditNeeded');
  expect(valueAt(await cluster.get(source), 'spec', 'interval')).toBe('1m');

  await cluster.patch(root, { spec: { path: 'one' } }, { fieldManager: 'flux-operator' });
  await cluster.apply(syncing(git.url, { interval: '7m', path: 'two' }));
  await cluster.until(root, ({ spec }) => valueAt(spec, 'path') === 'two');
  await cluster.untilReady(root);

  await cluster.apply(instanceOf({ components }, paused));
  await untilSays(cluster, 'EditNeeded', 'spec.sync no longer names Kustomization');
  await cluster.untilReady(root);
});

test('a root that the operator did not make is only compared, however it is spelled', async ({
  cluster,
  git,
}) => {
  await git.push({ 'one/note.yaml': configMap('note') });
  await cluster.apply(
    gitRepository('root', git.url, { interval: '60s', ref: { branch: 'main' } }),
    kustomization('root', { interval: '10m', path: './one/' }),
    syncing(git.url),
  );
  await untilSays(cluster, 'Paused');
  await cluster.apply(syncing(git.url, { pullSecret: 'login' }));
  await untilSays(cluster, 'EditNeeded', 'differs from this FluxInstance in spec.secretRef');
  expect((await cluster.get(source)).metadata.generation).toBe(1);
});

test("a team's FluxInstance gets no root, and one that isn't paused is left to the operator", async ({
  cluster,
  git,
}) => {
  const team = await cluster.addNamespace('team');
  const theirs = { ...syncing(git.url), metadata: { name: 'flux', namespace: team, ...paused } };
  await cluster.apply({ ...syncing(git.url), metadata: { name: 'flux' } }, theirs);
  await untilSays(cluster, 'EditNeeded', "of spec.sync doesn't exist", theirs);
  expect([await cluster.names('Kustomization', team), await cluster.names('Kustomization')]).toEqual([
    [],
    [],
  ]);
  expect((await cluster.get(instance)).status).toBeUndefined();
});

test("a team's FluxInstance can't reach the root of another namespace", async ({ cluster, git }) => {
  await git.push({ 'one/note.yaml': configMap('note'), 'two/note.yaml': configMap('other') });
  await cluster.apply(syncing(git.url));
  await cluster.untilReady(root);
  await cluster.delete(instance);

  const patch = `- {op: replace, path: /metadata/namespace, value: ${cluster.namespace}}`;
  const kustomize = { patches: [{ target: { name: 'root' }, patch }] };
  const metadata = { name: 'flux', namespace: await cluster.addNamespace('team'), ...paused };
  const theirs = { ...syncing(git.url, { path: 'two' }, { kustomize }), metadata };
  await cluster.apply(theirs);
  const answered = await cluster.until(theirs, (live) => conditionIn(live, 'Ready') !== undefined);
  expect(valueAt(await cluster.get(root), 'spec', 'path')).toBe('one');
  expect(conditionIn(answered, 'Ready')?.message).toMatch('another namespace or API group');
});

test('the status names flags that reach nothing, a bad patch, and events that no one takes', async ({
  cluster,
}) => {
  const patched = (patch: string, spec?: object) =>
    instanceOf(
      { components, kustomize: { patches: [{ target: { name: 'helm-controller' }, patch }] }, ...spec },
      paused,
    );
  const add = (arg: string) => `- {op: add, path: /spec/template/spec/containers/0/args/-, value: "${arg}"}`;
  await cluster.apply(patched(add('--feature-gates=UseHelm3Defaults=true')));
  await untilSays(cluster, 'EditNeeded', 'Run "fairlead install -- --feature-gates=UseHelm3Defaults=true"');
  await cluster.apply(patched('- {op: nothing}'));
  await untilSays(cluster, 'EditNeeded', 'spec.kustomize.patches');
  await cluster.apply(patched(add('--concurrent=4'), { components: undefined }));
  await untilSays(cluster, 'EditNeeded', "notification-controller, which doesn't lead to Fairlead");
  await cluster.apply(patched(add('--concurrent=4')));
  await untilSays(cluster, 'Paused');
});

test('two folders that name each other slow the root down', async ({ cluster, git }) => {
  await git.push({ 'one/flux.yaml': syncing(git.url, { path: 'two' }), 'two/flux.yaml': syncing(git.url) });
  await cluster.apply(syncing(git.url));
  await cluster.untilEvent(instance, /the root keeps changing back and forth/);
});

test('a dry run of install names a change of the root that the takeover would make, and makes none', async ({
  cluster,
  git,
  controller,
}) => {
  await git.push({ 'one/note.yaml': configMap('note'), 'two/note.yaml': configMap('other') });
  await cluster.apply(syncing(git.url));
  await cluster.untilReady(root);
  await controller.daemon.stop();
  await cluster.apply(syncing(git.url, { path: 'two' }));
  const { stdout } = await runIn(cluster, 'install', IMAGE, '--dry-run');
  expect(stdout).toMatch(`Kustomization/${cluster.namespace}/root would be changed`);
  expect(stdout).toMatch(`ConfigMap/${cluster.namespace}/note would be pruned`);
  expect(valueAt(await cluster.get(root), 'spec', 'path')).toBe('one');
});

import { configMap, expect, gitRepository, kustomization, ref } from '../../support/index.ts';
import { helmTest, publish, releaseOf, settings, web } from './support.ts';

const test = helmTest();

const adopt = { annotations: { 'fairlead.dev/adopt': 'true' } };

/** Installs 1.0.0 as the release `web`, and also publishes 2.0.0, which lacks the ConfigMap `moved`. */
async function installWithHelm({ cluster, charts, helm }) {
  const chart = web(
    '1.0.0',
    settings(),
    '{{ if .Values.broken }}{{ fail "no" }}{{ end }}',
    configMap('moved'),
  );
  await publish(cluster, charts, chart, web('2.0.0', settings()));
  await helm('install', 'web', await helm.file(chart));
}

test('a second HelmRelease of one release is refused and uninstalls nothing, unless it adopts it', async ({
  cluster,
  charts,
  helm,
}) => {
  const elsewhere = await cluster.addNamespace('elsewhere');
  await publish(cluster, charts, web('1.0.0', settings()));
  const of = (name: string, spec = {}) =>
    releaseOf(name, { releaseName: 'web', values: { data: { by: name } }, ...spec });
  const [first, second, third] = [of('first'), of('second'), of('third', { storageNamespace: elsewhere })];
  const object = ref('ConfigMap', 'web');
  await cluster.apply(first);
  await cluster.untilReady(first);
  const { uid } = (await cluster.get(object)).metadata;

  await cluster.apply(second, third);
  for (const late of [second, third])
    expect(await cluster.untilFailed(late, 'ReleaseConflict')).toMatch(
      `belongs to HelmRelease/${cluster.namespace}/first`,
    );
  await cluster.delete(second);
  await cluster.untilGone(second);
  expect(await helm.history('web')).toEqual(['1 deployed']);

  await helm('install', 'web', await helm.file(web('0.1.0')), '-n', elsewhere);
  await helm('uninstall', 'web', '--keep-history', '-n', elsewhere);
  await cluster.patch(third, { metadata: adopt });
  await cluster.untilFailed(third, 'ReleaseConflict', /web.v1 is a record of another release/);
  expect(await helm.history('web')).toEqual(['1 deployed']);
  const stranger = ref('Secret', 'sh.helm.release.v1.web.v1', elsewhere);
  await cluster.patch(stranger, { metadata: { labels: { version: '0' } } });
  await cluster.reconcile(third);
  await cluster.untilFailed(third, 'ReleaseConflict', /web.v1 is a record of another release/);
  expect(await helm.history('web')).toEqual(['1 deployed']);
  await cluster.delete(stranger);
  await cluster.requestReconcile(third);
  await cluster.untilReady(third);
  expect(await cluster.untilFailed(first, 'ReleaseConflict')).toMatch('/third');
  await cluster.delete(first);
  await cluster.untilGone(first);
  expect(await cluster.get(object)).toMatchObject({ metadata: { uid }, data: { by: 'third' } });
  expect(await helm.history('web', elsewhere)).toEqual(['1 superseded', '2 deployed']);
  expect(await cluster.names('Secret')).toEqual([]);
});

test('deleting a HelmRelease that never deployed leaves the release that it failed to take over', async ({
  cluster,
  charts,
  helm,
}) => {
  await installWithHelm({ cluster, charts, helm });
  const failing = releaseOf('failing', {
    releaseName: 'web',
    of: { version: '1.0.0' },
    values: { broken: true },
  });
  await cluster.apply(failing);
  await cluster.untilFailed(failing, 'UpgradeFailed');
  await cluster.delete(failing);
  await cluster.untilGone(failing);
  expect(await cluster.names('ConfigMap')).toEqual(['moved', 'web']);
});

test('an upgrade does not delete an object that a Kustomization now declares', async ({
  cluster,
  charts,
  git,
  helm,
}) => {
  await installWithHelm({ cluster, charts, helm });

  await git.push({ 'moved.yaml': configMap('moved') });
  await cluster.apply(gitRepository('successor', git.url), kustomization('successor'));
  await cluster.untilReady(kustomization('successor'));
  await cluster.apply(releaseOf('web'));
  await cluster.untilReady(releaseOf('web'), { revision: '2.0.0' });
  expect(await cluster.names('ConfigMap')).toEqual(['moved', 'web']);
});

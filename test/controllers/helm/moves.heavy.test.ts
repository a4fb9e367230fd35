import { chartFiles } from '../../../lab/charts.ts';
import { configMap, deployment, expect, helmRelease, ref, toYaml } from '../../support/index.ts';
import { app, claim, K, liveUidOf, source } from '../kustomize/support.ts';
import { helmTest, publish, releaseOf, settings, web } from './support.ts';

const test = helmTest();

const H = 'helm.toolkit.fluxcd.io';
const root = app('root');
const data = claim('data');
/** No volume is ever bound in the lab. */
const noWait = { install: { disableWait: true }, upgrade: { disableWait: true } };
const claimIf = (key: string) => `{{ if (.Values.${key}).enabled }}\n${toYaml(data)}{{ end }}`;
const valuesOf = (values: object) => configMap('values', { 'values.yaml': toYaml(values) });
const storing = (version: string, spec = {}) =>
  releaseOf('web', {
    ...noWait,
    of: { version },
    valuesFrom: [{ kind: 'ConfigMap', name: 'values' }],
    ...spec,
  });
const persistence = { persistence: { enabled: true } };

test('values that change in the same commit as their HelmRelease cause no intermediate upgrade', async ({
  cluster,
  charts,
  git,
  helm,
}) => {
  await publish(cluster, charts, web('1.0.0', claimIf('persistence')), web('2.0.0', claimIf('storage')));
  await git.push({ 'root/all.yaml': [valuesOf(persistence), storing('1.0.0')] });
  await cluster.apply(source(git.url), root);
  await cluster.untilReady(storing(''));
  const uid = await liveUidOf(cluster, data);

  const values = { storage: { enabled: true } };
  await git.push({ 'root/all.yaml': [valuesOf(values), storing('2.0.0')] });
  await cluster.untilReady(storing(''), { revision: '2.0.0' });
  await cluster.untilReady(root, {
    revision: await git.push({ 'root/all.yaml': [valuesOf({}), storing('2.0.0', { values })] }),
  });
  await cluster.untilReady(storing(''));
  expect([await helm.history('web'), await liveUidOf(cluster, data)]).toEqual([
    ['1 superseded', '2 deployed'],
    uid,
  ]);
});

test('a renamed HelmRelease keeps its release, also where its records move', async ({
  cluster,
  charts,
  git,
  helm,
}) => {
  const records = await cluster.addNamespace('records');
  await publish(cluster, charts, web('1.0.0', settings(), data));
  const named = (name: string, spec = {}) => releaseOf(name, { ...noWait, releaseName: 'web', ...spec });
  await git.push({ 'root/release.yaml': named('first') });
  await cluster.apply(source(git.url), root);
  await cluster.untilReady(named('first'));
  const uid = await liveUidOf(cluster, data);

  for (const [from, to, spec] of [
    ['first', 'second', {}],
    ['second', 'third', { storageNamespace: records }],
  ] as const) {
    await git.push({ 'root/release.yaml': named(to, spec) });
    await cluster.untilGone(named(from));
    await cluster.untilReady(named(to));
    expect((await cluster.get(data)).metadata.labels).toMatchObject({ [`${H}/name`]: to });
    expect((await cluster.events(named(to))).filter(({ type }) => type === 'Warning')).toEqual([]);
  }
  expect([await helm.history('web', records), await liveUidOf(cluster, data)]).toEqual([['1 deployed'], uid]);

  await git.push({ 'root/release.yaml': null, 'root/README.md': '' });
  await cluster.untilGone(data);
});

test.for([
  ['with adopt', { 'fairlead.dev/adopt': 'true' }],
  ['without adopt', {}],
] as const)(
  'objects keep their UIDs when manifests become a chart %s, and manifests again',
  async ([, annotations], { cluster, charts, git }) => {
    await publish(cluster, charts, web('1.0.0', data, configMap('page', { by: 'chart' })));
    const release = releaseOf('web', noWait, { annotations });
    const manifests = [data, configMap('page', { by: 'hand', draft: 'yes' })];
    const page = async (owner: string, gone: string) => {
      const isHandedOver = ({ metadata: { labels = {} } }) =>
        labels[`${owner}/name`] && !labels[`${gone}/name`];
      await cluster.until(data, isHandedOver);
      return (await cluster.until(configMap('page'), isHandedOver)).data;
    };
    await git.push({ 'root/web.yaml': manifests });
    await cluster.apply(source(git.url), root);
    await cluster.untilReady(root);
    const uids = () => Promise.all(manifests.map((object) => liveUidOf(cluster, object)));
    const before = await uids();

    await git.push({ 'root/web.yaml': release });
    expect(await page(H, K)).toEqual({ by: 'chart' });
    await git.push({ 'root/web.yaml': manifests });
    await cluster.untilGone(release);
    expect([await page(K, H), await uids()]).toEqual([{ by: 'hand', draft: 'yes' }, before]);
  },
);

test('remediation of a failed install leaves the PersistentVolumeClaim that it took over', async ({
  cluster,
  charts,
  git,
}) => {
  await publish(cluster, charts, web('1.0.0', data, deployment('web', 'app:broken')));
  const install = { timeout: '1s', remediation: { remediateLastFailure: true } };
  await git.push({ 'root/web.yaml': data });
  await cluster.apply(source(git.url), root);
  await cluster.untilReady(root);
  const uid = await liveUidOf(cluster, data);

  await git.push({ 'root/web.yaml': releaseOf('web', { install }) });
  await cluster.untilFailed(releaseOf('web'), 'InstallFailed', /uninstall remediation .* succeeded/);
  expect([await cluster.names('Deployment'), await liveUidOf(cluster, data)]).toEqual([[], uid]);
});

test('a reinstall under another name keeps the claims that the new release has, and deletes the rest', async ({
  cluster,
  charts,
}) => {
  await publish(
    cluster,
    charts,
    web('1.0.0', data, toYaml(claim('NAME')).replace('NAME', '{{ .Release.Name }}')),
  );
  await cluster.apply(releaseOf('web', noWait));
  await cluster.untilReady(releaseOf('web'));
  const uid = await liveUidOf(cluster, data);

  await cluster.apply(releaseOf('web', { ...noWait, releaseName: 'shop' }));
  await cluster.untilReady(releaseOf('web'));
  await cluster.untilGone(claim('web'));
  expect(await liveUidOf(cluster, data)).toBe(uid);
  expect(await cluster.names('PersistentVolumeClaim')).toEqual(['data', 'shop']);
});

test('an object keeps its UID when a chart hands it to a nested HelmRelease', async ({ cluster, git }) => {
  const of = (name: string) => {
    const sourceRef = { kind: 'GitRepository', name: 'fleet' };
    return helmRelease(name, { chart: { spec: { chart: name, sourceRef } } });
  };
  const chart = (name: string, version: string, ...objects: object[]) =>
    chartFiles({ name, version, files: { 'templates/all.yaml': objects } });
  const page = configMap('page');
  await git.push(chart('outer', '1.0.0', page, configMap('draft')));
  await cluster.apply(source(git.url), of('outer'));
  await cluster.untilReady(of('outer'));
  const uid = await liveUidOf(cluster, page);

  await git.push({ ...chart('outer', '2.0.0', of('inner')), ...chart('inner', '1.0.0', page) });
  await cluster.untilReady(of('outer'), { revision: '2.0.0' });
  await cluster.untilGone(ref('ConfigMap', 'draft'));
  expect((await cluster.get(page)).metadata).toMatchObject({ uid, labels: { [`${H}/name`]: 'inner' } });
});

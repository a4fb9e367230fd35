/** The proxy refuses only Fairlead's own read of an object, as RBAC does when the right comes a moment later. */

import type { SeenRequest } from '../../../lab/fault-proxy.ts';
import { configMap, expect, manifest, ref } from '../../support/index.ts';
import { helmTest, hook, publish, releaseOf, settings, web } from './support.ts';

const test = helmTest({ controller: false });

const forbidden = {
  status: 403,
  body: JSON.stringify({ reason: 'Forbidden', message: 'the team cannot get that' }),
};
const metadataReadOf =
  (name: string) =>
  ({ path, headers }: SeenRequest) =>
    path.endsWith(`/${name}`) && String(headers.accept).includes('PartialObjectMetadata');

test('Helm neither takes nor deletes an object whose owner could not be read', async ({
  cluster,
  charts,
  startProxiedController,
}) => {
  const { api } = await startProxiedController();
  const site = ref('ConfigMap', 'site');
  const asHook = manifest('v1', 'ConfigMap', 'site', { data: { of: 'hook' } }, hook('pre-install'));
  const unused = manifest('v1', 'ConfigMap', 'site', {}, hook('test'));
  await publish(
    cluster,
    charts,
    web('1.0.0', settings('site')),
    web('2.0.0', configMap('other')),
    { ...web('1.0.0', asHook), name: 'hooked' },
    { ...web('1.0.0', unused), name: 'untested' },
  );
  const spec = { of: { version: '1.0.0' }, values: { data: { of: 'both' } } };
  const [staying, leaving] = [releaseOf('staying', spec), releaseOf('leaving', spec)];
  for (const release of [staying, leaving]) {
    await cluster.apply(release);
    await cluster.untilReady(release);
  }
  const { uid } = (await cluster.get(site)).metadata;

  api.inject(forbidden, { when: metadataReadOf('site') });
  const taker = releaseOf('taker', { of: { version: '1.0.0' }, values: { data: { of: 'taker' } } });
  const hooked = releaseOf('hooked', { of: { chart: 'hooked' } });
  const untested = releaseOf('untested', { of: { chart: 'untested' } });
  await cluster.apply(taker, hooked, untested);
  await cluster.untilFailed(taker, 'InstallFailed', /the team cannot get that/);
  await cluster.untilFailed(hooked, 'InstallFailed', /the team cannot get that/);
  await cluster.untilReady(untested);
  await cluster.patch(untested, { spec: { test: { enable: true } } });
  await cluster.untilEvent(untested, /TestFailed: .*the team cannot get that/s);

  await cluster.patch(leaving, { spec: { chart: { spec: { version: '2.0.0' } } } });
  await cluster.untilReady(leaving, { revision: '2.0.0' });
  expect(await cluster.get(site)).toMatchObject({ metadata: { uid }, data: { of: 'both' } });
});

test('a takeover stays incomplete while its tests or objects cannot be read', async ({
  cluster,
  charts,
  helm,
  startProxiedController,
}) => {
  const { api } = await startProxiedController();
  const tests = ['check', 'probe'].map((name) => configMap(name, {}, hook('test')));
  const chart = web('1.0.0', settings(), ...tests);
  await publish(cluster, charts, chart);
  await helm('install', 'web', await helm.file(chart));
  await helm('test', 'web');

  api.inject(forbidden, { when: metadataReadOf('configmaps/probe') });
  api.inject(forbidden, { when: metadataReadOf('configmaps/web') });
  const takeover = releaseOf('web', { test: { enable: true } });
  await cluster.apply(takeover);
  await cluster.untilFailed(takeover, 'TestFailed', /the team cannot get that/);

  await cluster.patch(takeover, { spec: { test: { filters: [{ name: 'probe', exclude: true }] } } });
  await cluster.untilReady(takeover);
  expect(await helm.history('web')).toEqual(['1 deployed']);
  const owner = async () =>
    (await cluster.get(ref('ConfigMap', 'web'))).metadata.labels?.['helm.toolkit.fluxcd.io/name'];
  expect(await owner()).toBeUndefined();

  api.clearFaults();
  await cluster.reconcile(takeover);
  expect(await owner()).toBe('web');
});

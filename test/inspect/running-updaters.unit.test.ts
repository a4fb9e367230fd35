import { expect, test, vi } from 'vitest';
import type { KubeObject } from '../../src/base/objects.ts';
import type { KubeClient } from '../../src/clients/kube/client.ts';
import { findRunningUpdaters } from '../../src/inspect/cluster/image-updater/running.ts';
import { FakeCluster } from '../cli/install/fake-cluster.ts';
import { imageUpdaterInstallation, type UpdaterOptions } from '../support/image-updater.ts';

/** No account has rights beyond its namespace. */
async function search(objects: readonly KubeObject[]) {
  const cluster = new FakeCluster();
  cluster.put(...objects);
  const reviews = vi.spyOn(cluster, 'create');
  const options = { argocdNamespace: 'argocd', namespaces: [] };
  const { rivals } = await findRunningUpdaters(cluster as unknown as KubeClient, options);
  return { covered: [...new Set(rivals.map(({ namespace }) => namespace))], reviews: reviews.mock.calls };
}

const ofTeam = (options: UpdaterOptions, tag = 'v1.3.0') =>
  imageUpdaterInstallation(tag, { namespace: 'team', replicas: 1, ...options });
const long = 'x'.repeat(900_000);
const fromConfig = { configMapKeyRef: { name: 'argocd-image-updater-config', key: 'long' } };

test.each<[string, UpdaterOptions, string?]>([
  ['a long variable, used often', { env: [{ name: 'A', value: long }], args: ['$(A)'.repeat(1000)] }],
  [
    'the same from a ConfigMap',
    { config: { long }, env: [{ name: 'A', valueFrom: fromConfig }], args: ['$(A)'.repeat(1000)] },
  ],
  [
    'variables that never close',
    {
      env: [{ name: 'A', value: '$('.repeat(2000) }],
      args: [`--interval=${'$(A)'.repeat(100)}`],
    },
  ],
  ['a long tag', {}, `1${':1.1.1'.repeat(100_000)}/`],
])("a team's Deployment with %s is read promptly, and counts only for that team", async (_, options, tag) => {
  expect((await search(ofTeam(options, tag))).covered).toEqual(['team']);
});

test("a team's many Deployments cost no more requests than a few", async () => {
  const [first, config] = ofTeam({ args: ['--watch-namespaces=team,a,b'] });
  const copies = (count: number) =>
    Array.from({ length: count }, (_, at) => ({ ...first, metadata: { ...first.metadata, name: `u${at}` } }));
  expect(await search([config, ...copies(200)])).toEqual(await search([config, ...copies(4)]));
});

import { expect } from 'vitest';
import { configMap, secret } from '../../support/index.ts';
import { helmTest, publish, releaseOf, web } from './support.ts';

const test = helmTest();

test("an integer that Helm's record rounds causes an upgrade when it changes, and only then", async ({
  cluster,
  charts,
  helm,
}) => {
  await publish(cluster, charts, web('1.0.0', configMap('printed', { id: 'id {{ .Values.id }}' })));
  const release = releaseOf('web', {
    valuesFrom: [{ kind: 'ConfigMap', name: 'values', valuesKey: 'id', targetPath: 'id' }],
  });
  const deploy = async (id: string) => {
    await cluster.apply(configMap('values', { id }));
    await cluster.apply(release);
    await expect
      .poll(async () => (await cluster.find(configMap('printed')))?.data)
      .toEqual({ id: `id ${id}` });
    await cluster.untilReady(release);
    await cluster.reconcile(release);
  };
  await deploy('1234567890123456789');
  await deploy('1234567890123456788');
  expect(await helm.history('web')).toEqual(['1 superseded', '2 deployed']);
});

test('a release is not upgraded because its status has a digest that was computed differently', async ({
  cluster,
  charts,
  helm,
}) => {
  await publish(cluster, charts, web('1.0.0'));
  const release = releaseOf('web', { values: { day: '2023-02-29', large: 1e19 } });
  await cluster.apply(release);
  await cluster.untilReady(release);
  const paths = ['/status/lastAttemptedConfigDigest', '/status/history/0/configDigest'];
  const stale = paths.map((path) => ({ op: 'replace', path, value: `sha256:${'0'.repeat(64)}` }));
  await cluster.patch(release, stale, { subresource: 'status' });
  // So that the controller reads the record again, as it would after a restart.
  await cluster.patch(secret('sh.helm.release.v1.web.v1', {}), {
    metadata: { annotations: { read: 'again' } },
  });
  await cluster.reconcile(release);
  expect(await helm.history('web')).toEqual(['1 deployed']);
});

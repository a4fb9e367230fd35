import { expect } from 'vitest';
import { configMap } from '../../support/index.ts';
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
    await cluster.reconcile(release);
    await cluster.reconcile(release);
    expect((await cluster.get(configMap('printed'))).data).toEqual({ id: `id ${id}` });
  };
  await deploy('1234567890123456789');
  await deploy('1234567890123456788');
  expect(await helm.history('web')).toEqual(['1 superseded', '2 deployed']);
});

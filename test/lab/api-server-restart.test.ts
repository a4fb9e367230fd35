import { configMap, expect, labTest } from '../support/index.ts';

const test = labTest({
  controller: false,
  privateCluster: { controllerManager: false, crds: async () => [] },
});

test('a wait outlasts a compaction and a restart of the API server', async ({ cluster, privateCluster }) => {
  const map = configMap('map', { step: '1' });
  const [first] = await cluster.apply(map);
  const changed = cluster.until(map, ({ data }) => data?.step === '3');
  await cluster.apply(configMap('map', { step: '2' }));

  await privateCluster.compact();
  await privateCluster.apiServer.restart();

  const past = `resourceVersion=${first?.metadata.resourceVersion}&resourceVersionMatch=Exact`;
  await expect(cluster.kube.request('GET', `/api/v1/configmaps?${past}`)).rejects.toMatchObject({
    status: 410,
  });
  await cluster.apply(configMap('map', { step: '3' }));
  expect((await changed).metadata.uid).toBe(first?.metadata.uid);
});

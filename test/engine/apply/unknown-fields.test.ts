import { issueCertificate } from '../../../lab/keys.ts';
import { prepareObjects } from '../../../src/engine/apply/ssa/prepare.ts';
import { connect } from '../../clients/kube/connect.ts';
import { deployment, expect, labTest } from '../../support/index.ts';

const test = labTest({ controller: false });

test('a field is dropped as unknown only if the cluster says that it has none', async ({
  cluster,
  proxy,
}) => {
  const { address, kubeconfig, namespace } = cluster;
  const certificate = await issueCertificate(address.authority);
  const newer = await proxy(address.server, { ca: address.ca, certificate });
  const kube = await connect({ kubeconfig }, newer.url);
  const containers = [{ name: 'app', future: { on: false }, typo: 1 }];
  const web = deployment('web', 'app:1', { template: { spec: { containers } } }, { namespace });
  const prepared = async () => (await prepareObjects([web], {}, kube))[0];
  const sent = (container: object) => ({
    object: { spec: { template: { spec: { containers: [container] } } } },
  });

  await prepareObjects([deployment('plain', 'app:1', {}, { namespace })], {}, kube);
  expect(newer.requests.filter(({ path }) => path.includes('openapi'))).toEqual([]);

  const openApi = JSON.stringify(await cluster.kube.request('GET', '/openapi/v3/apis/apps/v1'));
  const body = openApi.replaceAll('"workingDir":{', '"future":{},"workingDir":{');
  newer.inject({ status: 200, body }, { when: /openapi/, times: 1 });
  expect(await prepared()).toMatchObject({
    ...sent({ future: { on: false } }),
    warnings: [expect.stringMatching(/^spec\.template\.spec\.containers\[0\]\.typo of Deployment/)],
  });

  newer.inject({ status: 403 }, { when: /openapi/ });
  expect(await prepared()).toMatchObject({ ...sent({ future: { on: false }, typo: 1 }), warnings: [] });
});

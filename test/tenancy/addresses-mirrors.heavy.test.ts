/** Each server is on loopback, and no address is open to tenants. */
import { afterAll } from 'vitest';
import { archiveOf, ChartServer, pushChart } from '../../lab/charts.ts';
import { releaseOf, web } from '../controllers/helm/support.ts';
import { team } from '../runtime/access/support.ts';
import {
  configMap,
  gitRepository,
  helmRepository,
  imageRepository,
  inNamespace,
  labTest,
  ociRepository,
} from '../support/index.ts';
import { REFUSAL } from './addresses-support.ts';

const charts = await ChartServer.start();
afterAll(() => charts.stop());

const test = labTest({
  args: ({ gitea }) => [
    '--multi-tenant',
    '--tenant-addresses=',
    `--mirror=https://git.test=${gitea.url}`,
    `--mirror=hub.test=${new URL(gitea.url).host}`,
    `--mirror=https://charts.test=${charts.url}`,
  ],
});

test("mirrors serve each kind of a team's sources, and the charts that they list by their own address", async ({
  cluster,
  git,
  registry,
}) => {
  const namespace = await team(cluster, 'a');
  const chart = web('1.0.0', configMap('{{ .Release.Name }}'));
  await git.push({ 'README.md': '' });
  await pushChart(registry, chart);
  await registry.pushArtifact('app', 'latest', {
    config: { mediaType: 'application/vnd.cncf.flux.config.v1+json', content: '{}' },
    layers: [
      {
        mediaType: 'application/vnd.cncf.flux.content.v1.tar+gzip',
        content: await archiveOf({ 'a.txt': 'a' }),
      },
    ],
  });
  await charts.publish({ ...chart, listed: { urls: [`${charts.url}/web-1.0.0.tgz`] } });
  charts.files.set('/stable/index.yaml', charts.files.get('/index.yaml'));
  const image = registry.image('app').replace(registry.host, 'hub.test');
  const from = (name: string) =>
    releaseOf(name, { serviceAccountName: 'deployer', of: { sourceRef: { kind: 'HelmRepository', name } } });
  const inTeam = (object) => inNamespace(object, namespace);
  const working = [
    gitRepository('git', `https://git.test${new URL(git.url).pathname}`),
    ociRepository('oci', image),
    imageRepository('image', image),
    from('index'),
    from('registry'),
  ].map(inTeam);
  const direct = inTeam(helmRepository('direct', charts.url));
  await cluster.apply(
    inTeam(helmRepository('index', 'https://charts.test/stable')),
    inTeam(helmRepository('registry', `oci://${image.replace(/\/app$/, '')}`, { type: 'oci' })),
    direct,
    ...working,
  );
  for (const one of working) await cluster.untilReady(one);
  await cluster.untilFailed(direct, undefined, REFUSAL);
});

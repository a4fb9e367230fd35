import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { pushChart } from '../../../lab/charts.ts';
import { startFlux } from '../../../lab/peers/flux.ts';
import { fluxVersion } from '../../../lab/peers/programs.ts';
import { IMAGE, podOf, runIn } from '../../cli/install/support.ts';
import {
  conditionIn,
  configMap,
  deployment,
  expect,
  gitRepository,
  helmRelease,
  kustomization,
  labTest,
  namespace,
  ociRepository,
  ref,
  toYaml,
} from '../../support/index.ts';

const test = labTest({ controller: false, privateCluster: {} });

const controllers = ['source-controller', 'kustomize-controller', 'helm-controller'] as const;
const args = {
  'source-controller': ['--artifact-digest-algo=sha512'],
  'kustomize-controller': ['--feature-gates', 'StrictPostBuildSubstitutions=false'],
  'helm-controller': [
    '--feature-gates=DisableChartDigestTracking=true,UseHelm3Defaults=true',
    '--feature-gates=DefaultToRetryOnFailure=true',
    '--snapshot-digest-algo=blake3',
  ],
};

function stoppedDeployment(name: (typeof controllers)[number]) {
  const image = `127.0.0.1:1/fluxcd/${name}:v${fluxVersion(name)}`;
  const containers = [{ name: 'manager', image, args: args[name] }];
  const template = { metadata: { labels: { app: name } }, spec: { containers } };
  return deployment(name, '', { replicas: 0, template }, { namespace: 'flux-system' });
}

test('a Flux with other gates and digests is taken over and back with no new revision', {
  timeout: 600_000,
}, async ({ cluster, git, registry, folder, startController }) => {
  await cluster.apply(namespace('flux-system'));
  const flux = await startFlux({ kubeconfig: cluster.kubeconfig, controllers, args });
  onTestFinished(flux.stop);

  const hook = configMap('{{ .Release.Name }}-hook', {}, { annotations: { 'helm.sh/hook': 'pre-install' } });
  const files = { 'templates/a.yaml': configMap('{{ .Release.Name }}'), 'templates/hook.yaml': hook };
  await pushChart(registry, { name: 'web', version: '1.0.0', files });
  const page = configMap('page', { size: 'x${size}y' }, { namespace: cluster.namespace });
  await git.push({ 'page.yaml': page });
  const sources = [
    gitRepository('fleet', git.url),
    ociRepository('web', registry.image('web'), {
      ref: { tag: '1.0.0' },
      insecure: true,
      layerSelector: { mediaType: 'application/vnd.cncf.helm.chart.content.v1.tar+gzip', operation: 'copy' },
    }),
  ];
  const chartRef = { kind: 'OCIRepository', name: 'web' };
  const patches = [{ target: { kind: 'ConfigMap' }, patch: '- {op: add, path: /data/b, value: patched}' }];
  const releases = [
    helmRelease('plain', { chartRef }),
    helmRelease('patched', {
      chartRef,
      values: { a: 1 },
      postRenderers: [{ kustomize: { patches } }],
      commonMetadata: { labels: { team: 'a' } },
      driftDetection: { mode: 'enabled' },
    }),
  ];
  const sourceRef = { kind: 'GitRepository', name: 'fleet' };
  const lax = kustomization('lax', { sourceRef, postBuild: { substitute: { other: 'x' } } });
  await cluster.apply(...sources, ...releases, lax);

  const reconcileAll = async (objects = [...sources, ...releases, lax]) => {
    for (const object of objects) {
      await cluster.reconcile(object);
      await cluster.until(object, (live) => conditionIn(live, 'Ready')?.status === 'True');
    }
    const versions = (await cluster.list('ConfigMap')).map(({ metadata }) => metadata.resourceVersion);
    return { records: await cluster.names('Secret'), versions };
  };
  const built = await reconcileAll();
  expect(built.records).toEqual(['sh.helm.release.v1.patched.v1', 'sh.helm.release.v1.plain.v1']);
  expect((await cluster.get(ref('HelmRelease', 'patched'))).status).toMatchObject({
    observedPostRenderersDigest: expect.stringMatching(/^blake3:/),
    history: [{ chartVersion: '1.0.0' }],
  });
  await flux.scale(0);
  await cluster.apply(...controllers.map(stoppedDeployment));

  await writeFile(join(folder, 'page.yaml'), toYaml(page));
  const diff = await runIn(cluster, 'diff', 'ks', 'lax', '-n', cluster.namespace, `--path=${folder}`);
  expect(diff).toMatchObject({ code: 0 });
  const preview = await runIn(cluster, 'install', IMAGE, '--dry-run', '--json');
  expect(JSON.parse(preview.stdout)).toMatchObject({ findings: [], takeover: { items: [] } });

  expect(await runIn(cluster, 'install', IMAGE)).toMatchObject({ code: 0 });
  const pod = await startController(
    await podOf(cluster, ref('Deployment', 'fairlead', 'fairlead-system'), folder),
  );
  expect(await reconcileAll()).toEqual(built);
  await pod.daemon.stop('SIGTERM');

  const withoutGates = await startController();
  expect(await reconcileAll([...sources, ...releases])).toEqual(built);
  await withoutGates.daemon.stop('SIGTERM');

  // Sources first, or Flux would keep trying the addresses of Fairlead's artifacts.
  await flux.daemons.get('source-controller')?.start();
  await reconcileAll(sources);
  for (const name of controllers.slice(1)) await flux.daemons.get(name)?.start();
  expect(await reconcileAll()).toEqual(built);
});

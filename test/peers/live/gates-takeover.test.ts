import { onTestFinished } from 'vitest';
import { pushChart } from '../../../lab/charts.ts';
import { startFlux } from '../../../lab/peers/flux.ts';
import { adoptFluxFlags } from '../../../src/api/flux-flags/adopt.ts';
import {
  configMap,
  expect,
  helmRelease,
  labTest,
  namespace,
  ociRepository,
  ref,
} from '../../support/index.ts';

const test = labTest({ controller: false, privateCluster: {} });

test.for(['sha512', 'blake3'])(
  'releases that Flux made with other gates and %s digests get no new revision',
  { timeout: 300_000 },
  async (algorithm, { cluster, registry, startController }) => {
    const args = {
      'source-controller': [`--artifact-digest-algo=${algorithm}`],
      'helm-controller': [
        '--feature-gates=DisableChartDigestTracking=true,UseHelm3Defaults=true',
        '--feature-gates=DefaultToRetryOnFailure=true',
        `--snapshot-digest-algo=${algorithm}`,
      ],
    };
    const controllers = ['source-controller', 'helm-controller'] as const;
    await cluster.apply(namespace('flux-system'));
    const flux = await startFlux({ kubeconfig: cluster.kubeconfig, controllers, args });
    onTestFinished(flux.stop);

    const hook = configMap(
      '{{ .Release.Name }}-hook',
      {},
      { annotations: { 'helm.sh/hook': 'pre-install' } },
    );
    const files = { 'templates/a.yaml': configMap('{{ .Release.Name }}'), 'templates/hook.yaml': hook };
    await pushChart(registry, { name: 'web', version: '1.0.0', files });
    const chartRef = { kind: 'OCIRepository', name: 'web' };
    const patches = [{ target: { kind: 'ConfigMap' }, patch: '- {op: add, path: /data/b, value: patched}' }];
    const values = { data: { a: '1' } };
    const releases = [
      helmRelease('plain', { chartRef }),
      helmRelease('patched', {
        chartRef,
        values,
        postRenderers: [{ kustomize: { patches } }],
        commonMetadata: { labels: { team: 'a' } },
        driftDetection: { mode: 'enabled' },
      }),
    ];
    const source = ociRepository('web', registry.image('web'), {
      ref: { tag: '1.0.0' },
      insecure: true,
      layerSelector: { mediaType: 'application/vnd.cncf.helm.chart.content.v1.tar+gzip', operation: 'copy' },
    });
    await cluster.apply(source, ...releases);
    const isReady = ({ status }: { status?: Record<string, unknown> }) =>
      status?.observedGeneration === 1 && status.history;
    for (const release of releases) await cluster.until(release, isReady);
    expect((await cluster.get(ref('HelmRelease', 'patched'))).status).toMatchObject({
      observedPostRenderersDigest: expect.stringMatching(`^${algorithm}:`),
      history: [{ chartVersion: '1.0.0', status: 'deployed' }],
    });
    await flux.scale(0);

    const reconcileAll = async () => {
      await cluster.reconcile(source);
      for (const release of releases) {
        await cluster.reconcile(release);
        await cluster.untilReady(release);
      }
      return cluster.names('Secret');
    };
    const unchanged = ['sh.helm.release.v1.patched.v1', 'sh.helm.release.v1.plain.v1'];
    const adopted = adoptFluxFlags(
      controllers.map((controller) => ({ controller, namespace: 'flux-system', args: args[controller] })),
    );
    expect(adopted.notAdopted).toEqual([]);
    const fairlead = await startController({ args: adopted.args });
    expect(await reconcileAll()).toEqual(unchanged);
    await fairlead.stop();

    const withoutGates = await startController();
    expect(await reconcileAll()).toEqual(unchanged);
    await withoutGates.stop();

    await flux.scale(1);
    expect(await reconcileAll()).toEqual(unchanged);
    // The next case has the same cluster.
    await cluster.delete(...releases);
    for (const release of releases) await cluster.untilGone(release);
  },
);

import { fairleadCrds } from '../../../lab/controller.ts';
import { startFlux } from '../../../lab/peers/flux.ts';
import {
  expect,
  gitRepository,
  inNamespace,
  kustomization,
  labTest,
  manifest,
  secret,
} from '../../support/index.ts';
import { type MetricsPage, scrape } from '../../support/metrics.ts';

const test = labTest({ controller: false, privateCluster: { crds: fairleadCrds } });

/** Flux's metrics that Fairlead lacks. The table in docs/operations.md gives the reasons. */
const ABSENT = [
  /^go_/,
  /^process_(network_|virtual_memory_max_)/,
  /^certwatcher_/,
  /^controller_runtime_(conversion_)?webhook_panics_total$/,
  /^controller_runtime_(reconcile_panics|reconcile_timeouts|terminal_reconcile_errors)_total$/,
  /^gotk_(token_)?cache/,
  /^gotk_(event|receiver)_http_/,
];

/** What a query depends on: the type, the names of the labels, and the bounds of the buckets. */
function shapeOf({ types, samples }: MetricsPage, metric: string) {
  const own = samples.filter(({ name }) => name === metric || name === `${metric}_bucket`);
  const bounds = own.flatMap(({ labels }) => (labels.le ? Number(labels.le).toPrecision(9) : []));
  const labels = own.flatMap((sample) => Object.keys(sample.labels));
  return { type: types.get(metric), labels: new Set(labels), bounds: new Set(bounds) };
}

const valuesOf = ({ samples }: MetricsPage, metric: string, label: string) =>
  new Set(samples.filter(({ name }) => name === metric).map(({ labels }) => labels[label]));

test("a query that is written for Flux's metrics finds the same series", async ({
  cluster,
  git,
  startController,
}) => {
  await git.push({ 'app.yaml': manifest('v1', 'ConfigMap', 'app') });
  const receiver = manifest('notification.toolkit.fluxcd.io/v1', 'Receiver', 'app', {
    spec: {
      type: 'generic',
      secretRef: { name: 'token' },
      resources: [{ kind: 'GitRepository', name: 'app' }],
    },
  });
  const objects = [gitRepository('app', git.url), kustomization('app'), receiver];
  await cluster.apply(secret('token', { token: 'text' }));
  const scrapeAfterWork = async (receiverUrl: string, ...metricsUrls: string[]) => {
    for (const object of objects) {
      await cluster.apply(object);
      const token = await cluster.requestReconcile(object);
      // Not `untilReady`, whose rules for a status Flux breaks between two patches.
      const status = async () => (await cluster.kube.get(inNamespace(object, cluster.namespace))).status;
      await expect.poll(status).toMatchObject({ lastHandledReconcileAt: token, observedGeneration: 1 });
    }
    await fetch(`${receiverUrl}${(await cluster.get(receiver)).status?.webhookPath}`, { method: 'POST' });
    return scrape(...metricsUrls);
  };

  const peer = await startFlux({ kubeconfig: cluster.address.kubeconfig });
  const flux = await scrapeAfterWork(peer.urls.receiver, ...peer.urls.metrics.values()).finally(peer.stop);
  const { urls } = await startController();
  const fairlead = await scrapeAfterWork(urls.receiver, urls.metrics);

  const names = [...flux.types.keys()];
  expect.soft(ABSENT.filter((pattern) => !names.some((name) => pattern.test(name)))).toEqual([]);
  const shared = names.filter((name) => !ABSENT.some((pattern) => pattern.test(name)));
  expect(shared).toEqual(expect.arrayContaining(['rest_client_requests_total', 'workqueue_adds_total']));
  expect(names.filter((name) => fairlead.types.has(name))).toEqual(shared);
  for (const name of shared) expect.soft(shapeOf(fairlead, name), name).toEqual(shapeOf(flux, name));

  const runs = 'controller_runtime_reconcile_total';
  expect.soft(valuesOf(fairlead, runs, 'result')).toEqual(valuesOf(flux, runs, 'result'));
  const ours = valuesOf(fairlead, runs, 'controller');
  expect.soft([...valuesOf(flux, runs, 'controller')].filter((name) => !ours.has(name))).toEqual([]);
  const requests = { host: new URL(cluster.address.server).host, method: 'PATCH', code: '200' };
  for (const page of [flux, fairlead]) {
    expect.soft(page.sum('rest_client_requests_total', requests)).toBeGreaterThan(0);
    expect.soft(page.sum(runs, { controller: 'kustomization', result: 'requeue_after' })).toBeGreaterThan(0);
  }
});

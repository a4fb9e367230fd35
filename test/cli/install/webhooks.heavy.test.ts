import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { kubeconfigOf } from '../../../lab/kube-client.ts';
import { listAt } from '../../../src/base/json.ts';
import { partOfFlux } from '../../controllers/kustomize/support.ts';
import { expect, labTest, manifest, namespace, ref } from '../../support/index.ts';
import { fluxLease } from '../run/support.ts';
import { IMAGE, runIn } from './support.ts';

const test = labTest({ controller: false, privateCluster: {} });

const DISCOVERY = 'discovery.k8s.io/v1';
const SERVICE_NAME = 'kubernetes.io/service-name';

function slice(name: string, meta: object, content: object = {}) {
  return manifest(DISCOVERY, 'EndpointSlice', name, { addressType: 'IPv4', ...content }, meta);
}

test("Flux's webhook Services stay as they are, and lead to Fairlead's Pods unless Flux runs", async ({
  cluster,
  folder,
  startController,
}) => {
  const inFlux = { namespace: 'flux-system' };
  const service = (name: string, type: string, port: object, app = 'notification-controller') => {
    const spec = { type, selector: { app }, ports: [{ port: 80, ...port }] };
    return manifest('v1', 'Service', name, { spec }, { ...inFlux, ...partOfFlux });
  };
  await cluster.apply(
    namespace('flux-system'),
    service('webhook-receiver', 'ClusterIP', { name: 'http', targetPort: 'http-webhook' }),
    service('exposed', 'NodePort', { targetPort: 9292 }),
    service('unrelated', 'ClusterIP', { targetPort: 9292 }, 'other'),
  );
  const before = await cluster.list('Service', 'flux-system');
  expect(await runIn(cluster, 'install', IMAGE)).toMatchObject({ code: 0 });
  const slices = () => cluster.kube.list({ apiVersion: DISCOVERY, kind: 'EndpointSlice', ...inFlux });
  expect(await slices()).toMatchObject([
    { metadata: { labels: { [SERVICE_NAME]: 'exposed' } }, ports: [{ name: '', port: 9292 }] },
    { metadata: { labels: { [SERVICE_NAME]: 'webhook-receiver' } }, ports: [{ name: 'http', port: 9292 }] },
  ]);

  // The lab runs no controller for slices. These addresses are only data: nothing connects to them.
  const { metadata } = await cluster.get(ref('Service', 'fairlead-webhooks', 'fairlead-system'));
  const labels = { ...metadata.labels, [SERVICE_NAME]: metadata.name };
  const pod = (address: string) => ({ addresses: [address], conditions: { ready: true } });
  const podsIn = (namespace: string, address: string) =>
    slice('pods', { namespace, labels }, { endpoints: [{ ...pod(address), targetRef: { name: 'pod' } }] });
  const untilLeadTo = (...endpoints: object[]) =>
    expect
      .poll(async () => (await slices()).map((one) => listAt(one, 'endpoints')))
      .toEqual([endpoints, endpoints]);
  await cluster.apply(podsIn('fairlead-system', '192.0.2.1'), podsIn(cluster.namespace, '192.0.2.66'));
  const kubeconfig = join(folder, 'kubeconfig');
  await writeFile(kubeconfig, kubeconfigOf(cluster.address, { namespace: 'fairlead-system' }));
  const controller = await startController({ kubeconfig, args: ['--enable-leader-election'] });
  await untilLeadTo(pod('192.0.2.1'));
  await cluster.apply(podsIn('fairlead-system', '192.0.2.2'));
  await untilLeadTo(pod('192.0.2.2'));

  await cluster.apply(fluxLease('notification-controller-leader-election', {}, 'flux-system'));
  await untilLeadTo();

  await controller.stop();
  expect(await runIn(cluster, 'uninstall')).toMatchObject({ code: 0 });
  expect([await slices(), await cluster.list('Service', 'flux-system')]).toEqual([[], before]);
});

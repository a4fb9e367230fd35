import { eraseFromEtcd } from '../../lab/etcd.ts';
import { KubeClient } from '../../lab/kube-client.ts';
import { POD_OUTCOME } from '../../lab/pods.ts';
import {
  conditionIn,
  configMap,
  deployment,
  expect,
  job,
  labTest,
  manifest,
  ref,
  roleBinding,
  runCommand,
} from '../support/index.ts';

const test = labTest({ controller: false });

test('Pods become ready, complete, fail or wait, as their image or annotation says', async ({ cluster }) => {
  const [good, bad, slow] = [
    deployment('good'),
    deployment('bad', 'app:broken'),
    deployment('slow', 'app:pending'),
  ];
  const [done, failed] = [job('done'), job('failed', 'broken:1')];
  await cluster.apply(good, bad, slow, done, failed);

  await cluster.until(good, ({ status }) => status?.availableReplicas === 1);
  await cluster.until(done, (live) => conditionIn(live, 'Complete'));
  await cluster.until(failed, (live) => conditionIn(live, 'Failed'));
  const podOf = async (app: string) =>
    (await cluster.list('Pod')).find((pod) => pod.metadata.labels?.app === app);
  await expect.poll(async () => JSON.stringify(await podOf('bad'))).toMatch('CrashLoopBackOff');
  await expect.poll(async () => (await podOf('slow'))?.status?.phase).toBe('Pending');

  const held = ref('Pod', (await podOf('slow'))?.metadata.name ?? '');
  await cluster.patch(held, { metadata: { annotations: { [POD_OUTCOME]: 'ready' } } });
  await cluster.until(slow, ({ status }) => status?.availableReplicas === 1);
});

test('a deleted Pod goes, also one that names a node', async ({ cluster }) => {
  const pod = manifest('v1', 'Pod', 'placed', {
    spec: { nodeName: 'node', containers: [{ name: 'app', image: 'app' }] },
  });
  await cluster.until(ref('ServiceAccount', 'default'));
  await cluster.apply(pod);
  await cluster.until(pod, ({ status }) => status?.phase === 'Running');

  await cluster.delete(pod);
  await cluster.untilGone(pod);
});

test('a service account may do only what it is bound to', async ({ cluster }) => {
  const other = await cluster.addNamespace('other');
  await cluster.apply(configMap('mine'), roleBinding({ name: 'reader' }, 'view'));
  const reader = new KubeClient({ ...cluster.address, token: await cluster.tokenFor('reader') });

  const flags = ['--kubeconfig', await cluster.kubeconfigFor('reader')];
  await expect
    .poll(() =>
      runCommand('kubectl', [...flags, 'get', '--raw', `/api/v1/namespaces/${cluster.namespace}/configmaps`]),
    )
    .toMatch('mine');
  await expect(reader.list({ kind: 'ConfigMap', namespace: other })).rejects.toMatchObject({ status: 403 });
});

test('clean-up takes the namespaces of one name, finalizers and all, and spares its neighbours', async ({
  cluster,
}) => {
  const [one, nested, neighbour] = await Promise.all(
    ['1', '1-team', '10'].map((suffix) => cluster.addNamespace(suffix)),
  );
  const held = (namespace?: string) => configMap('held', {}, { namespace, finalizers: ['example.com/hold'] });
  await cluster.apply(held(one), held(nested), held(neighbour));

  await eraseFromEtcd(cluster.address.etcd, cluster.name('1'));

  await cluster.untilGone(held(one));
  await cluster.untilGone(ref('Namespace', cluster.name('1-team')));
  expect(await cluster.names('ConfigMap', neighbour)).toEqual(['held']);
});

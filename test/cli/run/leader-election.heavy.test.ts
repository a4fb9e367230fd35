import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Controller } from '../../../lab/controller.ts';
import type { SeenRequest } from '../../../lab/fault-proxy.ts';
import { kubeconfigOf } from '../../../lab/kube-client.ts';
import { receiver } from '../../controllers/notification/support.ts';
import {
  configMap,
  deployment,
  expect,
  gitRepository,
  imageOf,
  imagePolicy,
  imageRepository,
  imageUpdateAutomation,
  kustomization,
  labTest,
  secret,
} from '../../support/index.ts';

const test = labTest({ controller: false });

const election = [
  '--enable-leader-election',
  '--leader-election-lease-duration=7s',
  '--leader-election-renew-deadline=6s',
  '--leader-election-retry-period=500ms',
];

async function metricsOf({ urls }: Controller): Promise<string> {
  return (await fetch(`${urls.metrics}/metrics`)).text();
}

test('a standby forwards requests, then takes over from a leader killed in mid-push with no commit lost or doubled', async ({
  cluster,
  git,
  registry,
  folder,
  proxy,
  startController,
}) => {
  const kubeconfig = join(folder, 'kubeconfig');
  await writeFile(kubeconfig, kubeconfigOf(cluster.address, { namespace: cluster.namespace }));
  const leader = await startController({ kubeconfig, args: election });
  const standby = await startController({ kubeconfig, args: election });
  expect(await metricsOf(leader)).toMatch(/^leader_election_master_status\{.*\} 1$/m);
  expect(await metricsOf(standby)).toMatch(/^leader_election_master_status\{.*\} 0$/m);

  const [image, gate] = [registry.image('shop'), await proxy(git.url)];
  await registry.push('shop', '1.0.0');
  const first = await git.push({
    'app.yaml': deployment('shop', 'app'),
    'kustomization.yaml': `resources: [app.yaml]\nimages:\n  - name: app\n    newName: ${image}\n    newTag: 1.0.0 # {"$imagepolicy": "${cluster.namespace}:shop:tag"}\n`,
  });
  const source = gitRepository('shop', gate.through(git.url), { secretRef: { name: 'git' } });
  const [app, automation] = [kustomization('shop'), imageUpdateAutomation('shop')];
  const hook = receiver('hook', 'generic', [{ kind: 'ImageRepository', name: 'shop' }]);
  await cluster.apply(secret('git', git.credentials), secret('token', { token: 'a-token-for-tests' }));
  await cluster.apply(source, imageRepository('shop', image), imagePolicy('shop'), app, automation, hook);
  await cluster.untilReady(app, { revision: first });
  await cluster.untilReady(automation);

  const artifact = (await cluster.get(source)).status?.artifact as { path: string; size: number };
  const archive = await fetch(`${standby.urls.storage}/${artifact.path}`);
  expect((await archive.arrayBuffer()).byteLength).toBe(artifact.size);

  // The push lands, and its sender dies before it can learn that.
  const isPush = ({ method, path }: SeenRequest) => method === 'POST' && path.endsWith('git-receive-pack');
  gate.inject('lose-reply', { when: isPush, times: 1 });
  gate.inject({ before: () => leader.daemon.stop() }, { when: () => gate.requests.some(isPush), times: 1 });
  const webhook = standby.urls.receiver + (await cluster.untilReady(hook)).status?.webhookPath;
  await registry.push('shop', '1.1.0', { notify: false });
  await fetch(webhook, { method: 'POST' });
  await expect.poll(() => leader.daemon.pid).toBeUndefined();

  await cluster.until(deployment('shop'), (live) => imageOf(live) === `${image}:1.1.0`);
  await registry.push('shop', '1.2.0', { notify: false });
  await expect.poll(async () => (await fetch(webhook, { method: 'POST' })).status).toBe(200);
  await cluster.until(deployment('shop'), (live) => imageOf(live) === `${image}:1.2.0`);
  await cluster.reconcile(automation);
  expect(await git.log(`${first}..main`)).toHaveLength(2);

  const labels = `kind="Kustomization",name="shop",namespace="${cluster.namespace}"`;
  await cluster.untilReady(app, { revision: await git.head() });
  await expect
    .poll(() => metricsOf(standby))
    .toContain(`gotk_reconcile_condition{${labels},type="Ready",status="True"} 1`);
  expect(await metricsOf(standby)).toContain(`gotk_reconcile_duration_seconds_count{${labels}}`);
  await cluster.delete(app);
  await expect.poll(() => metricsOf(standby)).not.toContain(labels);
});

test('a leader that was frozen past its deadline sends nothing when it thaws', async ({
  cluster,
  git,
  folder,
  proxy,
  startController,
}) => {
  const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
  const kubeconfig = await cluster.kubeconfigThrough(api);
  // It stands still between deciding on a write and sending it, where no timer can step in.
  const freezer = join(folder, 'freezer.cjs');
  await writeFile(
    freezer,
    `require('node:diagnostics_channel').subscribe('undici:client:sendHeaders', ({ request }) => {
      if (request.method !== 'PATCH' || !request.path.includes('/configmaps/cart')) return;
      console.error('Frozen');
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 6100);
    });`,
  );
  const { daemon } = await startController({ kubeconfig, args: election, nodeArgs: ['--require', freezer] });
  await git.push({ 'cart.yaml': configMap('cart') });
  await cluster.apply(gitRepository('shop', git.url), kustomization('shop'));

  await expect.poll(() => daemon.pid).toBeUndefined();
  expect(daemon.log()).toMatch(/Frozen\n.*Lost the Lease/s);
  expect(api.requests.filter(({ path }) => path.includes('/configmaps/cart'))).toEqual([]);
});

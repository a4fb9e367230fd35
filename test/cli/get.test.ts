import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fairleadBin } from '../../lab/controller.ts';
import { expect, kustomization, labTest } from '../support/index.ts';
import { tenantRights, tenantThrough } from '../ui/support.ts';
import { users, watching } from './support.ts';

const test = labTest({ controller: false });

const withConditions = (...conditions: [type: string, status: string][]) => ({
  status: {
    conditions: conditions.map(([type, status]) => ({
      ...{ type, status, reason: 'Test', message: '' },
      lastTransitionTime: '2020-01-01T00:00:00Z',
    })),
  },
});

test('what could not be listed is never reported as absent', async ({ cluster }) => {
  const { admin, tenant } = await users(cluster);
  const other = await cluster.addNamespace('other');
  const theirs = kustomization('theirs', {}, { namespace: other });
  await cluster.apply(theirs);
  await cluster.patch(theirs, withConditions(['HealthyEnough', 'True']), { subresource: 'status' });
  const [named, all, uninstalled, selected, tree] = await Promise.all([
    tenant('get ks theirs -A'),
    tenant('get all -n NS-other --status-selector ready=false'),
    admin('get app'),
    admin('get ks -n NS-other --status-selector healthyenough=true'),
    admin('tree ks theirs -n NS-other'),
  ]);
  const failure = (text: string) => ({ code: 1, stdout: '', stderr: expect.stringContaining(text) });
  expect(named).toEqual(failure('found no "theirs", but you may not list Kustomization across the cluster'));
  expect(all).toEqual(failure('in NS-other'));
  expect(uninstalled).toEqual(failure("the cluster doesn't serve Application"));
  expect(selected.stdout).toContain('theirs');
  expect(tree.stdout).toContain('(has recorded no inventory)');
});

test('tree reads a long inventory without a warning from Node', async ({ cluster }) => {
  const { admin } = await users(cluster);
  const shop = kustomization('shop');
  const entries = Array.from({ length: 40 }, (_, index) => ({
    id: `${cluster.namespace}_app-${index}_apps_Deployment`,
    v: 'v1',
  }));
  await cluster.apply(shop);
  await cluster.patch(shop, { status: { inventory: { entries } } }, { subresource: 'status' });
  expect(await admin('tree ks shop')).toEqual({
    code: 0,
    stdout: expect.stringContaining('app-39'),
    stderr: '',
  });
});

test('get --watch reports every change and outage until its reader closes or its rights end', async ({
  cluster,
  proxy,
  folder,
}) => {
  const [cart, shop] = [kustomization('cart'), kustomization('shop')];
  await cluster.apply(...tenantRights(cluster, ['list', 'watch']), cart, shop);
  for (const app of [cart, shop])
    await cluster.patch(app, withConditions(['Ready', 'False']), { subresource: 'status' });
  const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
  const kubeconfig = await tenantThrough(api.url, cluster, folder);
  const failing = watching(kubeconfig, 'ks', '--status-selector', 'ready=false');
  const piped = watching(cluster.kubeconfig, 'all', '-n', cluster.namespace);
  await expect.poll(() => [failing.lines().length, piped.lines().length]).toEqual([2, 2]);

  piped.child.stdout.destroy();
  await cluster.patch(cart, withConditions(['Ready', 'True']), { subresource: 'status' });
  await cluster.delete(shop);
  await expect
    .poll(() => failing.lines().slice(2))
    .toMatchObject([
      { name: 'cart', ready: 'True' },
      { name: 'shop', deleted: true },
    ]);
  expect([await piped.closed, piped.output.stderr]).toEqual([[0, null], '']);

  api.inject({ status: 500 });
  api.dropConnections();
  await expect.poll(() => failing.output.stderr).toMatch(/^note: changes may be late.*500/);
  await cluster.delete(...tenantRights(cluster, []));
  api.clearFaults();
  expect(await failing.closed).toEqual([1, null]);
  expect(failing.output.stderr).toMatch(/error: .*cannot (?:list|watch)/);
});

test('get --watch prints each change until it is interrupted', async ({ cluster }) => {
  const app = kustomization('shop');
  await cluster.apply(app);
  const args = [
    fairleadBin,
    '-n',
    cluster.namespace,
    '--kubeconfig',
    cluster.kubeconfig,
    'get',
    'ks',
    '--watch',
    '--json',
  ];
  const watcher = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = once(watcher, 'close');
  let printed = '';
  watcher.stdout.on('data', (chunk) => {
    printed += chunk;
  });
  try {
    await once(watcher.stdout, 'data');
    await cluster.patch(app, { spec: { suspend: true } });
    await expect.poll(() => printed).toContain('"state":"suspended"');
  } finally {
    watcher.kill('SIGINT');
  }
  expect(await closed).toEqual([0, null]);
});

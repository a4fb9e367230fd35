/** One team's troubles and forgeries hold up no other team. */
import { kubeconfigOf } from '../../lab/kube-client.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import { helmTest, publish, releaseOf, web } from '../controllers/helm/support.ts';
import { app, claim, creating, inventoryNames, liveUidOf, source } from '../controllers/kustomize/support.ts';
import { grant, team } from '../runtime/access/support.ts';
import {
  type Cluster,
  conditionIn,
  configMap,
  expect,
  gitRepository,
  manifest,
  ref,
  roleBinding,
  secret,
} from '../support/index.ts';

const test = helmTest({
  args: ({ prefix }) => [
    '--multi-tenant',
    `--admin-namespaces=/${prefix}-\\d+/`,
    '--tenant-addresses=127.0.0.1/32',
    '--log-level=debug',
  ],
});

const RBAC = 'rbac.authorization.k8s.io';
const adopting = { 'fairlead.dev/adopt': 'true' };

/** A team's Kustomization of the folder with its name, in the platform's repository. */
function teamApp(cluster: Cluster, namespace: string, name: string, spec = {}, annotations = {}): KubeObject {
  const sourceRef = { kind: 'GitRepository', name: 'fleet', namespace: cluster.namespace };
  return app(name, { sourceRef, serviceAccountName: 'deployer', ...spec }, { namespace, annotations });
}

function sharing(cluster: Cluster, ...more: object[]): KubeObject {
  return grant(cluster.name('*'), [{ kind: 'GitRepository', name: 'fleet' }, ...more]);
}

const editor = (account: string, namespace: string) =>
  roleBinding({ name: 'deployer', namespace: account }, 'edit', { name: account, namespace });

test("a team's dead clusters, broken build, stuck source and forged statuses delay nothing of another team", async ({
  cluster,
  git,
  charts,
  proxy,
  controller,
}) => {
  const [a, b] = [await team(cluster, 'a'), await team(cluster, 'b')];
  const inB = { namespace: b };
  const [failing, hanging] = [await proxy(cluster.address.server), await proxy(cluster.address.server)];
  failing.inject({ status: 503 });
  hanging.inject('hang');
  const objects = [configMap('cart', {}, inB), configMap('promo', {}, inB), claim('data', {}, inB)];
  await git.push({ 'shop/all.yaml': objects, 'a/own.yaml': configMap('own'), 'broken/all.yaml': 'kind: [' });
  await publish(cluster, charts, web('1.0.0', configMap('old')), web('2.0.0', configMap('new')));
  const shop = teamApp(cluster, b, 'shop');
  const release = (version: string) => {
    const sourceRef = { kind: 'HelmRepository', name: 'charts', namespace: cluster.namespace };
    return releaseOf('web', { serviceAccountName: 'deployer', of: { sourceRef, version } }, inB);
  };
  const ofA = (name: string, spec: object) => teamApp(cluster, a, name, { path: 'a', ...spec }, adopting);
  const through = (name: string) => ({ kubeConfig: { secretRef: { name } } });
  const forger = ofA('forger', { suspend: true });
  const twin = gitRepository('twin', git.url, { secretRef: { name: 'absent' } }, { namespace: a });
  const troubled = [
    ofA('failing', through('failing')),
    ofA('broken', { path: 'broken' }),
    ofA('stuck', { sourceRef: { kind: 'GitRepository', name: 'twin' } }),
  ];
  await cluster.apply(
    source(git.url),
    sharing(cluster, { kind: 'HelmRepository', name: 'charts' }),
    ...Object.entries({ failing, hanging }).map(([name, { url }]) =>
      secret(
        name,
        { value: kubeconfigOf({ ...cluster.address, server: url, token: 'a' }) },
        { namespace: a },
      ),
    ),
    shop,
    release('1.0.0'),
    twin,
    forger,
    ...troubled,
  );
  for (const one of [shop, release('1.0.0')]) await cluster.untilReady(one);
  for (const one of troubled) await cluster.untilFailed(one);
  await cluster.apply(...Array.from({ length: 20 }, (_, index) => ofA(`hung-${index}`, through('hanging'))));
  await expect.poll(() => hanging.requests.length).toBeGreaterThan(0);
  const ids = [
    ...['cart', 'promo', 'old', 'new'].map((name) => `${b}_${name}__ConfigMap`),
    `${b}_data__PersistentVolumeClaim`,
    `${b}_shop_kustomize.toolkit.fluxcd.io_Kustomization`,
    `${b}_web_helm.toolkit.fluxcd.io_HelmRelease`,
    `${cluster.namespace}_fleet_source.toolkit.fluxcd.io_GitRepository`,
  ];
  const inventory = { entries: ids.map((id) => ({ id, v: 'v1' })) };
  await cluster.patch(forger, { status: { inventory } }, { subresource: 'status' });

  const revision = await git.push({ 'shop/all.yaml': configMap('cart', { v: '2' }, inB) });
  expect(inventoryNames(await cluster.untilReady(shop, { revision }))).toEqual(['cart']);
  expect(await liveUidOf(cluster, claim('data', {}, inB))).toBeUndefined();
  await cluster.apply(release('2.0.0'));
  await cluster.untilReady(release('2.0.0'), { revision: '2.0.0' });
  expect(await cluster.names('ConfigMap', b)).toEqual(['cart', 'new']);
  await cluster.delete(shop, release('2.0.0'));
  for (const one of [shop, release('2.0.0')]) await cluster.untilGone(one);
  expect(await cluster.names('ConfigMap', b)).toEqual([]);
  expect(controller.daemon.log()).not.toMatch(new RegExp(`/${b}/.*Waiting: \\w+/${a}/`));
});

test("a team's malformed service accounts fail only its own Kustomizations", async ({ cluster, git }) => {
  const [a, b] = [await team(cluster, 'a'), await team(cluster, 'b')];
  const [cart, promo] = ['cart', 'promo'].map((name) => configMap(name, {}, { namespace: b }));
  await git.push({
    'shop/all.yaml': [cart, promo],
    'parent/child.yaml': teamApp(cluster, a, 'child', { serviceAccountName: { toString: 'no' } }, adopting),
  });
  const shop = teamApp(cluster, b, 'shop');
  const malformed = ['two\nlines', 'ж'].map((serviceAccountName, index) =>
    teamApp(cluster, a, `odd-${index}`, { path: 'shop', serviceAccountName }, adopting),
  );
  await cluster.apply(source(git.url), sharing(cluster), shop);
  await cluster.untilReady(shop);
  await cluster.apply(roleBinding({ name: 'deployer', namespace: a }, 'cluster-admin', { namespace: a }));
  await cluster.apply(...malformed, teamApp(cluster, a, 'parent'));
  for (const one of [...malformed, teamApp(cluster, a, 'parent')]) await cluster.untilFailed(one);

  await cluster.untilReady(shop, {
    revision: await git.push({ 'shop/all.yaml': configMap('cart', { v: '2' }, { namespace: b }) }),
  });
  expect(await cluster.names('ConfigMap', b)).toEqual(['cart']);
});

test('what a team has applied to another cluster gives it no claim in this one', async ({ cluster, git }) => {
  const [a, b] = [await team(cluster, 'a'), await team(cluster, 'b')];
  const cart = configMap('cart', {}, { namespace: b });
  await git.push({ 'shop/cart.yaml': cart, 'shop/README.md': '' });
  // This cluster plays the team's own, in which it may write anything, until the binding is deleted.
  const elsewhere = teamApp(cluster, a, 'shop', { kubeConfig: { secretRef: { name: 'own' } } });
  const kubeconfig = secret('own', { value: kubeconfigOf(cluster.address) }, { namespace: a });
  await cluster.apply(source(git.url), sharing(cluster), editor(a, b), kubeconfig, elsewhere);
  await cluster.untilReady(elsewhere);
  await cluster.patch(elsewhere, { spec: { kubeConfig: null, suspend: true } });
  await cluster.delete(editor(a, b));

  const shop = teamApp(cluster, b, 'shop');
  await cluster.apply(shop);
  await cluster.untilReady(shop);
  await cluster.untilReady(shop, { revision: await git.push({ 'shop/cart.yaml': null }) });
  expect(await cluster.names('ConfigMap', b)).toEqual([]);
});

test("a team that may write one of the platform's ConfigMaps is not awaited for another", async ({
  cluster,
  git,
}) => {
  const [a, b] = [await team(cluster, 'a'), await team(cluster, 'b')];
  const inPlatform = { namespace: cluster.namespace };
  const rules = [{ apiGroups: [''], resources: ['configmaps'], resourceNames: ['own'], verbs: ['*'] }];
  const roleRef = { apiGroup: RBAC, kind: 'Role', name: 'own' };
  const subjects = [{ kind: 'ServiceAccount', name: 'deployer', namespace: a }];
  await git.push({
    'publisher/own.yaml': configMap('own', {}, inPlatform),
    'shop/cart.yaml': configMap('cart', { region: '${region}' }, { namespace: b }),
  });
  const publisher = teamApp(cluster, a, 'publisher');
  const substituteFrom = [{ kind: 'ConfigMap', name: `${cluster.namespace}/vars` }];
  const shop = teamApp(cluster, b, 'shop', { postBuild: { substituteFrom } });
  await cluster.apply(
    manifest(`${RBAC}/v1`, 'Role', 'own', { rules }),
    manifest(`${RBAC}/v1`, 'RoleBinding', 'own', { roleRef, subjects }),
    configMap('vars', { region: 'north' }),
    source(git.url),
    sharing(cluster, { kind: 'ConfigMap', name: 'vars' }),
    publisher,
    shop,
  );
  for (const one of [publisher, shop]) await cluster.untilReady(one);

  await git.push({ 'publisher/vars.yaml': configMap('vars', { region: 'west' }, inPlatform) });
  await cluster.untilFailed(publisher, undefined, /forbidden/);
  const revision = await git.push({ 'shop/till.yaml': configMap('till', {}, { namespace: b }) });
  await cluster.untilReady(shop, { revision });
  expect((await cluster.get(ref('ConfigMap', 'cart', b))).data).toEqual({ region: 'north' });
});

test('a team holds back only the objects that it may change, is not named, and gets them whole', async ({
  cluster,
  git,
}) => {
  const [a, b] = [await team(cluster, 'a'), await team(cluster, 'b')];
  const common = await cluster.addNamespace('common');
  const [moving, data] = [
    configMap('moving', {}, { namespace: common }),
    claim('data', {}, { namespace: b }),
  ];
  await git.push({ 'shop/all.yaml': [moving, data], 'shop/README.md': '', 'heir/README.md': '' });
  const [shop, heir] = [teamApp(cluster, b, 'shop'), teamApp(cluster, a, 'heir', {}, adopting)];
  await cluster.apply(source(git.url), sharing(cluster), editor(a, common), editor(b, common), shop, heir);
  for (const one of [shop, heir]) await cluster.untilReady(one);
  const uid = await liveUidOf(cluster, moving);

  const broken = { 'shop/all.yaml': null, 'heir/moving.yaml': moving, 'heir/typo.yaml': 'kind: [' };
  expect(inventoryNames(await cluster.untilReady(shop, { revision: await git.push(broken) }))).toEqual([
    'moving',
  ]);
  expect(await liveUidOf(cluster, data)).toBeUndefined();
  await cluster.untilEvent(shop, 'PruneDelayed: a Kustomization in another namespace fails to build');
  expect(conditionIn(await cluster.get(shop), 'Pruned')?.message).not.toContain(`${a}/`);

  await cluster.untilReady(heir, { revision: await git.push({ 'heir/typo.yaml': null }) });
  await cluster.until(shop, (live) => inventoryNames(live).length === 0);
  expect(await liveUidOf(cluster, moving)).toBe(uid);
  expect(JSON.stringify(await cluster.events(shop))).not.toContain(`${a}/`);
});

const owning = (account: string, namespace: string) =>
  roleBinding({ name: 'deployer', namespace: account }, 'cluster-admin', { name: account, namespace });

test('a Namespace is not pruned while it, or what it holds, is moving to another team', async ({
  cluster,
  git,
}) => {
  const [a, b] = [await team(cluster, 'a'), await team(cluster, 'b')];
  const [holding, moving] = [await cluster.addNamespace('holding'), await cluster.addNamespace('moving')];
  const [home, gift] = [holding, moving].map((name) => manifest('v1', 'Namespace', name));
  const data = claim('data', {}, { namespace: holding });
  await git.push({ 'shop/all.yaml': [home, gift, data], 'shop/README.md': '', 'heir/README.md': '' });
  const [shop, heir] = [teamApp(cluster, b, 'shop'), teamApp(cluster, a, 'heir', {}, adopting)];
  await cluster.apply(editor(a, holding), owning(a, moving), owning(b, holding), owning(b, moving));
  await cluster.apply(source(git.url), sharing(cluster), shop, heir);
  for (const one of [shop, heir]) await cluster.untilReady(one);
  const uids = () => Promise.all([home, gift, data].map((one) => liveUidOf(cluster, one)));
  const before = await uids();

  const broken = { 'shop/all.yaml': null, 'heir/all.yaml': [gift, data], 'heir/typo.yaml': 'kind: [' };
  await cluster.untilReady(shop, { revision: await git.push(broken) });
  expect(await uids()).toEqual(before);

  // The heir now declares the objects, and can't apply them yet.
  await cluster.patch(heir, { spec: { dependsOn: [{ name: 'absent' }] } });
  await cluster.untilReady(shop, { revision: await git.push({ 'heir/typo.yaml': null }) });
  await cluster.untilEvent(shop, `Namespace/${holding} is kept, because deleting it would delete`);
  expect(await uids()).toEqual(before);

  await cluster.patch(heir, { spec: { dependsOn: null } });
  await cluster.until(shop, (live) => inventoryNames(live).join() === holding);
  expect(await uids()).toEqual(before);
});

test("a team's forged inventory doesn't make another apply a mix of two commits", async ({
  cluster,
  git,
}) => {
  const [a, b] = [await team(cluster, 'a'), await team(cluster, 'b')];
  const inB = { namespace: b };
  const substituteFrom = [{ kind: 'ConfigMap', name: 'vars' }];
  const ledger = teamApp(cluster, b, 'ledger', { postBuild: { substituteFrom } });
  const forger = teamApp(cluster, a, 'forger', { suspend: true, path: 'absent' });
  await git.push({
    'root/all.yaml': [ledger, configMap('vars', { APP: 'ledger-data' }, inB)],
    'ledger/claim.yaml': claim('${APP}', {}, inB),
  });
  await cluster.apply(source(git.url), sharing(cluster), owning(b, b), teamApp(cluster, b, 'root'), forger);
  await cluster.untilReady(ledger);
  const inventory = { entries: [{ id: `${b}_ledger-data__PersistentVolumeClaim`, v: 'v1' }] };
  await cluster.patch(forger, { status: { inventory } }, { subresource: 'status' });

  await git.push({ 'root/typo.yaml': 'kind: [', 'ledger/claim.yaml': claim('${APP}-data', {}, inB) });
  await cluster.untilFailed(ledger, 'DependencyNotReady', /root fails to build or apply/);
  expect(await cluster.names('PersistentVolumeClaim', b)).toEqual(['ledger-data']);
});

test('an absent optional input is not awaited from an owner that applies to another cluster', async ({
  cluster,
  git,
  proxy,
  controller,
}) => {
  const a = await team(cluster, 'a');
  const hanging = await proxy(cluster.address.server);
  hanging.inject('hang');
  await git.push({
    'remote/own.yaml': configMap('own'),
    'shop/cart.yaml': configMap('cart', {}, { namespace: a }),
  });
  const value = kubeconfigOf({ ...cluster.address, server: hanging.url, token: 'a' });
  const remote = teamApp(cluster, a, 'remote', { kubeConfig: { secretRef: { name: 'far' } } });
  await cluster.apply(source(git.url), sharing(cluster), secret('far', { value }, { namespace: a }), remote);
  await expect.poll(() => hanging.requests.length).toBeGreaterThan(0);

  const substituteFrom = [{ kind: 'ConfigMap', name: 'vars', optional: true }];
  const shop = teamApp(cluster, a, 'shop', { postBuild: { substituteFrom } });
  await cluster.apply(shop);
  await cluster.untilReady(shop);
  expect(controller.daemon.log()).not.toContain(`Waiting: Kustomization/${a}/remote`);
});

test('a team is not told who else asks for the namespace that it leaves', async ({ cluster, git }) => {
  const [a, b] = [await team(cluster, 'a'), await team(cluster, 'b')];
  const targetNamespace = cluster.name('common');
  await git.push({ 'shop/cart.yaml': configMap('cart'), 'merger/plan.yaml': configMap('plan') });
  const roleRef = { apiGroup: RBAC, kind: 'ClusterRole', name: 'cluster-admin' };
  const subjects = [a, b].map((namespace) => ({ kind: 'ServiceAccount', name: 'deployer', namespace }));
  const shop = teamApp(cluster, a, 'shop', { targetNamespace }, creating.annotations);
  const merger = teamApp(cluster, b, 'merger', { targetNamespace }, creating.annotations);
  await cluster.apply(manifest(`${RBAC}/v1`, 'ClusterRoleBinding', targetNamespace, { roleRef, subjects }));
  for (const one of [shop, merger]) {
    await cluster.apply(source(git.url), sharing(cluster), one);
    await cluster.untilReady(one);
  }
  await cluster.delete(shop);
  await cluster.untilEvent(
    shop,
    /NamespaceKept: .*because a Kustomization in another namespace still asks for it/,
  );
});

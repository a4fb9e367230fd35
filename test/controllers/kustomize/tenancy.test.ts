import type { KubeObject } from '../../../src/base/objects.ts';
import {
  type Cluster,
  conditionIn,
  configMap,
  expect,
  type Git,
  labTest,
  manifest,
  namespace,
  ref,
  roleBinding,
  serviceAccount,
} from '../../support/index.ts';
import { app, creating, inventoryNames, isNamespaceActive, K, source, uidOf } from './support.ts';

const test = labTest({ args: ['--multi-tenant'] });

/** A team with its own namespace and source, whose service account is `admin` there and in `shared`. */
async function team(cluster: Cluster, git: Git, suffix: string, shared?: string): Promise<string> {
  const name = await cluster.addNamespace(suffix);
  const account = { name: 'deployer', namespace: name };
  await cluster.apply(
    serviceAccount('deployer', { namespace: name }),
    roleBinding(account, 'admin', { namespace: name }),
    source(git.url, { namespace: name }),
  );
  if (shared) await cluster.apply(roleBinding(account, 'admin', { name: suffix, namespace: shared }));
  return name;
}

function teamApp(owner: string, name: string, spec = {}, meta = {}): KubeObject {
  return app(name, { serviceAccountName: 'deployer', ...spec }, { namespace: owner, ...meta });
}

function grant(owner: string, to: string, resource: object): KubeObject {
  return manifest(
    'fairlead.dev/v1',
    'Grant',
    'sharing',
    { spec: { to: { namespaces: [to] }, resources: [resource] } },
    { namespace: owner },
  );
}

test('a team gets the namespaces that a NamespaceGrant allows, and no others', async ({ cluster, git }) => {
  await git.push({ 'shop/cart.yaml': configMap('cart') });
  const [a, b] = [await team(cluster, git, 'team-a'), await team(cluster, git, 'team-b')];
  const preview = `${a}--preview`;
  const into = (targetNamespace: string, name = 'shop', owner = a) =>
    teamApp(owner, name, { path: 'shop', targetNamespace }, creating);
  const refused = async (object: KubeObject, message: RegExp) => {
    await cluster.apply(object);
    await cluster.untilFailed(object, undefined, message);
  };
  await refused(into(preview), /may not create the namespace .* for a NamespaceGrant/);

  const labels = { 'pod-security.kubernetes.io/enforce': 'baseline' };
  const spec = {
    to: { namespaces: [cluster.name('team-*')] },
    names: ['{namespace}--*'],
    limit: 1,
    clusterRole: 'admin',
    labels,
  };
  const teams = manifest('fairlead.dev/v1', 'NamespaceGrant', cluster.name('teams'), { spec });
  await cluster.apply(teams);
  await cluster.untilReady(into(preview));
  const { metadata } = await cluster.get(namespace(preview));
  expect(metadata.labels).toMatchObject(labels);
  expect(await cluster.names('ConfigMap', preview)).toEqual(['cart']);
  expect((await cluster.untilReady(teams)).status?.namespaces).toEqual([
    {
      name: preview,
      uid: metadata.uid,
      requester: a,
      requesterUid: await uidOf(cluster, namespace(a)),
      serviceAccount: `${a}/deployer`,
    },
  ]);

  await refused(into(`${b}--mine`, 'other-name'), /may not create/);
  await refused(into(`${a}--second`, 'over-limit'), /limits it to 1 namespace/);
  const existing = await cluster.addNamespace('team-a--existing');
  await refused(into(existing, 'existing'), /cannot get/);
  expect(await cluster.names('RoleBinding', existing)).toEqual([]);
  await cluster.apply(source(git.url, { namespace: preview }));
  await refused(
    into(`${preview}--deeper`, 'inside', preview),
    new RegExp(`the namespace ${a} may not create`),
  );
  await cluster.apply(roleBinding({ name: 'deployer', namespace: b }, 'admin', { namespace: preview }));
  await refused(into(preview, 'visitor', b), /was created for another tenant/);

  const inside = [
    into('', 'inside', preview),
    source('', { namespace: preview }),
    ref('RoleBinding', 'deployer-admin', preview),
  ];
  await cluster.delete(...inside, into(preview));
  await cluster.untilGone(namespace(preview));
  await cluster.untilReady(into('', 'over-limit'));
  expect(await isNamespaceActive(cluster, `${a}--second`)).toBe(true);
});

test("a team cannot take or prune another's object, whatever it writes in labels and status", async ({
  cluster,
  git,
}) => {
  const cart = configMap('cart', { by: 'a' });
  await git.push({ 'a/cart.yaml': cart, 'b/own.yaml': configMap('own') });
  const [a, b] = [
    await team(cluster, git, 'a', cluster.namespace),
    await team(cluster, git, 'b', cluster.namespace),
  ];
  const [ofA, ofB] = [teamApp(a, 'a'), teamApp(b, 'b')];
  await cluster.apply(ofA, ofB);
  await cluster.untilReady(ofA);
  await cluster.untilReady(ofB);
  const uid = await uidOf(cluster, cart);

  // Suspended, A doesn't put its labels back.
  await cluster.patch(ofA, { spec: { suspend: true } });
  const labels = { [`${K}/name`]: 'b', [`${K}/namespace`]: b };
  await cluster.patch(cart, { metadata: { labels } });
  const entries = ['own', 'cart'].map((name) => ({ id: `${cluster.namespace}_${name}__ConfigMap`, v: 'v1' }));
  await cluster.patch(ofB, { status: { inventory: { entries } } }, { subresource: 'status' });
  expect(inventoryNames(await cluster.reconcile(ofB))).toEqual(['own']);

  await git.push({ 'b/cart.yaml': configMap('cart', { by: 'b' }, { labels }) });
  await cluster.requestReconcile(source('', { namespace: b }));
  expect(await cluster.untilFailed(ofB, 'OwnershipConflict')).toMatch(`belongs to Kustomization/${a}/a`);
  expect(await cluster.get(cart)).toMatchObject({ metadata: { uid }, data: { by: 'a' } });
  expect(inventoryNames(await cluster.get(ofB))).toEqual(['own']);

  await cluster.patch(ofB, { metadata: { annotations: { 'fairlead.dev/adopt': 'true' } } });
  await cluster.untilFailed(ofB, 'AccessDenied', /may not adopt from/);
  await cluster.apply(grant(a, b, { kind: 'Kustomization', name: 'a', access: 'write' }));
  await cluster.untilReady(ofB);
  await cluster.patch(ofA, { spec: { suspend: false } });
  await cluster.untilFailed(ofA, 'OwnershipConflict');
  await cluster.delete(ofA);
  await cluster.untilGone(ofA);
  expect(await cluster.get(cart)).toMatchObject({ metadata: { uid }, data: { by: 'b' } });
});

test('variables from another namespace need a Grant', async ({ cluster, git }) => {
  await git.push({ 'shop/cart.yaml': configMap('cart', { region: '${region}' }) });
  const a = await team(cluster, git, 'a', cluster.namespace);
  const shop = teamApp(a, 'shop', {
    postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: `${cluster.namespace}/vars`, optional: true }] },
  });
  await cluster.apply(configMap('vars', { region: 'north' }), shop);
  await cluster.untilFailed(shop, 'AccessDenied');
  await cluster.apply(grant(cluster.namespace, a, { kind: 'ConfigMap', name: 'vars' }));
  await cluster.untilReady(shop);
  expect((await cluster.get(configMap('cart'))).data).toEqual({ region: 'north' });
});

test("drift is corrected only with the team's own rights", async ({ cluster, git }) => {
  await git.push({ 'shop/cart.yaml': configMap('cart', { region: 'north' }) });
  const shop = teamApp(await team(cluster, git, 'a', cluster.namespace), 'shop');
  await cluster.apply(shop);
  await cluster.untilReady(shop);

  await cluster.delete(ref('RoleBinding', 'a'));
  await expect
    .poll(async () => conditionIn(await cluster.reconcile(shop), 'Ready')?.message)
    .toMatch('deployer" cannot');
  await cluster.patch(configMap('cart'), { data: { region: 'west' } });
  await cluster.reconcile(shop);
  expect((await cluster.get(configMap('cart'))).data).toEqual({ region: 'west' });
});

test('a Kustomization whose service account is deleted with its namespace finalizes, and reports what is left', async ({
  cluster,
  git,
}) => {
  await git.push({ 'shop/cart.yaml': configMap('cart') });
  const a = await team(cluster, git, 'a', cluster.namespace);
  await cluster.apply(teamApp(a, 'shop'));
  await cluster.untilReady(teamApp(a, 'shop'));

  await cluster.delete(serviceAccount('deployer', { namespace: a }), namespace(a));
  await cluster.untilGone(teamApp(a, 'shop'));
  const { message } = await cluster.untilEvent(ref('Namespace', a, 'default'), 'PruneFailed');
  expect(message).toMatch(
    `could not delete ConfigMap/${cluster.namespace}/cart, because the ServiceAccount ${a}/deployer is gone`,
  );
  expect(await cluster.names('ConfigMap')).toEqual(['cart']);
});

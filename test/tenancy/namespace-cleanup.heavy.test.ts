import { helmTest, publish, releaseOf, web } from '../controllers/helm/support.ts';
import {
  app,
  claim,
  creating,
  inventoryNames,
  isNamespaceActive,
  liveUidOf,
} from '../controllers/kustomize/support.ts';
import { withMovableClock } from '../limits/support.ts';
import { grant as sharing } from '../runtime/access/support.ts';
import {
  type Cluster,
  conditionIn,
  configMap,
  expect,
  type Git,
  namespace,
  ref,
  roleBinding,
  secret,
} from '../support/index.ts';
import {
  accountOf,
  mayReadSecrets,
  recordsIn,
  requesting,
  teamsGrant,
  teamWithSource,
} from './namespace-stories.ts';

const test = helmTest({ controller: false });
const args = ['--multi-tenant'];
const asTeam = { serviceAccountName: 'deployer' };
const typo = 'kind: [oops';
const always = (cluster: Cluster) => teamsGrant(cluster, { cleanup: 'Always' });

/** A team that may apply Kustomizations and HelmReleases, which the lab's `admin` role lacks. */
async function teamWithParents(cluster: Cluster, git: Git): Promise<void> {
  const home = { namespace: await teamWithSource(cluster, git, 'team-a') };
  await cluster.apply(roleBinding({ name: 'deployer', ...home }, 'cluster-admin', home));
}

function teamApp(home: string, name: string, spec = {}) {
  return app(name, { ...asTeam, ...spec }, { namespace: home, ...creating });
}

function teamRelease(cluster: Cluster, home: string, name: string, spec: object) {
  const of = { sourceRef: { kind: 'HelmRepository', name: 'charts', namespace: cluster.namespace } };
  const noWait = { install: { disableWait: true }, upgrade: { disableWait: true } };
  return releaseOf(name, { of, ...asTeam, ...noWait, ...spec }, { namespace: home, ...creating });
}

const chartsFor = (team: string) => sharing(team, [{ kind: 'HelmRepository', name: 'charts' }]);

/** As a StatefulSet's claim, it is in no inventory. Returns whether it is still there. */
async function addData(cluster: Cluster, preview: string) {
  const data = claim('data', {}, { namespace: preview });
  await cluster.apply(data);
  const uid = await liveUidOf(cluster, data);
  return async () => (await isNamespaceActive(cluster, preview)) && uid === (await liveUidOf(cluster, data));
}

test('a Kustomization that moves to a folder with a typo keeps its namespace past the prune deadline', async ({
  cluster,
  git,
  startController,
}) => {
  const passDeadline = await withMovableClock(startController, args);
  const a = cluster.name('team-a');
  const preview = requesting(a, `${a}--pr-1`);
  await git.push({
    'shop/cart.yaml': configMap('cart'),
    'old/all.yaml': [configMap('promo', {}, { namespace: a }), preview],
    'old/README.md': '',
    'new/README.md': '',
  });
  await teamWithParents(cluster, git);
  const [old, next] = [teamApp(a, 'old'), teamApp(a, 'new')];
  await cluster.apply(always(cluster), old, next);
  for (const one of [preview, next]) await cluster.untilReady(one);
  const hasData = await addData(cluster, `${a}--pr-1`);

  await git.push({ 'old/all.yaml': null, 'new/all.yaml': preview, 'new/typo.yaml': typo });
  await cluster.untilEvent(old, /PruneDelayed: .*new fails to build/);
  passDeadline();
  await cluster.requestReconcile(old);
  expect(inventoryNames(await cluster.until(old, (live) => inventoryNames(live).length < 2))).toEqual([
    'preview',
  ]);

  await git.push({ 'new/typo.yaml': null });
  await cluster.until(old, (live) => inventoryNames(live).length === 0);
  expect(await hasData()).toBe(true);
});

test("a namespace's last object that moves to a folder with a typo keeps it past the prune deadline", async ({
  cluster,
  git,
  startController,
}) => {
  const passDeadline = await withMovableClock(startController, args);
  const a = cluster.name('team-a');
  const cart = configMap('cart', {}, { namespace: `${a}--pr-1` });
  await git.push({
    'old/all.yaml': [configMap('promo', {}, { namespace: a }), cart],
    'old/README.md': '',
    'new/README.md': '',
  });
  await teamWithParents(cluster, git);
  const [old, next] = [teamApp(a, 'old'), teamApp(a, 'new')];
  await cluster.apply(always(cluster), old, next);
  for (const one of [old, next]) await cluster.untilReady(one);
  const hasData = await addData(cluster, `${a}--pr-1`);

  await git.push({ 'old/all.yaml': null, 'new/all.yaml': cart, 'new/typo.yaml': typo });
  await cluster.untilEvent(old, /PruneDelayed: .*new fails to build/);
  passDeadline();
  await cluster.requestReconcile(old);
  expect(inventoryNames(await cluster.until(old, (live) => inventoryNames(live).length < 2))).toEqual([
    'cart',
  ]);

  await git.push({ 'new/typo.yaml': null });
  await cluster.until(old, (live) => inventoryNames(live).length === 0);
  expect(await hasData()).toBe(true);
});

test('a claim that a deleted Kustomization keeps is not deleted with its namespace', async ({
  cluster,
  git,
  startController,
}) => {
  const passDeadline = await withMovableClock(startController, args);
  await git.push({ 'shop/data.yaml': claim('data'), 'new/README.md': '' });
  const a = await teamWithSource(cluster, git, 'team-a');
  const [preview, next] = [requesting(a, `${a}--pr-1`), teamApp(a, 'new')];
  await cluster.apply(always(cluster), preview, next);
  for (const one of [preview, next]) await cluster.untilReady(one);

  await git.push({ 'new/typo.yaml': typo });
  await cluster.untilFailed(next);
  await cluster.delete(preview);
  await cluster.untilEvent(preview, /PruneDelayed: .*new fails to build/);
  passDeadline();
  await cluster.requestReconcile(preview);
  await cluster.untilGone(preview);
  expect(await isNamespaceActive(cluster, `${a}--pr-1`)).toBe(true);
  await cluster.untilEvent(preview, 'it holds PersistentVolumeClaim/data, which pruning kept');
});

test('a namespace stays for a renamed Kustomization that waits for a dependency, and has other objects', async ({
  cluster,
  git,
  startController,
}) => {
  await startController({ args });
  const a = cluster.name('team-a');
  const inPreview = (name: string) => configMap(name, {}, { namespace: `${a}--pr-1` });
  const [first, second] = [teamApp(a, 'first'), teamApp(a, 'second', { dependsOn: [{ name: 'later' }] })];
  await git.push({
    'root/app.yaml': first,
    'first/cart.yaml': inPreview('cart'),
    'second/basket.yaml': inPreview('basket'),
  });
  await teamWithParents(cluster, git);
  await cluster.apply(always(cluster), teamApp(a, 'root'));
  await cluster.untilReady(first);
  const hasData = await addData(cluster, `${a}--pr-1`);

  await git.push({ 'root/app.yaml': second });
  await cluster.untilGone(first);
  expect(await hasData()).toBe(true);
  await cluster.untilEvent(first, `Kustomization/${a}/second still uses it`);
});

test("a HelmRelease's namespace survives its rename and another's release records, and goes with its leftovers", async ({
  cluster,
  charts,
  git,
  startController,
}) => {
  await startController({ args });
  await publish(cluster, charts, web('1.0.0', configMap('page')));
  const a = cluster.name('team-a');
  const preview = `${a}--pr-1`;
  const named = (name: string) =>
    teamRelease(cluster, a, name, {
      targetNamespace: preview,
      storageNamespace: preview,
      releaseName: 'web',
    });
  await git.push({ 'root/README.md': '', 'root/release.yaml': named('first') });
  await teamWithParents(cluster, git);
  await cluster.apply(always(cluster), chartsFor(a), teamApp(a, 'root'));
  await cluster.untilReady(named('first'));
  const hasData = await addData(cluster, preview);

  await git.push({ 'root/release.yaml': named('second') });
  await cluster.untilGone(named('first'));
  await cluster.untilReady(named('second'));
  expect(await hasData()).toBe(true);

  const lodger = teamRelease(cluster, a, 'lodger', { storageNamespace: preview });
  await cluster.apply(lodger);
  await cluster.untilReady(lodger);
  await git.push({ 'root/release.yaml': null });
  await cluster.untilEvent(named('second'), `HelmRelease/${a}/lodger still uses it`);
  expect(await hasData()).toBe(true);

  await cluster.delete(lodger);
  await cluster.untilGone(lodger);
  await cluster.apply(named('third'));
  await cluster.untilReady(named('third'));
  await cluster.delete(named('third'));
  await cluster.untilGone(named('third'));
  expect(await isNamespaceActive(cluster, preview)).toBe(false);
});

test('deleting an owner whose namespace was taken away ends, says what is left, and deletes nothing there', async ({
  cluster,
  charts,
  git,
  startController,
}) => {
  await startController({ args });
  await publish(cluster, charts, web('1.0.0', configMap('page')));
  await git.push({ 'shop/cart.yaml': configMap('cart') });
  const a = await teamWithSource(cluster, git, 'team-a');
  const [first, second] = [`${a}--first`, `${a}--second`];
  const kustomization = requesting(a, first);
  const release = teamRelease(cluster, a, 'web', { targetNamespace: second });
  await cluster.apply(always(cluster), chartsFor(a), kustomization, release);
  for (const one of [kustomization, release]) await cluster.untilReady(one);

  await cluster.apply(teamsGrant(cluster, { cleanup: 'Always', names: [second] }));
  await expect.poll(() => mayReadSecrets(cluster, accountOf(a), first)).toBe(false);
  await cluster.delete(kustomization);
  await cluster.untilGone(kustomization);
  await cluster.untilEvent(kustomization, /ConfigMap.*cart.*no NamespaceGrant gives it the namespace/);

  await cluster.delete(always(cluster));
  await cluster.untilEvent(ref('NamespaceGrant', cluster.name('teams'), 'default'), second);
  await expect.poll(() => mayReadSecrets(cluster, accountOf(a), second)).toBe(false);
  await cluster.delete(release);
  await cluster.untilGone(release);
  await cluster.untilEvent(release, /ConfigMap.*page.*no NamespaceGrant gives it the namespace/);
  expect([await cluster.names('ConfigMap', first), await cluster.names('ConfigMap', second)]).toEqual([
    ['cart'],
    ['page'],
  ]);
});

test('requests that come at once fill the limit exactly, and all copies follow an original of another type', async ({
  cluster,
  git,
  startController,
}) => {
  await startController({ args });
  await git.push({ 'shop/cart.yaml': configMap('cart') });
  const a = await teamWithSource(cluster, git, 'team-a');
  const original = { ...secret('login', { username: 'first' }), immutable: true };
  const copy = [{ kind: 'Secret', namespace: cluster.namespace, name: 'login' }];
  const grant = teamsGrant(cluster, { limit: 6, copy });
  await cluster.apply(original, grant);
  await cluster.untilReady(grant);
  const names = Array.from({ length: 8 }, (_, index) => `${a}--pr-${index}`);
  await Promise.all(names.map((name) => cluster.apply(requesting(a, name, name))));

  const outcomes = async () =>
    (await cluster.list('Kustomization', a)).map((one) => conditionIn(one, 'Ready')?.reason).sort();
  await expect
    .poll(outcomes)
    .toEqual([...Array(2).fill('AccessDenied'), ...Array(6).fill('ReconciliationSucceeded')]);
  const created = (await Promise.all(names.map((name) => cluster.find(namespace(name))))).flatMap(
    (one) => one?.metadata.name ?? [],
  );
  expect([created.length, recordsIn(await cluster.get(grant)).length]).toEqual([6, 6]);

  const replacement = { ...secret('login', { username: 'second' }), type: 'kubernetes.io/basic-auth' };
  await cluster.delete(original);
  await cluster.apply(replacement);
  for (const name of created) {
    const live = await cluster.until(ref('Secret', 'login', name), ({ type }) => type === replacement.type);
    expect(live.data).toEqual(replacement.data);
  }
});

import {
  conditionIn,
  configMap,
  expect,
  gitRepository,
  labTest,
  roleBinding,
  serviceAccount,
} from '../../support/index.ts';
import { app, claim, inventoried, liveUidOf, source } from './support.ts';

const test = labTest();

const data = claim('data');
/** No volume is ever bound in the lab, so this stands for a rollout that lasts until it is removed. */
const rollout = claim('rollout');
const vars = configMap('vars', { A: 'old' });
const optionally = { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'vars', optional: true }] } };
const after = (name: string) => ({ dependsOn: [{ name }] });

test("a tenant's claim moves to its new Kustomization, which the platform has yet to create", async ({
  cluster,
  git,
}) => {
  const team = serviceAccount('team');
  await cluster.apply(team, roleBinding({ name: 'team', namespace: cluster.namespace }, 'cluster-admin'));
  const [shop, db] = ['shop', 'db'].map((name) => app(name, { serviceAccountName: 'team' }));
  await git.push({
    'infra/README.md': '',
    'tenants/all.yaml': shop,
    'shop/README.md': '',
    'shop/data.yaml': data,
  });
  await cluster.apply(source(git.url), app('infra', { wait: true }), app('tenants', after('infra')));
  await cluster.untilReady(shop);
  const uid = await liveUidOf(cluster, data);

  const revision = await git.push({
    'infra/rollout.yaml': rollout,
    'tenants/all.yaml': [shop, db],
    'shop/data.yaml': null,
    'db/data.yaml': data,
  });
  expect(inventoried(await cluster.untilReady(shop, { revision }))).toEqual(['data']);
  await git.push({ 'infra/rollout.yaml': null });
  await cluster.until(shop, (live) => inventoried(live).length === 0);
  expect(await liveUidOf(cluster, data)).toBe(uid);
});

test('a broken folder holds up the prunes of its own repository, and of a commit to the fleet', async ({
  cluster,
  git,
}) => {
  const [shopGit, blogGit] = [await git.another(), await git.another()];
  const from = (name: string, spec = {}) =>
    app(name, { sourceRef: { kind: 'GitRepository', name }, ...spec });
  const fleet = (...owners) => ({
    'root/all.yaml': [gitRepository('shop', shopGit.url), gitRepository('blog', blogGit.url), ...owners],
  });
  await shopGit.push({ 'shop/all.yaml': [configMap('cart'), configMap('promo')], 'empty/README.md': '' });
  await blogGit.push({ 'blog/all.yaml': configMap('post') });
  await git.push(fleet(from('shop'), from('blog')));
  await cluster.apply(source(git.url), app('root'));
  for (const name of ['shop', 'blog']) await cluster.untilReady(from(name));
  await blogGit.push({ 'blog/typo.yaml': 'kind: [oops' });
  await cluster.untilFailed(from('blog'));

  const revision = await shopGit.push({ 'shop/all.yaml': configMap('cart') });
  expect(inventoried(await cluster.untilReady(from('shop'), { revision }))).toEqual(['cart']);

  await git.push(fleet(from('shop', { path: 'empty' }), from('blog', { path: 'moved' })));
  const shop = await cluster.until(from('shop'), (live) => conditionIn(live, 'Pruned') !== undefined);
  expect(inventoried(shop)).toEqual(['cart']);
});

test("an optional ConfigMap's deletion waits for no owner that depends on its reader", async ({
  cluster,
  git,
}) => {
  const owners = [app('infra', optionally), app('apps', after('infra'))];
  const leaf = (interval: string) => app('leaf', { interval });
  await git.push({
    'root/all.yaml': [...owners, vars],
    'infra/README.md': '',
    'apps/leaf.yaml': leaf('1h'),
    'leaf/README.md': '',
  });
  await cluster.apply(source(git.url), app('root'));
  await cluster.untilReady(leaf('1h'));

  const revision = await git.push({ 'root/all.yaml': owners, 'apps/leaf.yaml': leaf('2h') });
  await cluster.untilReady(app('apps'), { revision });
  expect(await cluster.names('ConfigMap')).toEqual([]);
});

test("an optional ConfigMap's reader does not wait for a deletion by its dependent", async ({
  cluster,
  git,
}) => {
  const [ledger, settings] = [
    app('ledger', { ...optionally, ...after('infra') }),
    app('settings', after('ledger')),
  ];
  await git.push({
    'infra/README.md': '',
    'ledger/README.md': '',
    'settings/README.md': '',
    'settings/vars.yaml': vars,
  });
  await cluster.apply(source(git.url), app('infra', { wait: true }), ledger, settings);
  await cluster.untilReady(settings);

  await git.push({ 'settings/vars.yaml': null, 'infra/rollout.yaml': rollout });
  await cluster.untilFailed(settings, 'DependencyNotReady');
  await cluster.untilReady(settings, { revision: await git.push({ 'infra/rollout.yaml': null }) });
  await cluster.untilGone(vars);
  expect(await cluster.names('ConfigMap')).toEqual([]);
});

test('a restart does not end the wait for variables that are built but not applied', async ({
  cluster,
  git,
  controller,
}) => {
  const reading = (name: string) =>
    app(name, { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name }] } });
  const commit = (version: string) => ({
    'settings/all.yaml': [configMap('shop', { A: version }), configMap('blog', { A: 'same' })],
    'shop/page.yaml': configMap('shop-page', { text: `${version} \${A}` }),
    'blog/page.yaml': configMap('blog-page', { text: `${version} \${A}` }),
  });
  await git.push({ 'infra/README.md': '', ...commit('old') });
  const owners = [
    app('infra', { wait: true }),
    app('settings', after('infra')),
    reading('shop'),
    reading('blog'),
  ];
  await cluster.apply(source(git.url), ...owners);
  for (const one of owners) await cluster.untilReady(one);

  await controller.daemon.stop();
  const revision = await git.push({ 'infra/rollout.yaml': rollout, ...commit('new') });
  await controller.daemon.start();
  await cluster.untilReady(reading('blog'), { revision });
  expect(await cluster.untilFailed(reading('shop'), 'DependencyNotReady')).toMatch('has yet to apply');
  expect((await cluster.get(configMap('shop-page'))).data).toEqual({ text: 'old old' });
});

test('a claim moves to a Kustomization that an earlier commit to the fleet has yet to create', async ({
  cluster,
  git,
}) => {
  const appGit = await git.another();
  const [shop, db] = ['shop', 'db'].map((name) =>
    app(name, { sourceRef: { kind: 'GitRepository', name: 'app' } }),
  );
  const tenants = app('tenants', after('infra'));
  await appGit.push({ 'shop/README.md': '', 'db/README.md': '', 'shop/data.yaml': data });
  await git.push({ 'infra/README.md': '', 'tenants/all.yaml': [gitRepository('app', appGit.url), shop] });
  await cluster.apply(source(git.url), app('infra', { wait: true }), tenants);
  for (const one of [shop, tenants]) await cluster.untilReady(one);
  const uid = await liveUidOf(cluster, data);
  await git.push({ 'infra/rollout.yaml': rollout, 'tenants/db.yaml': db });
  await cluster.untilFailed(tenants, 'DependencyNotReady');

  const revision = await appGit.push({ 'shop/data.yaml': null, 'db/data.yaml': data });
  expect(inventoried(await cluster.untilReady(shop, { revision }))).toEqual(['data']);
  await git.push({ 'infra/rollout.yaml': null });
  await cluster.until(shop, (live) => inventoried(live).length === 0);
  expect(await liveUidOf(cluster, data)).toBe(uid);
});

test('the Kustomization that applies an optional ConfigMap is removed', async ({ cluster, git }) => {
  const shop = app('shop', optionally);
  await git.push({
    'root/all.yaml': [app('settings'), shop],
    'settings/all.yaml': [vars, data],
    'shop/README.md': '',
  });
  await cluster.apply(source(git.url), app('root'));
  for (const one of [app('settings'), shop]) await cluster.untilReady(one);

  const revision = await git.push({ 'root/all.yaml': shop, 'settings/all.yaml': null });
  await cluster.untilGone(app('settings'));
  await cluster.untilReady(shop, { revision });
  expect(await cluster.names('ConfigMap')).toEqual([]);
});

test("a ConfigMap that moves to its reader's dependent stays while that fails to build", async ({
  cluster,
  git,
}) => {
  const owners = [app('infra', optionally), app('apps', after('infra'))];
  await git.push({ 'root/all.yaml': [...owners, vars], 'infra/README.md': '', 'apps/README.md': '' });
  await cluster.apply(source(git.url), app('root'));
  await cluster.untilReady(app('apps'));

  const revision = await git.push({
    'root/all.yaml': owners,
    'apps/vars.yaml': vars,
    'apps/typo.yaml': 'kind: [oops',
  });
  expect(inventoried(await cluster.untilReady(app('root'), { revision }))).toContain('vars');
});

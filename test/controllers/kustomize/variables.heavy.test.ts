import {
  conditionIn,
  configMap,
  expect,
  gitRepository,
  labTest,
  manifest,
  secret,
} from '../../support/index.ts';
import { app, claim, dependingOn, endlessRollout, inventoryNames, liveUidOf, source } from './support.ts';

const test = labTest();

const fromVars = { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] } };
const ledger = claim('ledger-data');
/** Both commits name the claim ledger-data. The old variable in the new file gives ledger-data-data. */
const [before, after] = [
  { claim: claim('${APP}'), vars: configMap('vars', { APP: 'ledger-data' }) },
  { claim: claim('${APP}-data'), vars: configMap('vars', { APP: 'ledger' }) },
];

/** Nothing was ever written but the first claim, which is still there. */
async function expectUntouched(cluster, owner, uid: string | undefined): Promise<void> {
  expect(await liveUidOf(cluster, ledger)).toBe(uid);
  const writes = (await cluster.events(owner)).flatMap(
    ({ message }) => message.match(/^PersistentVolumeClaim.*/gm) ?? [],
  );
  expect(writes).toEqual([`PersistentVolumeClaim/${cluster.namespace}/ledger-data created`]);
}

const data = claim('data');
const vars = configMap('vars', { A: 'old' });
const optionalVars = { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'vars', optional: true }] } };

test.for([
  ['its parent', 'root', {}],
  ['a sibling', 'settings', {}],
  ['a sibling that waits for a dependency', 'settings', { dependsOn: [{ name: 'root' }] }],
  ['itself', 'ledger', {}],
] as const)(
  'a name and its variable that change in one commit recreate nothing, when %s applies the variable',
  async ([, folder, settings], { cluster, git }) => {
    const owner = app('ledger', fromVars);
    await git.push({
      'root/owners.yaml': [owner, app('settings', settings)],
      'settings/README.md': '',
      'ledger/claim.yaml': before.claim,
      [`${folder}/vars.yaml`]: before.vars,
    });
    await cluster.apply(before.vars, source(git.url), app('root'));
    for (const one of [app('root'), app('settings'), owner]) await cluster.untilReady(one);
    const uid = await liveUidOf(cluster, ledger);

    const revision = await git.push({
      'ledger/claim.yaml': after.claim,
      [`${folder}/vars.yaml`]: after.vars,
    });
    await cluster.untilEvent(owner, new RegExp(`ReconciliationSucceeded: .*${revision}`));
    expect((await cluster.get(after.vars)).data).toEqual({ APP: 'ledger' });
    await expectUntouched(cluster, owner, uid);
  },
);

test('a build waits for variables from a parent whose GitRepository has not yet fetched the commit', async ({
  cluster,
  git,
}) => {
  const owner = app('ledger', fromVars);
  const root = app('root', { sourceRef: { kind: 'GitRepository', name: 'platform' } });
  await git.push({ 'root/all.yaml': [owner, before.vars], 'ledger/claim.yaml': before.claim });
  await cluster.apply(source(git.url), gitRepository('platform', git.url), root);
  await cluster.untilReady(owner);
  const uid = await liveUidOf(cluster, ledger);

  const revision = await git.push(
    { 'root/all.yaml': [owner, after.vars], 'ledger/claim.yaml': after.claim },
    { notify: false },
  );
  await cluster.requestReconcile(source(git.url));
  await cluster.untilEvent(owner, new RegExp(`ReconciliationSucceeded: .*${revision}`));
  await expectUntouched(cluster, owner, uid);
});

test('a parent that fails to build delays only a build that drops an object', async ({ cluster, git }) => {
  const [owner, blog] = [app('ledger', fromVars), app('blog')];
  await git.push({
    'root/all.yaml': [owner, blog, before.vars],
    'ledger/claim.yaml': before.claim,
    'blog/post.yaml': configMap('post'),
  });
  await cluster.apply(source(git.url), app('root'));
  for (const one of [owner, blog]) await cluster.untilReady(one);
  const uid = await liveUidOf(cluster, ledger);

  const broken = await git.push({
    'root/all.yaml': [owner, blog, after.vars],
    'root/typo.yaml': 'kind: [oops',
    'ledger/claim.yaml': after.claim,
    'blog/post.yaml': configMap('post', { title: 'new' }),
  });
  await cluster.untilReady(blog, { revision: broken });
  expect(await cluster.untilFailed(owner, 'DependencyNotReady')).toMatch('/root fails to build or apply');

  const revision = await git.push({ 'root/typo.yaml': null });
  await cluster.untilEvent(owner, new RegExp(`ReconciliationSucceeded: .*${revision}`));
  await expectUntouched(cluster, owner, uid);
});

test('only pruning waits for variables that a dependent Kustomization applies', async ({ cluster, git }) => {
  const [owner, settings] = [app('ledger', fromVars), app('settings', { dependsOn: [{ name: 'ledger' }] })];
  await git.push({ 'settings/vars.yaml': before.vars, 'ledger/claim.yaml': before.claim });
  await cluster.apply(before.vars, source(git.url), owner, settings);
  await cluster.untilReady(settings);
  const uid = await liveUidOf(cluster, ledger);

  const revision = await git.push({ 'settings/vars.yaml': after.vars, 'ledger/claim.yaml': after.claim });
  await cluster.untilReady(settings, { revision });
  await cluster.until(
    owner,
    (live) => inventoryNames(live).join() === 'ledger-data' && !conditionIn(live, 'Pruned'),
  );
  expect(await liveUidOf(cluster, ledger)).toBe(uid);
});

test("replacing an optional ConfigMap's variable with a default in one commit recreates nothing", async ({
  cluster,
  git,
}) => {
  const substituteFrom = [{ kind: 'ConfigMap', name: 'vars', optional: true }];
  const owner = app('ledger', { postBuild: { substituteFrom, substituteStrategy: 'Always' } });
  await git.push({ 'root/all.yaml': [owner, before.vars], 'ledger/claim.yaml': before.claim });
  await cluster.apply(source(git.url), app('root'));
  await cluster.untilReady(owner);
  const uid = await liveUidOf(cluster, ledger);

  const revision = await git.push({
    'root/all.yaml': owner,
    'ledger/claim.yaml': claim('${APP:=ledger}-data'),
  });
  await cluster.untilEvent(owner, new RegExp(`ReconciliationSucceeded: .*${revision}`));
  expect(await cluster.names('ConfigMap')).toEqual([]);
  await expectUntouched(cluster, owner, uid);
});

test('a change to a Secret in substituteFrom is applied with no new commit', async ({ cluster, git }) => {
  const shop = app('shop', {
    postBuild: { substitute: { tier: 'gold' }, substituteFrom: [{ kind: 'Secret', name: 'vars' }] },
  });
  await git.push({
    'shop/login.yaml': manifest('v1', 'Secret', 'login', { stringData: { plan: '${tier}-${region}' } }),
  });
  await cluster.apply(source(git.url), secret('vars', { region: 'north' }), shop);
  await cluster.untilReady(shop);

  await cluster.apply(secret('vars', { region: 'south' }));
  const login = secret('login', { plan: 'gold-south' });
  await cluster.until(login, ({ data }) => JSON.stringify(data) === JSON.stringify(login.data));
});

test("an optional ConfigMap's deletion waits for no owner that depends on its reader", async ({
  cluster,
  git,
}) => {
  const owners = [app('infra', optionalVars), app('apps', dependingOn('infra'))];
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
    app('ledger', { ...optionalVars, ...dependingOn('infra') }),
    app('settings', dependingOn('ledger')),
  ];
  await git.push({
    'infra/README.md': '',
    'ledger/README.md': '',
    'settings/README.md': '',
    'settings/vars.yaml': vars,
  });
  await cluster.apply(source(git.url), app('infra', { wait: true }), ledger, settings);
  await cluster.untilReady(settings);

  await git.push({ 'settings/vars.yaml': null, 'infra/rollout.yaml': endlessRollout });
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
    app('settings', dependingOn('infra')),
    reading('shop'),
    reading('blog'),
  ];
  await cluster.apply(source(git.url), ...owners);
  for (const one of owners) await cluster.untilReady(one);

  await controller.daemon.stop();
  const revision = await git.push({ 'infra/rollout.yaml': endlessRollout, ...commit('new') });
  await controller.daemon.start();
  await cluster.untilReady(reading('blog'), { revision });
  expect(await cluster.untilFailed(reading('shop'), 'DependencyNotReady')).toMatch('has yet to apply');
  expect((await cluster.get(configMap('shop-page'))).data).toEqual({ text: 'old old' });
});

test('removing the Kustomization that applies an optional ConfigMap does not block its reader', async ({
  cluster,
  git,
}) => {
  const shop = app('shop', optionalVars);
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
  const owners = [app('infra', optionalVars), app('apps', dependingOn('infra'))];
  await git.push({ 'root/all.yaml': [...owners, vars], 'infra/README.md': '', 'apps/README.md': '' });
  await cluster.apply(source(git.url), app('root'));
  await cluster.untilReady(app('apps'));

  const revision = await git.push({
    'root/all.yaml': owners,
    'apps/vars.yaml': vars,
    'apps/typo.yaml': 'kind: [oops',
  });
  expect(inventoryNames(await cluster.untilReady(app('root'), { revision }))).toContain('vars');
});

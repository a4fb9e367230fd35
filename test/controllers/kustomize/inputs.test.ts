import { kubeconfigOf } from '../../../lab/kube-client.ts';
import {
  conditionIn,
  configMap,
  deployment,
  expect,
  gitRepository,
  labTest,
  secret,
} from '../../support/index.ts';
import { app, claim, inventoried, liveUidOf, source } from './support.ts';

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

test.for([
  ['its parent', 'root', {}],
  ['a sibling', 'settings', {}],
  ['a sibling that waits for a dependency', 'settings', { dependsOn: [{ name: 'root' }] }],
  ['itself', 'ledger', {}],
] as const)(
  'a name and its variable change together, and %s applies the variable',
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

test('the parent reads the same branch through a GitRepository that has not polled yet', async ({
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

test('a broken parent holds back a build that drops an object, and no other', async ({ cluster, git }) => {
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

test('an owner does not wait for a supplier that depends on it, but its prune does', async ({
  cluster,
  git,
}) => {
  const [owner, settings] = [app('ledger', fromVars), app('settings', { dependsOn: [{ name: 'ledger' }] })];
  await git.push({ 'settings/vars.yaml': before.vars, 'ledger/claim.yaml': before.claim });
  await cluster.apply(before.vars, source(git.url), owner, settings);
  await cluster.untilReady(settings);
  const uid = await liveUidOf(cluster, ledger);

  const revision = await git.push({ 'settings/vars.yaml': after.vars, 'ledger/claim.yaml': after.claim });
  await cluster.untilReady(settings, { revision });
  await cluster.until(
    owner,
    (live) => inventoried(live).join() === 'ledger-data' && !conditionIn(live, 'Pruned'),
  );
  expect(await liveUidOf(cluster, ledger)).toBe(uid);
});

test('an optional ConfigMap leaves Git as its variable becomes a default', async ({ cluster, git }) => {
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

test('a prune waits for no owner that applies to a cluster which is down', async ({
  cluster,
  git,
  proxy,
}) => {
  const remote = await proxy(cluster.address.server, { ca: cluster.address.ca });
  remote.inject({ status: 503 });
  const edge = app('edge', { kubeConfig: { secretRef: { name: 'edge' } } });
  await git.push({
    'shop/all.yaml': [configMap('cart'), configMap('promo')],
    'edge/web.yaml': deployment('web'),
  });
  const access = secret('edge', { value: kubeconfigOf({ ...cluster.address, server: remote.url }) });
  await cluster.apply(access, source(git.url), app('shop'), edge);
  await cluster.untilReady(app('shop'));
  await cluster.untilFailed(edge);

  const revision = await git.push({
    'shop/all.yaml': configMap('cart'),
    'edge/web.yaml': deployment('web', 'app:2'),
  });
  expect(inventoried(await cluster.untilReady(app('shop'), { revision }))).toEqual(['cart']);
});

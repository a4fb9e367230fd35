import { helmTest, publish, releaseOf, web } from '../controllers/helm/support.ts';
import { app, claim, inventoryNames, liveUidOf, service, source } from '../controllers/kustomize/support.ts';
import { conditionIn, configMap, expect } from '../support/index.ts';
import { withMovableClock } from './support.ts';

const test = helmTest({ controller: false });

const data = claim('data');
const noWait = { install: { disableWait: true }, upgrade: { disableWait: true } };

test('after the prune deadline, a HelmRelease with a claim is kept while the rest is pruned', async ({
  cluster,
  charts,
  git,
  startController,
}) => {
  const passDeadline = await withMovableClock(startController);
  await publish(cluster, charts, web('1.0.0', data));
  const release = releaseOf('web', noWait);
  await git.push({ 'old/all.yaml': [configMap('promo'), release], 'old/README.md': '', 'new/README.md': '' });
  await cluster.apply(source(git.url), app('old'), app('new'));
  for (const one of [release, app('new')]) await cluster.untilReady(one);
  const uid = await liveUidOf(cluster, data);

  await git.push({ 'old/all.yaml': null, 'new/all.yaml': release, 'new/typo.yaml': 'kind: [oops' });
  await cluster.untilEvent(app('old'), /PruneDelayed: .*new fails to build/);
  passDeadline();
  await cluster.requestReconcile(app('old'));
  const old = await cluster.until(app('old'), (live) => inventoryNames(live).length < 2);
  expect(inventoryNames(old)).toEqual(['web']);
  expect(conditionIn(old, 'Pruned')?.message).toMatch('so Git may still want it');

  await git.push({ 'new/typo.yaml': null });
  await cluster.until(app('old'), (live) => inventoryNames(live).length === 0);
  expect(await liveUidOf(cluster, data)).toBe(uid);
});

test('a wait for variables ends, and the next commit waits again', async ({
  cluster,
  git,
  startController,
}) => {
  const passDeadline = await withMovableClock(startController);
  const owner = app('shop', { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] } });
  const invalid = service('invalid', { ports: [{ port: 999_999 }] });
  const commit = (version: string, ...more) =>
    git.push({
      'root/all.yaml': [owner, configMap('vars', { VERSION: version }), ...more],
      'shop/page.yaml': configMap('page', { text: `${version} \${VERSION}` }),
    });
  const text = async () => (await cluster.get(configMap('page'))).data.text;
  await commit('one');
  await cluster.apply(source(git.url), app('root'));
  await cluster.untilReady(owner);

  const revision = await commit('two', invalid);
  await cluster.untilFailed(owner, 'DependencyNotReady');
  passDeadline();
  await cluster.requestReconcile(owner);
  await cluster.untilReady(owner, { revision });
  expect(await text()).toBe('two one');

  await commit('three', invalid);
  await cluster.untilFailed(owner, 'DependencyNotReady');
  expect(await text()).toBe('two one');
});

test('a renamed HelmRelease that never gets to run still uninstalls the release', async ({
  cluster,
  charts,
  git,
  startController,
}) => {
  const passDeadline = await withMovableClock(startController);
  await publish(cluster, charts, web('1.0.0', configMap('page')));
  const named = (name: string, spec = {}) => releaseOf(name, { releaseName: 'web', ...spec });
  await git.push({ 'root/README.md': '', 'root/release.yaml': named('first') });
  await cluster.apply(source(git.url), app('root'));
  await cluster.untilReady(named('first'));

  await git.push({ 'root/release.yaml': named('second', { of: { version: '9.9.9' } }) });
  await cluster.untilEvent(app('root'), /PruneDelayed: .*second cannot go on/);
  passDeadline();
  await cluster.requestReconcile(app('root'));
  await cluster.untilGone(named('first'));
  expect(await cluster.names('ConfigMap')).toEqual(['page']);
  await git.push({ 'root/release.yaml': null });
  await cluster.untilGone(named('second'));
  expect(await cluster.names('ConfigMap')).toEqual([]);
});

import { valueAt } from '../../../src/base/json.ts';
import { configMap, expect, labTest } from '../../support/index.ts';
import { app, source } from './support.ts';

const test = labTest({ controller: false });

const dependent = (name: string, dependency: object, meta = {}) =>
  app(name, { path: 'empty', dependsOn: [dependency] }, meta);

test('every link of a chain advances, though a commit lands while each link applies', async ({
  cluster,
  git,
  startProxiedController,
}) => {
  const { api } = await startProxiedController();
  const names = ['a', 'b', 'c', 'd'];
  const links = names.map((name, index) =>
    app(name, {
      path: 'link',
      namePrefix: `${name}-`,
      dependsOn: index > 0 ? [{ name: names[index - 1] }] : [],
    }),
  );
  let serial = 0;
  const commit = () => git.push({ 'link/note.yaml': configMap('note', { serial: String(serial++) }) });
  const serialAt = (live) => Number(valueAt(live, 'data', 'serial'));
  await commit();
  await cluster.apply(source(git.url), ...links);
  await cluster.untilReady(links[3]);

  let landing: Promise<unknown> = Promise.resolve();
  const land = () => {
    landing = landing.then(async () => cluster.untilReady(source(''), { revision: await commit() }));
    return landing;
  };
  api.inject({ before: land }, { when: /^PATCH .*\/configmaps\/.-note\?(?!.*dryRun)/ });
  await land();
  await cluster.until(configMap('d-note'), (live) => serialAt(live) > 0);
  // From the end, so that a link which moves on meanwhile is read later than its dependent.
  const serials = [];
  for (const name of names.toReversed()) serials.push(serialAt(await cluster.get(configMap(`${name}-note`))));
  expect(serials).toEqual(serials.toSorted((a, b) => a - b));

  api.clearFaults();
  await landing;
  await cluster.untilReady(links[3], { revision: await commit() });
});

test('a Kustomization that fails with Reverted blocks neither a dependent nor a parent that waits', async ({
  cluster,
  git,
  startController,
}) => {
  await startController();
  const [db, root] = [app('db'), app('root', { wait: true })];
  const web = app('web', { dependsOn: [{ name: 'db' }, { name: 'root' }] });
  const pool = configMap('pool', { size: '1' });
  await git.push({ 'root/db.yaml': db, 'db/pool.yaml': pool, 'web/page.yaml': configMap('page') });
  await cluster.apply(source(git.url), root, web);
  await cluster.untilReady(web);
  for (let round = 0; round < 4; round++) {
    await cluster.until(pool, (live) => valueAt(live, 'data', 'size') === '1');
    await cluster.patch(pool, { data: { size: '2' } }, { fieldManager: 'tuner' });
  }
  await cluster.untilFailed(db, 'Reverted');

  await cluster.untilReady(web, {
    revision: await git.push({ 'web/page.yaml': configMap('page', { v: '2' }) }),
  });
  expect(await cluster.untilFailed(db, 'Reverted')).toMatch('tuner');
});

test('a cycle in dependsOn is named', async ({ startController, cluster, git }) => {
  await startController();
  await git.push({ 'empty/README.md': '' });
  await cluster.apply(
    source(git.url),
    dependent('a', { name: 'b' }),
    dependent('b', { name: 'c' }),
    dependent('c', { name: 'a' }),
  );
  const cycle = await cluster.untilFailed(app('a'), 'DependencyNotReady', /cycle/);
  expect(cycle.replaceAll(`${cluster.namespace}/`, '')).toMatch('a -> b -> c -> a');
});

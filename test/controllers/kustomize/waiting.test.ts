import { conditionIn, configMap, deployment, expect, job, labTest } from '../../support/index.ts';
import { app, source } from './support.ts';

const test = labTest({ args: ['--concurrent=1'] });

test('a health wait holds no worker, keeps dependents back, and ends with a new revision', async ({
  cluster,
  git,
}) => {
  const [db, web, other] = [
    app('db', { wait: true }),
    app('web', { dependsOn: [{ name: 'db' }] }),
    app('other'),
  ];
  await git.push({
    'db/db.yaml': deployment('db', 'app:pending'),
    'web/web.yaml': configMap('web'),
    'other/note.yaml': configMap('note'),
  });
  await cluster.apply(source(git.url), db, web);
  await cluster.until(db, (live) => conditionIn(live, 'Healthy')?.status === 'Unknown');
  expect(await cluster.untilFailed(web, 'DependencyNotReady')).toBe(
    `dependency '${cluster.namespace}/db' is not ready`,
  );
  await cluster.apply(other);
  await cluster.untilReady(other);
  expect(await cluster.names('ConfigMap')).toEqual(['note']);

  await cluster.untilReady(web, {
    revision: await git.push({ 'db/db.yaml': deployment('db', 'app:1.0.0') }),
  });
  expect((await cluster.get(deployment('db'))).status).toMatchObject({
    readyReplicas: 1,
    updatedReplicas: 1,
  });
});

test('healthChecks name what is missing at the timeout, and a failed Job at once', async ({
  cluster,
  git,
}) => {
  const healthChecks = [
    { kind: 'Deployment', name: 'elsewhere' },
    { apiVersion: 'batch/v1', kind: 'Job', name: 'migrate' },
  ];
  await git.push({ 'shop/migrate.yaml': job('migrate') });
  await cluster.apply(source(git.url), app('shop', { healthChecks, timeout: '200ms' }));
  await cluster.untilFailed(
    app('shop'),
    'HealthCheckFailed',
    /timed out after 200ms: .*elsewhere is NotFound/,
  );

  await cluster.apply(app('shop', { healthChecks, force: true }), deployment('elsewhere'));
  const { status } = await cluster.untilReady(app('shop'));
  await git.push({ 'shop/migrate.yaml': job('migrate', 'app:broken') });
  await cluster.untilFailed(app('shop'), 'HealthCheckFailed', /migrate is Failed/);
  expect((await cluster.get(app('shop'))).status?.lastAppliedRevision).toBe(status?.lastAppliedRevision);
});

test('a cycle is named, and readyExpr replaces the test of readiness', async ({ cluster, git }) => {
  const after = (name: string, dependency: object, meta = {}) =>
    app(name, { path: 'empty', dependsOn: [dependency] }, meta);
  await git.push({ 'empty/README.md': '' });
  await cluster.apply(
    source(git.url),
    after('a', { name: 'b' }),
    after('b', { name: 'c' }),
    after('c', { name: 'a' }),
  );
  const cycle = await cluster.untilFailed(app('a'), 'DependencyNotReady', /cycle/);
  expect(cycle.replaceAll(`${cluster.namespace}/`, '')).toMatch('a -> b -> c -> a');

  await cluster.apply(
    after('c', { name: 'missing' }),
    after('a', { name: 'b', readyExpr: 'dep.metadata.labels.v ==' }),
  );
  await cluster.untilFailed(app('a'), 'InvalidCELExpression', /dependsOn\[0\]\.readyExpr/);
  await cluster.apply(
    after(
      'a',
      { name: 'b', readyExpr: 'dep.metadata.labels.v == self.metadata.labels.v' },
      { labels: { v: '2' } },
    ),
  );
  await cluster.untilFailed(app('a'), 'DependencyNotReady');
  await cluster.patch(app('b'), { metadata: { labels: { v: '2' } } });
  await cluster.untilReady(app('a'));
});

import { conditionIn, configMap, deployment, expect, job, labTest } from '../../support/index.ts';
import { app, source, widgetWithCrd } from './support.ts';

const test = labTest({ args: ['--concurrent=1'] });

const shop = app('shop');

test('a wait for health blocks only dependents, until a new revision ends it', async ({ cluster, git }) => {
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

test('a failed Job fails its health check without waiting for the timeout', async ({ cluster, git }) => {
  const healthChecks = [
    { kind: 'Deployment', name: 'elsewhere' },
    { apiVersion: 'batch/v1', kind: 'Job', name: 'migrate' },
  ];
  await git.push({ 'shop/migrate.yaml': job('migrate') });
  await cluster.apply(source(git.url));
  await cluster.apply(app('shop', { healthChecks, force: true }), deployment('elsewhere'));
  const { status } = await cluster.untilReady(app('shop'));
  await git.push({ 'shop/migrate.yaml': job('migrate', 'app:broken') });
  await cluster.untilFailed(app('shop'), 'HealthCheckFailed', /migrate status: 'Failed'/);
  expect((await cluster.get(app('shop'))).status?.lastAppliedRevision).toBe(status?.lastAppliedRevision);
});

test('healthCheckExprs decide whether a custom resource is healthy', async ({ cluster, git }) => {
  const { group, crd, widget } = widgetWithCrd(cluster);
  const healthCheckExprs = [
    {
      apiVersion: `${group}/v1`,
      kind: 'Widget',
      failed: 'status.cut < 0',
      current: 'status.cut == spec.teeth',
    },
  ];
  const cut = (teeth: number) => cluster.patch(widget, { status: { cut: teeth } });
  await git.push({ 'shop/all.yaml': [widget, crd] });
  await cluster.apply(source(git.url), app('shop', { wait: true, healthCheckExprs }));
  await cluster.untilEvent(shop, 'Widget/gear created');

  await cut(-1);
  await cluster.untilFailed(shop, 'HealthCheckFailed', /Widget\/gear status: 'Failed'/);
  await cut(12);
  expect(conditionIn(await cluster.untilReady(shop), 'Healthy')?.status).toBe('True');
  await cluster.delete(shop);
  await cluster.untilGone(crd);
});

/** The waits of a real controller, in which the deadline under test passes at once. */

import { truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { helmTest, releaseOf, settings } from '../controllers/helm/support.ts';
import { app, creating, isNamespaceActive } from '../controllers/kustomize/support.ts';
import { conditionIn, configMap, expect, gitRepository, helmRepository, manifest } from '../support/index.ts';
import { expiringAtOnce, preloading } from './support.ts';

const test = helmTest({ controller: false });

/** By default a source has a minute too, which would pass with the one under test. */
const longTimeout = { timeout: '5m' };

test("a stage or a chart's CRDs time out after a minute, without blocking other objects", async ({
  cluster,
  git,
  charts,
  proxy,
  startController,
}) => {
  const group = `${cluster.namespace}.test`;
  const crd = manifest('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `widgets.${group}`, {
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: 'Widget', plural: 'widgets' },
      versions: [
        { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } },
      ],
    },
  });
  // The CRD is accepted, and never established.
  const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
  api.inject({ status: 201, body: JSON.stringify(crd) }, { when: /^PATCH .*customresourcedefinitions/ });
  await startController({ kubeconfig: await cluster.kubeconfigThrough(api), env: expiringAtOnce(60_000) });

  await git.push({ 'staged/all.yaml': [crd, configMap('later')], 'healthy/cart.yaml': configMap('cart') });
  await charts.publish({
    name: 'web',
    version: '1.0.0',
    files: { 'crds/a.yaml': crd, 'templates/a.yaml': settings() },
  });
  const waiting = [app('staged'), releaseOf('web')];
  await cluster.apply(
    gitRepository('fleet', git.url, longTimeout),
    helmRepository('charts', charts.url, longTimeout),
    ...waiting,
    app('healthy'),
  );

  const refusal =
    /timeout waiting for: \[CustomResourceDefinition\/widgets.* applied only once they are ready/;
  for (const object of waiting) await cluster.untilFailed(object, undefined, refusal);
  await cluster.untilReady(app('healthy'));
  expect(await cluster.names('ConfigMap')).toEqual(['cart']);
});

test.for([
  ['20s', 30_000, '30s'],
  ['1h', 120_000, '2m0s'],
] as const)(
  'with a timeout of %s, a released namespace has %i ms to empty',
  async ([timeout, ms, written], { cluster, git, startController }) => {
    const targetNamespace = cluster.name('shop');
    const shop = app('shop', { targetNamespace, timeout }, creating);
    // A build has deadlines of these lengths too, so an ordinary controller makes it.
    const ordinary = await startController();
    await git.push({ 'shop/cart.yaml': configMap('cart', {}, { finalizers: ['lab.test/stuck'] }) });
    await cluster.apply(gitRepository('fleet', git.url), shop);
    await cluster.untilReady(shop);
    await ordinary.stop();

    await cluster.delete(shop);
    await startController({ env: expiringAtOnce(ms) });
    await cluster.untilEvent(shop, new RegExp(`NamespaceKept: .* after ${written}. Delete it yourself`));
    await cluster.untilGone(shop);
    expect(await isNamespaceActive(cluster, targetNamespace)).toBe(true);
  },
);

test("after 10 minutes, an object whose next owner can't apply it stays until Git drops it", async ({
  cluster,
  git,
  folder,
  startController,
}) => {
  // The controller's date is ahead by a minute for each byte of this file.
  const minutes = join(folder, 'minutes');
  await writeFile(minutes, '');
  const env = preloading(`import { statSync } from 'node:fs';
    const real = Date.now;
    Date.now = () => real() + statSync(${JSON.stringify(minutes)}).size * 60_000;`);
  await startController({ env });
  const [old, next] = [app('old'), app('next', { dependsOn: [{ name: 'absent' }] })];
  await git.push({
    'old/cart.yaml': configMap('cart'),
    'old/promo.yaml': configMap('promo'),
    'next/a.yaml': configMap('a'),
  });
  await cluster.apply(gitRepository('fleet', git.url), old, next);
  await cluster.untilReady(old);
  const revision = await git.push({ 'old/cart.yaml': null, 'next/cart.yaml': configMap('cart') });
  await cluster.untilReady(old, { revision });
  const whyNotPruned = async () => conditionIn(await cluster.get(old), 'Pruned')?.message;

  // Real time passes too, but the test would end before 5 minutes of it had.
  await truncate(minutes, 5);
  await cluster.reconcile(old);
  expect(await whyNotPruned()).toMatch(/next has yet to apply .* Pruning of ConfigMap\S+cart waits/);
  expect(await cluster.names('ConfigMap')).toEqual(['cart', 'promo']);

  await truncate(minutes, 10);
  await cluster.reconcile(old);
  expect(await whyNotPruned()).toMatch(/cart is kept, because \S+next has yet to apply/);
  expect(await cluster.names('ConfigMap')).toEqual(['cart', 'promo']);

  await git.push({ 'next/cart.yaml': null });
  await cluster.untilGone(configMap('cart'));
});

test.for([
  ['no more commits come', false],
  ['each wait is cut short by a commit', true],
] as const)(
  'an overlap is reported in the end, though a user of the source never builds and %s',
  async ([, isBusy], { cluster, git, startController }) => {
    const env = preloading(`const real = performance.now.bind(performance);
      performance.now = () => real() * 10;`);
    await startController({ env, args: ['--watch-label-selector=!shard'] });
    await git.push({ 'first/cart.yaml': configMap('cart'), 'second/cart.yaml': configMap('cart') });
    const stopped = app('stopped', {}, { labels: { shard: 'other' } });
    const fleet = gitRepository('fleet', git.url);
    await cluster.apply(stopped, fleet, app('first'), app('second'));
    let commits = 0;
    const reasonsAfterCommit = async () => {
      await git.push({ 'notes.txt': String(commits++) });
      await cluster.reconcile(fleet);
      return (await cluster.events(app('second'))).map(({ reason }) => reason);
    };
    if (isBusy) await expect.poll(reasonsAfterCommit, { interval: 500 }).toContain('Overlap');
    await cluster.untilEvent(app('second'), /Overlap: ConfigMap\S+ is also declared by/);
    await cluster.untilReady(app('second'));
  },
);

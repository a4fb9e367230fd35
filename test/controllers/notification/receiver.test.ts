import { createHash, createHmac } from 'node:crypto';
import { Readable } from 'node:stream';
import type { KubeObject } from '../../../src/base/objects.ts';
import {
  type Cluster,
  configMap,
  expect,
  gitRepository,
  labTest,
  manifest,
  secret,
} from '../../support/index.ts';
import { receiver } from './support.ts';

const test = labTest({ args: ['--no-cross-namespace-refs'] });

const TOKEN = 'a-token-for-tests';
const token = secret('token', { token: TOKEN });
const sign = (body: string) => `sha256=${createHmac('sha256', TOKEN).update(body).digest('hex')}`;

/** It fetches nothing, and only collects requests. */
const idle = (name: string, meta?: object) =>
  gitRepository(name, 'http://127.0.0.1/none', { suspend: true }, meta);
const source = (name: string, rest?: object) => ({ kind: 'GitRepository', name, ...rest });

async function requestOn(cluster: Cluster, object: KubeObject) {
  return (await cluster.get(object)).metadata.annotations?.['reconcile.fluxcd.io/requestedAt'];
}

async function pathOf(cluster: Cluster, hook: KubeObject): Promise<string> {
  return String((await cluster.untilReady(hook)).status?.webhookPath);
}

async function post(url: string, headers: Record<string, string> = {}, body = '{}'): Promise<number> {
  const response = await fetch(url, { method: 'POST', headers, body });
  await response.text();
  return response.status;
}

test("Gitea's webhook fetches a push without waiting for the interval", async ({
  cluster,
  git,
  controller,
}) => {
  const hooked = await git.another({ hooks: true });
  await hooked.push({ 'cart.yaml': configMap('cart') });
  const repository = gitRepository('shop', hooked.url);
  const hook = receiver('gitea', 'github', [source('shop')], { events: ['ping', 'push'] });
  await cluster.apply(token, repository, hook);
  await cluster.untilReady(repository);

  const path = await pathOf(cluster, hook);
  expect(path).toBe(
    `/hook/${createHash('sha256').update(`${TOKEN}gitea${cluster.namespace}`).digest('hex')}`,
  );
  const config = { url: controller.urls.receiver + path, content_type: 'json', secret: TOKEN };
  await hooked.api('POST', '/hooks', { type: 'gitea', active: true, events: ['push'], config });

  const revision = await hooked.push({ 'promo.yaml': configMap('promo') }, { notify: false });
  await cluster.untilReady(repository, { revision });
  expect(controller.daemon.logTail()).not.toContain(path);
});

test('a body over the limit is refused, even if signed or of no stated length', async ({
  cluster,
  controller,
}) => {
  const hook = receiver('hook', 'generic-hmac', [source('shop')]);
  await cluster.apply(token, idle('shop'), hook);
  const url = controller.urls.receiver + (await pathOf(cluster, hook));
  const largest = 'x'.repeat(3 * 1024 * 1024);
  const headers = { 'x-signature': sign(`${largest}x`) };

  expect(await post(url, headers, `${largest}x`)).toBe(413);
  const body = Readable.from([Buffer.from(largest), Buffer.from('x')]);
  expect((await fetch(url, { method: 'POST', headers, body, duplex: 'half' })).status).toBe(413);
  expect(await requestOn(cluster, idle('shop'))).toBeUndefined();
  expect(await post(url, { 'x-signature': sign(largest) }, largest)).toBe(200);
});

test('a missing object, or one whose filter fails, stops no other', async ({ cluster, controller }) => {
  const web = { labels: { tier: 'web' } };
  const objects = [
    idle('cart', { ...web, annotations: { app: 'cart' } }),
    idle('blog', web),
    idle('cart-db'),
    idle('always'),
  ];
  const hook = receiver('hook', 'generic', [
    source('gone'),
    source('*', { matchLabels: web.labels, filter: 'res.metadata.annotations.app == req.app' }),
    source('always'),
  ]);
  await cluster.apply(token, ...objects, hook);
  const url = controller.urls.receiver + (await pathOf(cluster, hook));

  expect(await post(url, { 'content-type': 'application/json' }, '{"app":"cart"}')).toBe(500);
  const requested = await Promise.all(
    objects.map(async (object) => Boolean(await requestOn(cluster, object))),
  );
  expect(requested).toEqual([true, false, false, true]);
  await cluster.untilEvent(hook, /ResourceNotFound: .*gone/);
  await cluster.untilEvent(hook, /CELEvaluationFailed: .*blog/);
});

test("a webhook path copied into another Receiver's status has no effect", async ({
  cluster,
  controller,
}) => {
  const ours = receiver('ours', 'generic', [source('shop')]);
  const copy = receiver('copy', 'generic', [source('other')], { secretRef: { name: 'absent' } });
  await cluster.apply(token, idle('shop'), idle('other'), ours, copy);
  const path = await pathOf(cluster, ours);
  const call = (at: string) => post(controller.urls.receiver + at);

  await cluster.untilFailed(copy, 'TokenNotFound');
  await cluster.patch(copy, { status: (await cluster.get(ours)).status }, { subresource: 'status' });
  expect(await call(path)).toBe(200);
  expect(await requestOn(cluster, idle('other'))).toBeUndefined();
});

test('a webhook path changes with its token', async ({ cluster, controller }) => {
  const ours = receiver('ours', 'generic', [source('shop')]);
  await cluster.apply(token, idle('shop'), ours);
  const path = await pathOf(cluster, ours);
  const call = (at: string) => post(controller.urls.receiver + at);

  await cluster.apply(secret('token', { token: 'a-rotated-token' }));
  const rotated = await cluster.until(ours, ({ status }) => status?.webhookPath !== path);
  const newPath = String(rotated.status?.webhookPath);
  expect([await call(path), await call(newPath)]).toEqual([404, 200]);
});

test("another namespace's object needs a Grant, for as long as it is used", async ({
  cluster,
  controller,
}) => {
  const namespace = await cluster.addNamespace('owner');
  const shared = idle('fleet', { namespace });
  const hook = receiver('hook', 'generic', [source('fleet', { namespace })]);
  await cluster.apply(token, shared, hook);
  await cluster.untilFailed(hook, 'AccessDenied');

  const spec = { to: { namespaces: [cluster.namespace] }, resources: [source('fleet')] };
  const grant = manifest('fairlead.dev/v1', 'Grant', 'fleet', { spec }, { namespace });
  await cluster.apply(grant);
  const url = controller.urls.receiver + (await pathOf(cluster, hook));
  expect(await post(url)).toBe(200);
  expect(await requestOn(cluster, shared)).toBeDefined();

  await cluster.delete(grant);
  await cluster.untilFailed(hook, 'AccessDenied');
  const request = await requestOn(cluster, shared);
  expect(await post(url)).toBe(500);
  expect(await requestOn(cluster, shared)).toBe(request);
});

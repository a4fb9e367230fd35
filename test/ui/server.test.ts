import { text } from 'node:stream/consumers';
import type { Delta, Detail } from '../../src/ui/protocol.ts';
import { fluxLease } from '../cli/run/support.ts';
import { expect, fairlead, gitRepository, kustomization, labTest } from '../support/index.ts';
import {
  bearer,
  linesOf,
  modelOf,
  send,
  signIn,
  tenantRights,
  tenantThrough,
  tokenOf,
  uiFor,
} from './support.ts';

const test = labTest({ controller: false });

const READ = ['get', 'list', 'watch'];

const statusOf = async (...call: Parameters<typeof send>) => (await send(...call)).destroy().statusCode;

test('the page is served with a strict policy, and no other file is', async ({ cluster }) => {
  const ui = await uiFor(cluster.kubeconfig, '-n', cluster.namespace);

  const page = await send(ui, 'GET /');
  expect(page.headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(await text(page)).not.toMatch(/https?:/);
  for (const path of ['/../../package.json', '/%2e%2e/serve.js', '//etc/passwd', '/preact.LICENSE'])
    expect(await statusOf(ui, `GET ${path}`), path).toBe(404);
});

test('the API answers 401 without a session', async ({ cluster }) => {
  const ui = await uiFor(cluster.kubeconfig, '-n', cluster.namespace);
  const token = bearer(tokenOf(ui));
  const actions = ['reconcile', 'suspend', 'resume', 'refresh'].map((action) => `POST /api/${action}`);
  for (const route of ['GET /api/feed', 'GET /api/detail', ...actions])
    for (const headers of [{}, bearer('guess'), token])
      expect(await statusOf(ui, route, headers), route).toBe(401);
  expect(await statusOf(ui, 'POST /api/session')).toBe(401);
});

test("a link's token opens one session, once", async ({ cluster }) => {
  const ui = await uiFor(cluster.kubeconfig, '-n', cluster.namespace);
  const { port } = new URL(ui.link());
  const token = bearer(tokenOf(ui));
  const opened = await send(ui, 'POST /api/session', token);
  const session = bearer(await text(opened));
  expect(opened.headers['set-cookie']).toBeUndefined();
  expect(await statusOf(ui, 'POST /api/session', token)).toBe(401);
  expect(await statusOf(ui, 'POST /api/session', session)).toBe(401);
  expect(await statusOf(ui, 'GET /api/feed', await signIn(ui))).toBe(200);
  expect(await statusOf(ui, 'GET /api/feed', { ...session, host: `localhost:${port}` })).toBe(200);
  expect(await statusOf(ui, 'GET /api/suspend', session)).toBe(404);
});

test('a request from another host or origin is refused, even with a session', async ({ cluster }) => {
  const ui = await uiFor(cluster.kubeconfig, '-n', cluster.namespace);
  const { port } = new URL(ui.link());
  const session = await signIn(ui);
  const strangers = [
    { host: `rebound.example:${port}` },
    { host: `127.0.0.1.rebound.example:${port}` },
    { host: '127.0.0.1:1' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
  ];
  for (const headers of strangers)
    for (const route of ['GET /', 'GET /api/feed', 'POST /api/refresh'])
      expect(await statusOf(ui, route, { ...session, ...headers }), JSON.stringify(headers)).toBe(403);
});

test('a port that is taken is reported with a fix', async ({ cluster }) => {
  const ui = await uiFor(cluster.kubeconfig, '-n', cluster.namespace);
  const { port } = new URL(ui.link());
  const second = await fairlead(['ui', '--kubeconfig', cluster.kubeconfig, '--port', port]);
  expect(second).toMatchObject({ code: 1, stderr: expect.stringMatching('Choose another port') });
});

test("a tenant's feed and actions follow their own rights, also across an outage", async ({
  cluster,
  proxy,
  folder,
}) => {
  const [own, other] = [cluster.namespace, await cluster.addNamespace('platform')];
  const [shop, cart, fleet] = [
    `Kustomization/${own}/shop`,
    `Kustomization/${own}/cart`,
    `GitRepository/${other}/fleet`,
  ];
  const spec = { sourceRef: { kind: 'GitRepository', name: 'fleet', namespace: other } };
  await cluster.apply(
    ...tenantRights(cluster, READ),
    gitRepository('fleet', 'https://git.example.com/fleet.git', {}, { namespace: other }),
    kustomization('theirs', spec, { namespace: other }),
    gitRepository('own', 'https://robot:hunter2hunter2@git.example.com/own.git'),
    kustomization('shop', spec),
  );
  const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
  const ui = await uiFor(await tenantThrough(api.url, cluster, folder));
  const session = await signIn(ui);
  const feed = await linesOf<Delta>(ui, 'GET /api/feed', session);
  const status = () => feed.at(-1)?.status;

  await expect.poll(status).toMatchObject({ loaded: true, forbidden: false });
  expect([...modelOf(feed).items.keys()].sort()).toEqual([fleet, `GitRepository/${own}/own`, shop].sort());
  expect(modelOf(feed).items.get(fleet)?.state).toBe('unseen');
  expect(status()?.gaps.join()).toMatch(other);
  const lists = api.requests.filter(({ path }) => path.includes('limit=')).map(({ path }) => path);
  expect(lists.filter((path) => path.includes(`/${own}/kustomizations`))).toHaveLength(1);

  const source = await linesOf<Detail>(ui, `GET /api/detail?id=GitRepository/${own}/own`, session);
  await expect
    .poll(() => source.at(-1))
    .toMatchObject({ events: [], actions: ['reconcile', 'suspend'], mayAct: false });
  expect(source.at(-1)?.facts).toContainEqual(['URL', 'https://***@git.example.com/own.git']);

  api.dropConnections();
  await cluster.apply(kustomization('cart', spec));
  await expect.poll(() => feed.at(-1)?.items.put.map(({ id }) => id)).toEqual([cart]);
  await cluster.delete(kustomization('cart'));
  await expect.poll(() => feed.at(-1)?.items).toEqual({ put: [], removed: [cart] });
  expect(
    feed.filter(({ status }) => status.trouble),
    'a reset is no outage',
  ).toEqual([]);

  expect(await statusOf(ui, `POST /api/suspend?id=${shop}`, session)).toBe(403);
  expect(await statusOf(ui, `POST /api/suspend?id=${fleet}`, session)).toBe(404);
  await cluster.apply(...tenantRights(cluster, [...READ, 'patch']));
  await expect.poll(() => statusOf(ui, `POST /api/suspend?id=${shop}`, session)).toBe(204);
  await expect.poll(() => modelOf(feed).items.get(shop)?.state).toBe('suspended');
  expect(await statusOf(ui, `POST /api/reconcile?id=${shop}`, session)).toBe(400);

  api.inject({ status: 500 });
  api.dropConnections();
  await expect.poll(() => status()?.trouble).toMatch('500');
  expect(modelOf(feed).items.has(shop)).toBe(true);

  await cluster.delete(...tenantRights(cluster, READ));
  api.clearFaults();
  await expect.poll(() => [status()?.trouble, status()?.forbidden]).toEqual([undefined, true]);
  expect(modelOf(feed).items.size).toBe(0);
});

test('the feed says while Flux runs that Fairlead stands by', async ({ cluster }) => {
  const lease = fluxLease('kustomize-controller-leader-election');
  await cluster.apply(kustomization('shop'));
  const ui = await uiFor(cluster.kubeconfig, '-n', cluster.namespace);
  const feed = await linesOf<Delta>(ui, 'GET /api/feed', await signIn(ui));
  const standby = () => feed.at(-1)?.status.standby;

  await cluster.apply(lease);
  await expect.poll(standby).toEqual([expect.stringMatching(/kustomize-controller holds the Lease/)]);
  await cluster.delete(lease);
  await expect.poll(standby).toEqual([]);
});

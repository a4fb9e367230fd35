import { fluxLease, released, untilStandingBy } from '../../cli/run/support.ts';
import { userWith } from '../../cli/support.ts';
import {
  type Cluster,
  expect,
  gitRepository,
  kustomization,
  labTest,
  manifest,
  secret,
} from '../../support/index.ts';
import { linesOf, modelOf, signIn, uiFor } from '../../ui/support.ts';
import { alert, alertsAreLive, type Call, jsonIn, provider, standInServer } from './support.ts';

const test = labTest({ args: ['--no-cross-namespace-refs'] });

const sources = [{ kind: 'GitRepository', name: '*' }];
const CONDITIONS = 'status.fairlead.dev/conditions';

/** Fails at once, with one Warning event. */
const failing = (name: string, meta?: object) =>
  gitRepository(name, 'http://127.0.0.1:1/none', { secretRef: { name: 'absent' } }, meta);

/** With no reason, waits until the Alert is not failing. */
const untilShown = (cluster: Cluster, name: string, reason?: string) =>
  cluster.until(alert(name, []), ({ metadata: { annotations } }) =>
    reason ? annotations?.[CONDITIONS]?.includes(reason) : !annotations?.[CONDITIONS],
  );

test("get, trace and the page show an Alert as failing for as long as its Provider can't work", async ({
  cluster,
  controller,
}) => {
  const server = await standInServer(({ path }) => [path === '/revoked-path' ? 403 : 200, {}]);
  const run = userWith(cluster.kubeconfig, cluster, '-n', cluster.namespace);
  const ui = await uiFor(cluster.kubeconfig, '-n', cluster.namespace);
  const deltas = await linesOf<never>(ui, 'GET /api/feed', await signIn(ui));
  const onPage = () => modelOf(deltas).items.get(`Alert/${cluster.namespace}/chat`)?.state;

  await cluster.apply(provider('chat', 'slack', { secretRef: { name: 'hook' } }), alert('chat', sources));
  await cluster.untilEvent(alert('chat', []), 'SecretNotFound');
  await expect
    .poll(async () => (await run('get alerts')).stdout)
    .toMatch(/chat +False +False +Provider chat: .*hook/);
  await expect.poll(async () => (await run('get alert-providers')).stdout).toMatch(/chat +False +False/);
  expect((await run('trace alert/chat')).stdout).toMatch(/SecretNotFound.*Create it/s);
  await expect.poll(onPage).toBe('failed');

  await cluster.apply(secret('hook', { address: `${server.url}/revoked-path` }));
  await untilShown(cluster, 'chat');
  await expect.poll(onPage).toBe('ready');

  await cluster.apply(failing('shop'));
  const refused = await untilShown(cluster, 'chat', 'NotificationDispatchFailed');
  expect(refused.metadata.annotations?.[CONDITIONS]).not.toMatch(/127\.0\.0\.1|revoked-path/);
  await controller.daemon.restart();
  await alertsAreLive(cluster);
  expect((await run('get alerts chat')).stdout).toMatch(
    /chat +False +False +the last event was not sent: .*403/,
  );

  await cluster.apply(secret('hook', { address: `${server.url}/new` }));
  await untilShown(cluster, 'chat');
});

test('a failing Alert is neither drift nor ill health for the Kustomization that applies it', async ({
  cluster,
  git,
}) => {
  const broken = alert('orphan', sources);
  const app = kustomization('app', {
    sourceRef: { kind: 'GitRepository', name: 'app' },
    wait: true,
    targetNamespace: cluster.namespace,
  });
  await git.push({ 'alert.yaml': broken });
  await cluster.apply(gitRepository('app', git.url), app);
  await cluster.untilReady(app);
  const { metadata } = await untilShown(cluster, 'orphan', 'ProviderNotFound');
  await cluster.reconcile(app);
  await cluster.untilReady(app);
  expect((await cluster.get(broken)).metadata.resourceVersion).toBe(metadata.resourceVersion);
});

test("an Alert isn't marked while Flux's notification-controller sends for it", async ({
  cluster,
  controller,
}) => {
  const lease = 'notification-controller-leader-election';
  await cluster.apply(fluxLease(lease), provider('other', 'generic', { address: 'http://127.0.0.1:1' }));
  await untilStandingBy(controller, { Provider: 1 });
  const orphan = alert('orphan', sources);
  await cluster.apply(orphan);
  await cluster.untilEvent(orphan, 'ProviderNotFound');
  // The second run shows that the first has ended.
  await cluster.patch(orphan, { spec: { providerRef: { name: 'absent' } } });
  await cluster.untilEvent(orphan, 'absent');
  expect((await cluster.get(orphan)).metadata.annotations?.[CONDITIONS]).toBeUndefined();

  await cluster.apply(fluxLease(lease, released));
  await untilShown(cluster, 'orphan', 'ProviderNotFound');
});

test('an Alert hears the namespaces that match its pattern and grant it their events', async ({
  cluster,
}) => {
  const server = await standInServer();
  const [granting, closed, other] = [
    await cluster.addNamespace('team-a'),
    await cluster.addNamespace('team-b'),
    await cluster.addNamespace('other'),
  ];
  const watcher = alert('teams', [{ ...sources[0], namespace: cluster.name('team-*') }]);
  await cluster.apply(provider('teams', 'generic', { address: server.url }), watcher);
  await untilShown(cluster, 'teams', 'no namespace that matches');

  const spec = { to: { namespaces: [cluster.namespace] }, resources: [{ ...sources[0], access: 'status' }] };
  for (const namespace of [other, granting])
    await cluster.apply(manifest('fairlead.dev/v1', 'Grant', 'events', { spec }, { namespace }));
  await untilShown(cluster, 'teams');
  for (const namespace of [closed, other, cluster.namespace, granting]) {
    await cluster.apply(failing('shop', { namespace }));
    await cluster.untilEvent(failing('shop', { namespace }), 'absent');
  }
  await expect
    .poll(() => server.calls.map((call) => jsonIn(call).involvedObject.namespace))
    .toEqual([granting]);

  const malformed = alert('malformed', [{ ...sources[0], namespace: '/team-(/' }], {
    providerRef: { name: 'teams' },
  });
  await cluster.apply(malformed);
  await untilShown(cluster, 'malformed', 'InvalidPattern');
});

const onCommit = { annotations: { 'event.toolkit.fluxcd.io/commit': 'a'.repeat(40) } };

test.for([
  ['github', "GitHub's 403 for a used-up quota", 403, { 'x-ratelimit-remaining': '0' }],
  ['github', "GitHub's secondary limit", 403, { 'retry-after': '3' }],
  ['gitlab', "GitLab's 409", 409, {}],
] as const)(
  'a commit status on %s is sent later after %s',
  async ([type, , status, headers], { cluster }) => {
    let opensAt: number | undefined;
    const taken: Call[] = [];
    const server = await standInServer((call) => {
      if (call.method === 'GET') return [200, []];
      opensAt ??= Math.ceil(Date.now() / 1000) + 3;
      if (Date.now() < opensAt * 1000) return [status, {}, { ...headers, 'x-ratelimit-reset': `${opensAt}` }];
      return [201, taken.push(call)];
    });
    const spec = { address: `${server.url}/acme/fleet`, secretRef: { name: 'forge' } };
    await cluster.apply(
      secret('forge', { token: 'a-token' }),
      provider('ci', type, spec),
      alert('ci', sources),
    );
    await alertsAreLive(cluster);
    await cluster.apply(failing('shop', onCommit));
    await expect.poll(() => taken.map(jsonIn)).toMatchObject([{ description: 'authentication failed' }]);
    await untilShown(cluster, 'ci');
  },
);

test("a status that had to wait doesn't replace a newer one from another Alert", async ({ cluster, git }) => {
  const taken: string[] = [];
  const server = await standInServer((call) => {
    if (call.method === 'GET') return [200, []];
    const { state, name } = jsonIn(call);
    return state === 'failed' && taken.length === 0 ? [409, {}] : [201, taken.push(`${name} ${state}`)];
  });
  const spec = {
    address: `${server.url}/acme/fleet`,
    secretRef: { name: 'forge' },
    commitStatusExpr: 'event.involvedObject.name',
  };
  const providerRef = { name: 'ci' };
  await cluster.apply(secret('forge', { token: 'a-token' }), provider('ci', 'gitlab', spec));
  await cluster.apply(alert('errors', sources, { providerRef, eventSeverity: 'error' }));
  await cluster.apply(alert('successes', sources, { providerRef, inclusionList: ['^stored'] }));
  await alertsAreLive(cluster);

  await git.push({ 'README.md': '' });
  await cluster.apply(failing('shop', onCommit));
  await untilShown(cluster, 'errors', '409');
  await cluster.apply(gitRepository('shop', git.url, {}, onCommit));
  await expect.poll(() => taken).toEqual(['shop success']);
  // It queues behind the older status.
  await cluster.apply(failing('last', onCommit));
  await expect.poll(() => taken).toEqual(['shop success', 'last failed']);
});

test("a new token doesn't wait out the rate limit of the old one", async ({ cluster }) => {
  const taken: Call[] = [];
  const server = await standInServer((call) => {
    if (call.headers.authorization?.includes('used-up')) return [429, {}, { 'retry-after': '3600' }];
    return call.method === 'GET' ? [200, []] : [201, taken.push(call)];
  });
  const spec = { address: `${server.url}/acme/fleet`, secretRef: { name: 'forge' } };
  await cluster.apply(
    secret('forge', { token: 'used-up' }),
    provider('ci', 'github', spec),
    alert('ci', sources),
  );
  await alertsAreLive(cluster);
  await cluster.apply(failing('shop', onCommit));
  await untilShown(cluster, 'ci', '429');
  await cluster.apply(secret('forge', { token: 'a-new-token' }));
  await expect.poll(() => taken).toHaveLength(1);
});

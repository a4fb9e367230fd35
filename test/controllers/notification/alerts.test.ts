import { configMap, expect, gitRepository, labTest, manifest, secret } from '../../support/index.ts';
import { alert, alertsAreLive, jsonIn, provider, standInServer } from './support.ts';

const test = labTest({ args: ['--no-cross-namespace-refs', '--watch-label-selector=!shard'] });

const sources = [{ kind: 'GitRepository', name: '*' }];

/** Fails at once and permanently, with one Warning event. */
const failing = (name: string, meta?: object) =>
  gitRepository(name, 'http://127.0.0.1/none', { secretRef: { name: 'absent' } }, meta);

test('severity, names, labels and patterns choose the events, and a repeat is left out', async ({
  cluster,
  git,
}) => {
  const server = await standInServer();
  const rules = {
    errors: alert('errors', [{ kind: 'FluxInstance', name: '*' }, ...sources], { eventSeverity: 'error' }),
    labelled: alert('labelled', [{ ...sources[0], matchLabels: { tier: 'web' } }]),
    patterns: alert('patterns', sources, { inclusionList: ['absent'], exclusionList: ['(?i)ABSENT-TOO'] }),
    // The shard's selector doesn't match it, and it still gets the shard's events.
    named: {
      ...alert('named', [{ kind: 'GitRepository', name: 'last' }]),
      metadata: { name: 'named', labels: { shard: 'b' } },
    },
  };
  for (const [name, rule] of Object.entries(rules))
    await cluster.apply(provider(name, 'generic', { address: `${server.url}/${name}` }), rule);
  await alertsAreLive(cluster);

  const web = { labels: { tier: 'web' } };
  await git.push({ 'cart.yaml': configMap('cart') });
  await cluster.apply(gitRepository('good', git.url, {}, web));
  await cluster.untilEvent(gitRepository('good', git.url), 'NewArtifact');
  for (const name of ['absent', 'absent-too', 'absent']) {
    await cluster.apply(gitRepository('bad', git.url, { secretRef: { name } }));
    await cluster.untilFailed(failing('bad'));
  }
  await cluster.apply(failing('last', web));

  const namesAt = (path: string) => server.posts(`/${path}`).map((call) => jsonIn(call).involvedObject.name);
  await expect
    .poll(() => Object.keys(rules).map(namesAt))
    .toEqual([['bad', 'bad', 'last'], ['good', 'last'], ['bad', 'last'], ['last']]);
});

test('a failed delivery is a Warning event that shows no address or token', async ({ cluster }) => {
  let refusals = 1;
  const server = await standInServer(({ path }) => {
    if (path.startsWith('/flaky')) return refusals-- > 0 ? [503, {}] : [200, {}];
    if (path.endsWith('chat.postMessage')) return [200, { ok: false, error: 'channel_not_found' }];
    return path.startsWith('/silent') ? undefined : [403, { message: `no ${path} for a-token-for-tests` }];
  });
  const faults = {
    pager: [provider('pager', 'telegram'), 'InvalidConfig: Provider pager: the Provider has no channel'],
    late: [provider('late', 'generic', { secretRef: { name: 'late' } }), 'SecretNotFound'],
    refused: [
      provider('refused', 'slack', { secretRef: { name: 'refused' } }),
      '403 Forbidden (no *** for ***)',
    ],
    bot: [provider('bot', 'slack', { address: `${server.url}/api/chat.postMessage` }), 'channel_not_found'],
    flaky: [provider('flaky', 'generic', { address: `${server.url}/flaky` }), '503'],
  } as const;
  await cluster.apply(
    secret('refused', { address: `${server.url}/services/hidden-path`, token: 'a-token-for-tests' }),
    provider('silent', 'generic', { address: `${server.url}/silent`, timeout: '10m' }),
    alert('silent', sources),
  );
  for (const [name, [one]] of Object.entries(faults)) await cluster.apply(one, alert(name, sources));
  await alertsAreLive(cluster);
  await cluster.apply(failing('shop'));

  await cluster.untilEvent(faults.pager[0], 'InvalidConfig: the Provider has no channel');
  for (const [name, [, expected]] of Object.entries(faults)) {
    const { type, message } = await cluster.untilEvent(alert(name, []), expected);
    expect(type).toBe('Warning');
    expect(message).not.toMatch(/127\.0\.0\.1|hidden-path|a-token/);
  }

  // What could not be sent arrives later, and a Provider that never answers holds up nothing.
  await cluster.apply(secret('late', { address: `${server.url}/flaky/late` }), failing('other'));
  await cluster.untilFailed(failing('other'));
  const delivered = (path: string) => server.calls.filter((call) => call.path === path).length;
  await expect.poll(() => ['/flaky', '/flaky/late', '/silent'].map(delivered)).toEqual([3, 2, 1]);
});

const repeating = labTest({ args: ['--rate-limit-interval=1ms'] });

repeating(
  'Alertmanager hears of a failure for as long as it lasts, and others hear once',
  async ({ cluster }) => {
    const server = await standInServer();
    for (const type of ['alertmanager', 'generic'])
      await cluster.apply(provider(type, type, { address: `${server.url}/${type}` }), alert(type, sources));
    await alertsAreLive(cluster);
    await cluster.apply(failing('shop'));

    await expect.poll(() => server.posts('/alertmanager').length).toBeGreaterThan(2);
    const [first, ...repeats] = server.posts('/alertmanager').map((call) => jsonIn(call)[0].labels);
    for (const labels of repeats) expect(labels).toEqual(first);
    await expect.poll(() => server.posts('/generic')).toHaveLength(1);
  },
);

test("another namespace's events need a Grant", async ({ cluster }) => {
  const server = await standInServer();
  const namespace = await cluster.addNamespace('owner');
  const watcher = alert('watcher', [{ ...sources[0], namespace }, ...sources]);
  await cluster.apply(provider('watcher', 'generic', { address: server.url }), watcher);
  await cluster.untilEvent(watcher, /AccessDenied: .* for a Grant/);
  const names = () => server.calls.map((call) => jsonIn(call).involvedObject.name);

  await cluster.apply(failing('private', { namespace }));
  await cluster.untilEvent(failing('private', { namespace }), 'absent');
  await cluster.apply(failing('own'));
  await expect.poll(names).toEqual(['own']);

  const spec = { to: { namespaces: [cluster.namespace] }, resources: sources };
  const grant = manifest('fairlead.dev/v1', 'Grant', 'events', { spec }, { namespace });
  await cluster.apply(grant);
  await cluster.untilReady(grant);
  await cluster.apply(failing('shared', { namespace }));
  await expect.poll(names).toEqual(['own', 'shared']);
});

test("a Provider that holds Flux's finalizer can be deleted", async ({ cluster }) => {
  const left = provider('left', 'telegram', {}, { finalizers: ['finalizers.fluxcd.io'] });
  await cluster.apply(left);
  await cluster.delete(left);
  await cluster.untilGone(left);
});

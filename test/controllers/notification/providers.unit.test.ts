import { createHmac, generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { notifiers } from '../../../src/controllers/notification/providers/notifiers.ts';
import { failure, open, send } from './send.ts';
import { jsonIn, standInServer } from './support.ts';

test('Slack gets a long message whole, and Discord gets both of its ends within 6,000 characters', async () => {
  const server = await standInServer();
  const message = `cause ${'_'.repeat(12_000)} fix`;
  const metadata = Object.fromEntries(Array.from({ length: 40 }, (_, key) => [key, 'x'.repeat(2000)]));
  for (const type of ['slack', 'discord']) await send(type, server.url, { message, metadata });
  const [slack, discord] = server.calls.map((call) => jsonIn(call).attachments[0]);
  expect(slack.text).toBe(message);
  expect(discord.text).toMatch(/^cause .* … .* fix$/);
  const fields = discord.fields.map(({ title, value }: Record<string, string>) => `${title}${value}`);
  expect([discord.author_name, discord.text, ...fields].join('').length).toBeLessThan(6000);
});

test('Webex gets both ends of a long message within its limit', async () => {
  const server = await standInServer();
  await send('webex', server.url, { message: `cause ${'_'.repeat(12_000)} fix` });
  const { markdown } = jsonIn(server.calls[0]);
  expect(markdown).toMatch(/cause .* … .* fix/);
  expect(Buffer.byteLength(markdown)).toBeLessThan(7439);
});

test("the link of a Bitbucket status doesn't show the password in the address", async () => {
  const server = await standInServer(() => [200, {}]);
  const repository = `${server.url}/scm/acme/fleet.git`;
  const event = { metadata: { revision: `main@sha1:${'a'.repeat(40)}` } };
  await send('bitbucketserver', repository.replace('//', '//ada:hunter2@'), event, { token: 'a-token' });
  expect(jsonIn(server.calls.at(-1)).url).toBe(repository);
});

test("a GitHub App edits its own comment, not a copy, and a message can't mention or command", async () => {
  const body = '<!-- flux-pr-comment-key:one/Kustomization/shop/cart -->';
  const comments = [
    { id: 1, body },
    { id: 2, body, performed_via_github_app: { id: 42 } },
  ];
  const server = await standInServer(({ path }) =>
    path.endsWith('/access_tokens')
      ? [201, { token: 'a-token', expires_at: '2030-01-01T00:00:00Z' }]
      : [200, comments],
  );
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const app = {
    githubAppID: '42',
    githubAppInstallationID: '1',
    githubAppBaseURL: server.url,
    githubAppPrivateKey: privateKey.export({ format: 'pem', type: 'pkcs8' }).toString(),
  };
  const event = { message: 'ask @ada\n/merge', metadata: { change_request: '7' } };
  await send('githubpullrequestcomment', `${server.url}/acme/fleet`, event, app);
  const edit = server.calls.at(-1);
  expect(edit).toMatchObject({ method: 'PATCH', path: '/api/v3/repos/acme/fleet/issues/comments/2' });
  expect(jsonIn(edit).body).toContain('ask @\u200bada\n\\/merge');
});

test('Telegram gets every sign escaped, and both ends of a long message within its limit', async () => {
  const server = await standInServer();
  const message = `cause @ada ${'_'.repeat(12_000)} fix.`;
  const metadata = Object.fromEntries(Array.from({ length: 40 }, (_, key) => [`a-${key}`, '('.repeat(2000)]));
  const options = { spec: { channel: '-100:7' }, mirror: `https://api.telegram.org=${server.url}` };
  await send('telegram', undefined, { message, metadata }, { token: '1:a-token\n' }, options);
  const { text, ...rest } = jsonIn(server.posts('/bot1:a-token/sendMessage')[0]);
  expect(rest).toEqual({ chat_id: '-100', message_thread_id: '7', parse_mode: 'MarkdownV2' });
  expect(text).toMatch(
    /^\*🚨 kustomization\/cart\/shop\*\ncause @\u200bada (\\_)+ … (\\_)+ fix\\\.\n\\- \*a\\-0\*: \\\(/,
  );
  expect(text.replace(/\\(.)/g, '$1').length).toBeLessThan(4096);
});

test.each([
  ['https://bitbucket.org/acme/fleet', 'INPROGRESS', 1],
  ['ssh://git@bitbucket.org/acme/fleet.git', undefined, 1],
  ['https://bitbucket.org/acme/fleet', 'FAILED', 0],
])('Bitbucket Cloud gets a status for %s unless it has it (%s)', async (address, state, posts) => {
  const server = await standInServer(({ method, path }) =>
    method === 'GET' && !state
      ? [404, {}]
      : [200, { key: path.split('/').at(-1), state, description: 'build failed' }],
  );
  const commit = 'a'.repeat(40);
  const options = { mirror: `https://api.bitbucket.org=${server.url}` };
  await send(
    'bitbucket',
    address,
    { metadata: { revision: `main@sha1:${commit}` } },
    { token: 'ada:a:b' },
    options,
  );
  const sent = server.posts(`/2.0/repositories/acme/fleet/commit/${commit}/statuses/build`).map(jsonIn);
  expect(sent).toMatchObject(Array(posts).fill({ state: 'FAILED', name: 'kustomization/cart' }));
  expect(server.calls[0]?.headers.authorization).toBe(`Basic ${btoa('ada:a:b')}`);
});

test('Zoom gets a full message, with the bare token', async () => {
  const server = await standInServer();
  await send('zoom', `${server.url}/hook`, { metadata: { env: 'test' } }, { token: 'a-token' });
  expect(server.calls).toMatchObject([{ path: '/hook?format=full', headers: { authorization: 'a-token' } }]);
  expect(jsonIn(server.calls[0]).content).toEqual({
    head: { text: 'kustomization/cart.shop', sub_head: { text: 'error' } },
    body: [
      { type: 'message', text: 'failed' },
      { type: 'fields', items: [{ key: 'env', value: 'test' }] },
    ],
  });
});

test('in incident.io a recovery resolves the alert that a failure fired', async () => {
  const server = await standInServer();
  for (const severity of ['error', 'info'] as const)
    await send('incident.io', server.url, { severity }, { token: 'a-token' });
  expect(server.calls.map(jsonIn)).toMatchObject([
    { status: 'firing', deduplication_key: 'cart-uid', title: 'kustomization/cart.shop: BuildFailed' },
    { status: 'resolved', deduplication_key: 'cart-uid' },
  ]);
  expect(server.calls[0]?.headers.authorization).toBe('Bearer a-token');
});

const connectionString =
  'Endpoint=sb://lab.servicebus.windows.net/;SharedAccessKeyName=send;SharedAccessKey=a2V5+/=';

test('Event Hubs gets the event under a signature of the shared key', async () => {
  const server = await standInServer();
  const options = { mirror: `https://lab.servicebus.windows.net=${server.url}` };
  await send('azureeventhub', undefined, {}, { address: `${connectionString};EntityPath=events\n` }, options);
  const [call] = server.posts('/events/messages');
  const fields = new URLSearchParams(call?.headers.authorization?.replace('SharedAccessSignature ', ''));
  const { sr = '', se, sig, skn } = Object.fromEntries(fields);
  expect([sr, skn]).toEqual(['https://lab.servicebus.windows.net/events', 'send']);
  expect(Number(se) * 1000).toBeGreaterThan(Date.now());
  expect(sig).toBe(
    createHmac('sha256', 'a2V5+/=')
      .update(`${encodeURIComponent(sr)}\n${se}`)
      .digest('base64'),
  );
  expect(jsonIn(call)).toMatchObject({ reason: 'BuildFailed', involvedObject: { name: 'cart' } });
});

test.each<[string, string | undefined, string | undefined, Record<string, string>, string]>([
  ['telegram', undefined, 'ops', { token: '1:a/../b' }, "no bot's"],
  ['bitbucket', 'https://bitbucket.org/acme/fleet', undefined, { token: 'a-token' }, 'no user name'],
  ['bitbucket', 'https://bitbucket.org/acme', undefined, { token: 'a:b' }, 'names no repository'],
  ['azureeventhub', connectionString, undefined, {}, 'EntityPath'],
  ['azureeventhub', `${connectionString};EntityPath=a`, undefined, { token: 'a' }, 'another login'],
  ['azureeventhub', 'events', 'other.test/?.servicebus.', {}, 'names no event hub'],
  ['azureeventhub', '../events', 'lab', {}, 'names no event hub'],
  ['googlepubsub', 'lab/../other', 'events', {}, 'names no topic'],
  ['googlepubsub', 'lab', '../subscriptions/a', {}, 'names no topic'],
  ['nats', 'https://127.0.0.1:1', 'events', {}, 'no NATS URL'],
  ['nats', '127.0.0.1:1', 'events 0\r\n\r\nSUB > 1', {}, 'white space'],
  ['nats', '127.0.0.1:1', 'events', { creds: 'half' }, 'no JWT or no seed'],
  ['nats', '127.0.0.1:1', 'events', { nkey: 'UAPUBLICKEY' }, 'no seed'],
])(
  'a %s Provider with the address %s and the channel %j is refused',
  (type, address, channel, keys, problem) => {
    expect(() => open(type, address, keys, { spec: { channel } })).toThrow(problem);
  },
);

test.each([
  ['SyncFailed', true],
  ['TagPassedOver', false],
  ['RollingBack', false],
])(
  "whether an Application's Warning %s opens an incident, which only Recovered ends: %s",
  (reason, opens) => {
    const involvedObject = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', name: 'shop' };
    expect(notifiers.pagerduty.wants?.({ ...failure, involvedObject, reason })).toBe(opens);
  },
);

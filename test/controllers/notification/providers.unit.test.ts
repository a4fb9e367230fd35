import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { Alert } from '../../../src/api/alert.ts';
import { parseResource } from '../../../src/api/parse.ts';
import { Provider } from '../../../src/api/provider.ts';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { Mirrors } from '../../../src/base/mirrors.ts';
import type { Notification } from '../../../src/controllers/notification/notification.ts';
import { ProviderEndpoint } from '../../../src/controllers/notification/providers/endpoint.ts';
import { notifierFor } from '../../../src/controllers/notification/providers/notifiers.ts';
import { alert, jsonIn, provider, standInServer } from './support.ts';

function send(
  type: string,
  address: string,
  event: Partial<Notification>,
  keys: Record<string, string> = {},
) {
  const self = parseResource(Provider, provider('out', type, { address }, { namespace: 'shop', uid: 'one' }));
  const secret = Object.fromEntries(Object.entries(keys).map(([key, value]) => [key, Buffer.from(value)]));
  const ctx = { addressGuard: () => UNGUARDED, conceal: () => {}, signal: new AbortController().signal };
  const endpoint = new ProviderEndpoint({
    provider: self,
    secret,
    connection: {},
    mirrors: new Mirrors(),
    ctx,
  });
  const notification: Notification = {
    involvedObject: { apiVersion: 'v1', kind: 'Kustomization', name: 'cart', namespace: 'shop' },
    severity: 'error',
    timestamp: '2030-01-01T00:00:00Z',
    message: 'failed',
    reason: 'BuildFailed',
    reportingController: 'kustomize-controller',
    ...event,
  };
  const rule = { ...alert('out', []), metadata: { name: 'out', namespace: 'shop' } };
  return notifierFor(self.spec).open(endpoint)(notification, parseResource(Alert, rule));
}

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

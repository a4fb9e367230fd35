import { generateKeyPairSync, sign } from 'node:crypto';
import { cloudTest } from '../../support/cloud.ts';
import { expect, gitRepository, secret } from '../../support/index.ts';
import { alert, alertsAreLive, provider, receiver } from './support.ts';

const test = cloudTest(() => [
  '--no-cross-namespace-refs',
  '--feature-gates=ObjectLevelWorkloadIdentity=true',
]);

const sources = [{ kind: 'GitRepository', name: '*' }];
const onCommit = { annotations: { 'event.toolkit.fluxcd.io/commit': 'a'.repeat(40) } };
const failing = gitRepository('shop', 'http://127.0.0.1:1/none', { secretRef: { name: 'absent' } }, onCommit);

test('Providers sign in to a cloud with a key, as a service account, or as Fairlead', async ({
  cluster,
  lab,
}) => {
  const { server, azure, google } = lab.cloud;
  const received: Record<string, unknown[]> = {};
  server.serve(/^lab\.servicebus\.windows\.net$/, (request) => {
    const who = azure.principalOf(request, 'https://eventhubs.azure.net/');
    received[request.url.pathname] = [who, JSON.parse(request.body.toString()).reason];
    return { status: 201 };
  });
  server.serve(/^dev\.azure\.com$/, (request) => {
    const who = azure.principalOf(request, '499b84ac-1321-427f-aa17-267ca6975798');
    if (request.method === 'POST') received.devops = [who, JSON.parse(request.body.toString()).state];
    return { body: { value: [] } };
  });
  server.serve(/^pubsub\.googleapis\.com$/, (request) => {
    const [{ data, attributes }] = JSON.parse(request.body.toString()).messages;
    received[request.url.pathname] = [google.principalOf(request), JSON.parse(atob(data)).reason, attributes];
    return { body: { messageIds: ['1'] } };
  });
  const [inAzure, inGoogle] = [
    lab.account('azure', 'azure', cluster.namespace),
    lab.account('gcp', 'google', cluster.namespace),
  ];
  const key = secret('key', { token: google.createKey('ada@lab.test'), headers: 'Env: test' });
  await cluster.apply(inAzure.object, inGoogle.object, key);
  const providers = [
    provider('own', 'azureeventhub', { address: 'own', channel: 'lab' }),
    provider('account', 'azureeventhub', { address: 'account', channel: 'lab', serviceAccountName: 'azure' }),
    provider('devops', 'azuredevops', {
      address: 'https://dev.azure.com/acme/ops/_git/fleet',
      serviceAccountName: 'azure',
    }),
    provider('key', 'googlepubsub', { address: 'lab', channel: 'key', secretRef: { name: 'key' } }),
    provider('google', 'googlepubsub', { address: 'lab', channel: 'account', serviceAccountName: 'google' }),
    provider('elsewhere', 'azuredevops', { address: 'https://forge.test/acme/ops/_git/fleet' }),
    provider('nobody', 'googlepubsub', { address: 'lab', channel: 'nobody', serviceAccountName: 'absent' }),
  ];
  for (const one of providers) await cluster.apply(one, alert(one.metadata.name, sources));
  await alertsAreLive(cluster);
  await cluster.untilEvent(alert('elsewhere', []), /AccessDenied: .*server of its choice/);
  await cluster.untilEvent(alert('nobody', []), /ServiceAccount .*absent doesn't exist/);
  await cluster.apply(failing);

  await expect
    .poll(() => received)
    .toEqual({
      '/own/messages': [lab.own.azure, 'AuthenticationFailed'],
      '/account/messages': [inAzure.principal, 'AuthenticationFailed'],
      devops: [inAzure.principal, 'error'],
      '/v1/projects/lab/topics/key:publish': ['ada@lab.test', 'AuthenticationFailed', { Env: 'test' }],
      '/v1/projects/lab/topics/account:publish': [inGoogle.principal, 'AuthenticationFailed', {}],
    });
  expect(server.requests.join()).not.toContain('forge.test');
});

test("a gcr Receiver takes only Google's token for its service account and audience", async ({
  cluster,
  lab,
}) => {
  const [google, stranger] = [0, 1].map(() => generateKeyPairSync('rsa', { modulusLength: 2048 }));
  lab.cloud.server.serve(/^www\.googleapis\.com$/, ({ url }) =>
    url.pathname === '/oauth2/v3/certs'
      ? { body: { keys: [google.publicKey.export({ format: 'jwk' })] } }
      : undefined,
  );
  const idle = gitRepository('shop', 'http://127.0.0.1:1/none', { suspend: true });
  const hook = receiver('hook', 'gcr', [{ kind: 'GitRepository', name: 'shop' }], {
    resourceFilter: "req.tag == 'app:1'",
  });
  await cluster.apply(secret('token', { token: 'a-token', email: 'push@lab.test' }), idle, hook);
  await cluster.untilFailed(hook, 'TokenNotFound', /has no audience/);
  await cluster.apply(secret('token', { token: 'a-token', email: 'push@lab.test\n', audience: 'flux\n' }));
  const url = lab.controller.urls.receiver + (await cluster.untilReady(hook)).status?.webhookPath;

  const call = async (claims: object, data = '{"tag":"app:1"}', { privateKey } = google) => {
    const usual = {
      iss: 'accounts.google.com',
      aud: 'flux',
      exp: 4e9,
      email: 'push@lab.test',
      email_verified: true,
    };
    const signed = [{ alg: 'RS256' }, { ...usual, ...claims }]
      .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
      .join('.');
    const authorization = `Bearer ${signed}.${sign('sha256', Buffer.from(signed), privateKey).toString('base64url')}`;
    const headers = { authorization, 'content-type': 'application/json' };
    const response = await fetch(url, {
      method: 'POST',
      headers,
      body: JSON.stringify({ message: { data: btoa(data) } }),
    });
    return `${response.status} ${await response.text()}`;
  };
  const wrong = [
    { aud: 'other' },
    { email: 'other@lab.test' },
    { email_verified: false },
    { iss: 'https://other.test' },
    { exp: 1 },
  ];
  for (const claims of wrong) expect(await call(claims)).toMatch(/^400 /);
  expect(await call({}, undefined, stranger)).toMatch(/^400 /);
  expect(await call({}, 'no JSON')).toMatch(/^400 /);
  expect(await call({}, '{"action":"DELETE"}')).toMatch(/^200 .* 0 objects/);
  expect(await call({ iss: 'https://accounts.google.com' })).toMatch(/^200 .* 1 object/);
});

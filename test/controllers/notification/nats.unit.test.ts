import { createUser } from '@nats-io/nkeys';
import { expect, test } from 'vitest';
import { selfSigned, serve } from '../../clients/http/serve.ts';
import { isSignedBy, natsStandIn } from './nats-stand-in.ts';
import { failure, send } from './send.ts';

const spec = { channel: 'flux.events' };
const user = createUser();
const [seed, publicKey] = [Buffer.from(user.getSeed()).toString(), user.getPublicKey()];
const creds = ['\uFEFF-----BEGIN NATS USER JWT-----', 'a.b.c', '------END NATS USER JWT------', '']
  .concat('-----BEGIN USER NKEY SEED-----', seed, '------END USER NKEY SEED------', '')
  .join('\r\n');

test.each<[string, string, Record<string, string>, (login: Record<string, string>) => boolean]>([
  [
    'a password',
    '',
    { username: 'ada', password: 'secret\n' },
    (it) => it.user === 'ada' && it.pass === 'secret',
  ],
  ['a password in the address', 'nats://ada:a%40b@', {}, (it) => it.user === 'ada' && it.pass === 'a@b'],
  ['a token in the address', 'nats://a-token@', {}, (it) => it.auth_token === 'a-token'],
  [
    'an NKey',
    '',
    { nkey: `${seed}\n`, password: 'x' },
    (it) => it.nkey === publicKey && isSignedBy(publicKey, it),
  ],
  ['a credentials file', '', { creds, nkey: 'x' }, (it) => it.jwt === 'a.b.c' && isSignedBy(publicKey, it)],
])('NATS gets the event from a Provider with %s', async (_, start, keys, admits) => {
  const { host, messages } = await natsStandIn({ admits });
  const message = 'größer\r\nPUB other 0\r\n';
  await send('nats', start + host, { message }, keys, { spec });
  expect(messages).toEqual([{ subject: 'flux.events', payload: JSON.stringify({ ...failure, message }) }]);
  await expect(send('nats', host, {}, {}, { spec })).rejects.toThrow('Authorization Violation');
});

test('a subject that the login may not publish to is a failure', async () => {
  const { host } = await natsStandIn();
  await expect(send('nats', host, {}, {}, { spec: { channel: 'denied' } })).rejects.toThrow('Permissions');
});

test('the next server is tried if one is down', async () => {
  const { host, messages } = await natsStandIn();
  await send('nats', `nats://127.0.0.1:1, nats://${host}`, {}, {}, { spec });
  expect(messages).toHaveLength(1);
});

test("TLS is started when the server asks, and the server's certificate is checked", async () => {
  const tls = await selfSigned();
  const { host, messages } = await natsStandIn({ tls });
  await expect(send('nats', host, {}, {}, { spec })).rejects.toMatchObject({ code: 'UntrustedCertificate' });
  await send('nats', host, {}, {}, { spec, connection: { ca: tls.cert } });
  expect(messages).toHaveLength(1);
});

test('with tls://, nothing is sent to a server that offers no TLS', async () => {
  const { host, messages } = await natsStandIn();
  await expect(send('nats', `tls://${host}`, {}, {}, { spec })).rejects.toThrow('offers no TLS');
  expect(messages).toEqual([]);
});

test("a tenant's address guard holds", async () => {
  const { host } = await natsStandIn();
  const sending = send('nats', host, {}, {}, { spec, guard: { allowed: '' } });
  await expect(sending).rejects.toMatchObject({ code: 'AddressRefused' });
});

test("a server that doesn't greet is sent nothing", async () => {
  const { host, requests } = await serve(() => {});
  const sending = send('nats', host, {}, {}, { spec: { ...spec, timeout: '200ms' } });
  await expect(sending).rejects.toMatchObject({ code: 'TimedOut' });
  expect(requests).toEqual([]);
});

import { constants, createHmac, generateKeyPairSync, sign } from 'node:crypto';
import { expect, test } from 'vitest';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { Mirrors } from '../../../src/base/mirrors.ts';
import { oidcAuthenticator } from '../../../src/controllers/notification/receiver/oidc.ts';
import { serve } from '../../clients/http/serve.ts';

const rsa = generateKeyPairSync('rsa', { modulusLength: 2048 });
const edwards = generateKeyPairSync('ed25519');
const withRsa = (data: Buffer) => sign('sha256', data, rsa.privateKey);

async function receiver(status = 200) {
  const keys = [rsa, edwards].map(({ publicKey }) => publicKey.export({ format: 'jwk' }));
  const issuer = await serve(({ headers }, response) => {
    const url = `http://${headers.host}`;
    response.writeHead(status).end(JSON.stringify({ issuer: url, jwks_uri: `${url}/keys`, keys }));
  });
  const provider = { issuerURL: issuer.url, validations: [{ expression: 'true', message: '' }] };
  const authenticate = oidcAuthenticator([provider], new Mirrors(), UNGUARDED, new AbortController().signal);
  const call = (alg: string, signer: (data: Buffer) => Buffer) => {
    const claims = { iss: issuer.url, aud: 'notification-controller', exp: Date.now() / 1000 + 600 };
    const data = [{ alg }, claims]
      .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
      .join('.');
    const authorization = `Bearer ${data}.${signer(Buffer.from(data)).toString('base64url')}`;
    return authenticate({ headers: { authorization }, body: Buffer.alloc(0) });
  };
  return { call, requests: issuer.requests };
}

test("a token may be signed in any usual way, and the issuer's keys are fetched once", async () => {
  const { call, requests } = await receiver();
  const pss = { key: rsa.privateKey, padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: 48 };
  const accepted = { aud: 'notification-controller' };
  expect(await call('RS256', withRsa)).toMatchObject(accepted);
  expect(await call('PS384', (data) => sign('sha384', data, pss))).toMatchObject(accepted);
  expect(await call('EdDSA', (data) => sign(undefined, data, edwards.privateKey))).toMatchObject(accepted);
  expect(requests).toHaveLength(2);
});

test("callers can't make an issuer that is failing be asked again at once", async () => {
  const { call, requests } = await receiver(404);
  for (let calls = 0; calls < 3; calls++) await expect(call('RS256', withRsa)).rejects.toThrow('404');
  expect(requests).toHaveLength(1);
});

const publicPem = rsa.publicKey.export({ format: 'pem', type: 'spki' });

test.each([
  ['none', () => Buffer.from('x')],
  ['HS256', (data: Buffer) => createHmac('sha256', publicPem).update(data).digest()],
  ['RS512', withRsa],
  ['ES256', withRsa],
])('a signature that is wrongly labelled %s is refused', async (alg, signer) => {
  const { call } = await receiver();
  await expect(call(alg, signer)).rejects.toThrow('is not signed with');
});

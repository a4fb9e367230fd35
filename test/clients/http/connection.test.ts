import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { describeError } from '../../../src/base/failure.ts';
import { basicAuth, httpRequest } from '../../../src/clients/http/client.ts';
import { connectionFrom } from '../../../src/engine/credentials/connection.ts';
import { selfSigned, serve } from './serve.ts';

const { signal } = new AbortController();

const secret = (data: Record<string, string>) =>
  Object.fromEntries(Object.entries(data).map(([key, value]) => [key, Buffer.from(value)]));

test('Secrets give a private authority, a client certificate and a proxy', async () => {
  const { cert, key } = await selfSigned();
  const { url, host } = await serve(
    ({ url }, response) => response.writeHead(url === '/' ? 200 : 302, { location: proxy.url }).end(),
    { cert, key, ca: cert, requestCert: true },
  );
  const proxy = await serve((_, response) => response.end());
  const tunnels: unknown[] = [];
  proxy.server.on('connect', ({ url: target, headers }, client) => {
    tunnels.push([target, headers['proxy-authorization']]);
    const upstream = connect(Number(new URL(url).port), '127.0.0.1', () =>
      client.write('HTTP/1.1 200 OK\r\n\r\n'),
    );
    client
      .on('error', () => {})
      .pipe(upstream.on('error', () => {}))
      .pipe(client);
  });

  expect(await httpRequest({ guard: UNGUARDED, url, signal }).catch(describeError)).toMatch('ca.crt');
  const trusting = connectionFrom({ cert: secret({ 'ca.crt': cert }) });
  await expect(httpRequest({ guard: UNGUARDED, url, signal, connection: trusting })).rejects.toThrow(
    'cannot reach',
  );
  const connection = connectionFrom({
    cert: secret({ 'ca.crt': cert, 'tls.crt': cert, 'tls.key': key }),
    proxy: secret({ address: proxy.url, username: 'ann', password: '50%:@' }),
  });
  expect((await httpRequest({ guard: UNGUARDED, url, signal, connection })).status).toBe(200);
  expect(tunnels).toEqual([[host, basicAuth('ann', '50%:@')]]);
  await expect(httpRequest({ guard: UNGUARDED, url: `${url}/down`, signal, connection })).rejects.toThrow(
    `from HTTPS to plain HTTP, at ${proxy.url}/`,
  );
});

test.each([
  [{ cert: secret({}) }, 'holds no certificate'],
  [{ cert: secret({ 'tls.crt': 'x' }) }, 'only one of'],
  [{ cert: secret({ 'ca.crt': 'x' }) }, 'no certificate'],
  [{ proxy: secret({ address: 'proxy:3128' }) }, 'no http, https or socks5 address'],
])('an unusable Secret is refused (%#)', (secrets, fault) => {
  expect(() => connectionFrom(secrets)).toThrow(fault);
});

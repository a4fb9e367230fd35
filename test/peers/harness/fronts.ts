/** Servers that stand before a scenario's remotes. They listen on loopback, and forward only to it. */
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type Server, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { type AddressInfo, connect } from 'node:net';
import { pipeline } from 'node:stream';
import { basicAuth } from '../../../lab/gitea.ts';
import { type Certificate, createAuthority, issueCertificate } from '../../../lab/keys.ts';
import type { World } from './world.ts';

const LOOPBACK = '127.0.0.1';

let certificates: Promise<{ authority: Certificate; issued: Certificate }> | undefined;

/** One authority for all scenarios, and one certificate for both their servers and their clients. */
export function labCertificates() {
  certificates ??= createAuthority().then(async (authority) => ({
    authority,
    issued: await issueCertificate(authority),
  }));
  return certificates;
}

/** Resolves to the host and port. The server ends with the scenario. */
export async function hostOf(world: World, key: string, create: () => Server): Promise<string> {
  const start = async () => {
    const server = create();
    await once(server.listen(0, LOOPBACK), 'listening');
    return server;
  };
  const server = await world.once(key, start, (running) => running.close().closeAllConnections());
  return `${LOOPBACK}:${(server.address() as AddressInfo).port}`;
}

function forward(from: IncomingMessage, to: ServerResponse, url: URL, headers: object = {}): void {
  const { method } = from;
  const target = { host: LOOPBACK, port: url.port, path: url.pathname + url.search };
  const onward = request({ ...target, method, headers: { ...from.headers, ...headers } }, (answer) =>
    pipeline(answer, to.writeHead(answer.statusCode ?? 502, answer.headers), () => {}),
  );
  from.pipe(onward.on('error', () => to.destroy()));
}

/** HTTPS for clients with a certificate. It signs in for them, since Gitea's token service has no TLS. */
export async function tlsFront(world: World, address: string): Promise<string> {
  const { authority, issued } = await labCertificates();
  const { host, origin } = new URL(address.includes('://') ? address : `http://${address}`);
  const login = { authorization: basicAuth(world.stage.gitea) };
  const front = await hostOf(world, `tls ${origin}`, () =>
    createTlsServer({ ...issued, ca: authority.cert, requestCert: true }, (from, to) =>
      forward(from, to, new URL(from.url ?? '', origin), login),
    ),
  );
  return address.replace(host, front).replace('http://', 'https://');
}

/** An HTTPS address that redirects each request to the plain HTTP server at `url`. */
export async function tlsRedirect(world: World, url: string): Promise<string> {
  const { issued } = await labCertificates();
  const host = await hostOf(world, `redirect ${url}`, () =>
    createTlsServer(issued, (from, to) => to.writeHead(302, { location: url + from.url }).end()),
  );
  return `https://${host}`;
}

/** The same URL at another port. */
export async function otherOrigin(world: World, url: string): Promise<string> {
  const { host, origin } = new URL(url);
  const front = await hostOf(world, `plain ${origin}`, () =>
    createServer((from, to) => forward(from, to, new URL(from.url ?? '', origin))),
  );
  return url.replace(host, front);
}

/** An HTTP proxy that wants the lab's login. */
export async function proxyUrl(world: World): Promise<string> {
  const admits = ({ headers }: IncomingMessage) =>
    headers['proxy-authorization'] === basicAuth(world.stage.gitea);
  const host = await hostOf(world, 'proxy', () =>
    createServer((from, to) =>
      admits(from) ? forward(from, to, new URL(from.url ?? '')) : to.writeHead(407).end(),
    ).on('connect', (from, client) => {
      client.on('error', () => {});
      if (!admits(from)) return client.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      return pipeline(client, connect(Number(from.url?.split(':')[1]), LOOPBACK), client, () => {});
    }),
  );
  return `http://${host}`;
}

/** The host and port of a server that never answers. */
export function silentHost(world: World): Promise<string> {
  return hostOf(world, 'silent', () => createServer(() => {}));
}

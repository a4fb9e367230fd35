import type { RequestListener } from 'node:http';
import { serve } from '../clients/http/serve.ts';

/** Every server is the test's own. Those at this address stand for the ones that a tenant may reach. */
export const ALLOWED = '127.0.0.2';
export const REFUSAL = /tenants may not connect to (?:127\.0\.0\.1|::1), which is a loopback address/;

export function serveAllowed(handler: RequestListener) {
  return serve(handler, undefined, ALLOWED);
}

export function redirectingTo(origin: string) {
  return serveAllowed(({ url }, response) => response.writeHead(302, { location: origin + url }).end());
}

/** A server that no tenant may reach. It counts connections, so that one without a request shows too. */
export async function forbiddenServer(handler: RequestListener = (_, response) => response.end('internal')) {
  const { server, host, url } = await serve(handler);
  const forbidden = { host, url, port: new URL(url).port, connections: 0 };
  server.on('connection', () => forbidden.connections++);
  return forbidden;
}

import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type RequestListener } from 'node:http';
import { createServer as createTlsServer, type ServerOptions } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { withTempDir } from '../../../src/base/temp-dir.ts';
import { runProgram } from '../../../src/clients/exec/run.ts';

/** Serves on a free loopback port until the test ends, and keeps the requests it got. */
export async function serve(handler: RequestListener, tls?: ServerOptions, address = '127.0.0.1') {
  const requests: IncomingMessage[] = [];
  const server = tls ? createTlsServer(tls) : createServer();
  server.on('request', (request) => requests.push(request)).on('request', handler);
  await once(server.listen(0, address), 'listening');
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  onTestFinished(close);
  const host = `${address}:${(server.address() as AddressInfo).port}`;
  return { server, host, url: `${tls ? 'https' : 'http'}://${host}`, requests, close };
}

/** A new certificate for 127.0.0.1 that is its own authority. */
export function selfSigned(): Promise<{ cert: string; key: string }> {
  return withTempDir('tls', async (cwd) => {
    const args =
      'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key -out cert';
    await runProgram('openssl', args.split(' '), { cwd, signal: new AbortController().signal });
    return { cert: await readFile(join(cwd, 'cert'), 'utf8'), key: await readFile(join(cwd, 'key'), 'utf8') };
  });
}

import { once } from 'node:events';
import { createServer, type RequestListener, type Server, type ServerResponse } from 'node:http';
import { Failure, messageOf } from '../../base/failure.ts';
import type { ListenAddress } from '../flags.ts';

export const defaultPorts = { health: 9440, metrics: 8080, storage: 9090, receiver: 9292, events: 9293 };
/** Argo CD Image Updater's. It is open only with `--enable-webhook`. */
export const DEFAULT_WEBHOOK_PORT = 8082;
export type ListenerName = keyof typeof defaultPorts;

/**
 * `requestTimeout` exceeds the webhook server's 30 s, because Node's own timeout response gives no cause.
 * By default Node checks for timed-out requests only twice a minute.
 */
const TIMEOUTS = { headersTimeout: 30_000, requestTimeout: 35_000, connectionsCheckingInterval: 1000 };

/** An HTTP listener that responds with 503 until it is given a handler, as on a standby replica. */
export class Listener {
  handler: RequestListener = (_request, response) =>
    sendText(response.setHeader('connection', 'close'), 503, 'not serving');
  readonly server: Server = createServer(TIMEOUTS, (request, response) => this.handler(request, response));

  static open(name: ListenerName, given: ListenAddress | undefined, inCluster: boolean): Promise<Listener> {
    return new Listener().listen({ port: defaultPorts[name], ...given }, inCluster, `--${name}-addr`);
  }

  /** `flag` is the one that sets the address. */
  async listen(address: Partial<ListenAddress>, inCluster: boolean, flag: string): Promise<this> {
    const { host = inCluster ? '' : '127.0.0.1', port } = address;
    try {
      await once(this.server.listen(port, host || undefined), 'listening');
    } catch (error) {
      throw new Failure('ListenFailed', `can't listen on ${host}:${port}: ${messageOf(error)}`, {
        fix: `Choose another address with ${flag}; port 0 takes any free one`,
      });
    }
    return this;
  }

  /** `host:port`, with the port that was bound. A wildcard host reads as loopback. */
  get address(): string {
    const bound = this.server.address();
    if (!bound || typeof bound === 'string') return '';
    if (['::', '0.0.0.0'].includes(bound.address)) return `127.0.0.1:${bound.port}`;
    return `${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`;
  }
}

export function healthHandler(whyNotReady: () => string | undefined): RequestListener {
  return (request, response) => {
    const path = request.url?.split('?')[0];
    if (path !== '/healthz' && path !== '/readyz') return sendText(response, 404, 'not found');
    const notReady = path === '/readyz' ? whyNotReady() : undefined;
    sendText(response, notReady ? 503 : 200, notReady ?? 'ok');
  };
}

export function sendText(
  response: ServerResponse,
  status: number,
  text: string,
  type = 'text/plain; charset=utf-8',
): void {
  response.writeHead(status, { 'content-type': type }).end(text.endsWith('\n') ? text : `${text}\n`);
}

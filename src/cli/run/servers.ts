import { once } from 'node:events';
import { createServer, type RequestListener, type Server, type ServerResponse } from 'node:http';
import { Failure, messageOf } from '../../base/failure.ts';
import type { Address } from '../flags.ts';

export const defaultPorts = { health: 9440, metrics: 8080, storage: 9090, receiver: 9292 };
export type ListenerName = keyof typeof defaultPorts;

/**
 * Node's refusal gives no cause, so a webhook's own 30 s must run out first.
 * By default Node looks for overdue requests only twice a minute.
 */
const TIMEOUTS = { headersTimeout: 30_000, requestTimeout: 35_000, connectionsCheckingInterval: 1000 };

/** An HTTP listener that answers 503 until it is given a handler, as on a replica that doesn't lead. */
export class Listener {
  handler: RequestListener = (_request, response) => answer(response, 503, 'not serving');
  readonly #server: Server = createServer(TIMEOUTS, (request, response) => this.handler(request, response));

  static async open(name: ListenerName, given: Address | undefined, inCluster: boolean): Promise<Listener> {
    const { host, port } = given ?? { host: inCluster ? '' : '127.0.0.1', port: defaultPorts[name] };
    const listener = new Listener();
    try {
      await once(listener.#server.listen(port, host || undefined), 'listening');
    } catch (error) {
      throw new Failure('ListenFailed', `can't listen on ${host}:${port}: ${messageOf(error)}`, {
        fix: `Choose another address with --${name}-addr; port 0 takes any free one`,
      });
    }
    return listener;
  }

  /** `host:port`, with the port that was bound. A wildcard host reads as loopback. */
  get address(): string {
    const bound = this.#server.address();
    if (!bound || typeof bound === 'string') return '';
    if (['::', '0.0.0.0'].includes(bound.address)) return `127.0.0.1:${bound.port}`;
    return `${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`;
  }
}

export function healthHandler(whyNotReady: () => string | undefined): RequestListener {
  return (request, response) => {
    const path = request.url?.split('?')[0];
    if (path !== '/healthz' && path !== '/readyz') return answer(response, 404, 'not found');
    const obstacle = path === '/readyz' ? whyNotReady() : undefined;
    answer(response, obstacle ? 503 : 200, obstacle ?? 'ok');
  };
}

export function answer(
  response: ServerResponse,
  status: number,
  text: string,
  type = 'text/plain; charset=utf-8',
): void {
  response.writeHead(status, { 'content-type': type }).end(text.endsWith('\n') ? text : `${text}\n`);
}

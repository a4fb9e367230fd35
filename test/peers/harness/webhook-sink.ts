import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import { text } from 'node:stream/consumers';
import { freePort } from '../../../lab/daemon.ts';
import { getOrInsert } from '../../../src/base/collections.ts';

export interface Delivery {
  method: string;
  /** What follows the scenario's own part of the URL. */
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** A stand-in for the services behind Providers. It accepts every request, and keeps it for the scenario in its path. */
export class WebhookSink {
  readonly #deliveries = new Map<string, Delivery[]>();
  readonly #url: string;
  readonly #server = createServer(async (request, response) => {
    const { method = '', url = '', headers } = request;
    const [, namespace = '', path = ''] = /^\/([^/?]*)(.*)$/.exec(url) ?? [];
    this.deliveriesTo(namespace).push({ method, path, headers, body: await text(request).catch(() => '') });
    response.writeHead(200, { 'content-type': 'application/json' }).end('{"ok":true}');
  });

  static async start(): Promise<WebhookSink> {
    const port = await freePort();
    const sink = new WebhookSink(port);
    await once(sink.#server.listen(port, '127.0.0.1'), 'listening');
    return sink;
  }

  private constructor(port: number) {
    this.#url = `http://127.0.0.1:${port}`;
  }

  urlFor(namespace: string): string {
    return `${this.#url}/${namespace}`;
  }

  deliveriesTo(namespace: string): Delivery[] {
    return getOrInsert(this.#deliveries, namespace, () => []);
  }

  stop(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}

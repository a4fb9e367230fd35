import type { IncomingMessage, RequestListener } from 'node:http';
import { abortable, Semaphore } from '../../../base/concurrency.ts';
import { describe } from '../../../base/failure.ts';
import type { Logger } from '../../../base/log.ts';
import type { Delivery } from './senders.ts';

const LARGEST_BODY = 3 * 1024 * 1024;
const SENDING_MS = 30_000;
/** For each path, so that a flood on one neither fills the memory nor holds up another. */
const BODIES_AT_ONCE = 8;

export interface Reply {
  status: number;
  text: string;
}

const TOO_SLOW: Reply = {
  status: 408,
  text: `the body did not arrive within ${SENDING_MS / 1000}s. Check the sender's connection and its Content-Length`,
};

export type Hook = (delivery: Delivery) => Promise<Reply>;

/** Routes webhooks. A path is here because a Receiver's token gave it, never because a status claims it. */
export class WebhookServer {
  /** Flux joins token, name and namespace with no separator, so two Receivers can share a path. */
  readonly #routes = new Map<string, { hooks: Set<Hook>; readers: Semaphore }>();
  readonly #log: Logger;

  constructor(log: Logger) {
    this.#log = log;
  }

  /** Returns the function that withdraws the hook. */
  add(path: string, hook: Hook): () => void {
    const route = this.#routes.get(path) ?? { hooks: new Set(), readers: new Semaphore(BODIES_AT_ONCE) };
    route.hooks.add(hook);
    this.#routes.set(path, route);
    return () => {
      if (route.hooks.delete(hook) && route.hooks.size === 0) this.#routes.delete(path);
    };
  }

  readonly handler: RequestListener = (request, response) => {
    const overdue = new AbortController();
    // One that has arrived whole and only waits for its turn is not late.
    const timer = setTimeout(() => request.complete || overdue.abort(), SENDING_MS);
    void this.#reply(request, overdue.signal)
      .catch((error: unknown) => {
        if (overdue.signal.aborted) {
          response.setHeader('connection', 'close');
          return TOO_SLOW;
        }
        this.#log.warn({ error: describe(error) }, 'A webhook was not handled');
        return { status: 500, text: 'the webhook was not handled' };
      })
      .then(({ status, text }) => {
        clearTimeout(timer);
        response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${text}\n`);
      });
  };

  async #reply(request: IncomingMessage, overdue: AbortSignal): Promise<Reply> {
    const notFound = { status: 404, text: 'no Receiver is ready at this path' };
    const route = this.#routes.get(request.url?.split('?')[0] ?? '');
    if (!route) return notFound;
    return route.readers.run(async () => {
      const body = await abortable(bodyOf(request), overdue);
      if (!body) return { status: 413, text: 'the body is larger than 3 MiB' };
      const replies = await Promise.all(
        [...route.hooks].map((hook) => hook({ headers: request.headers, body })),
      );
      return replies.sort((a, b) => a.status - b.status)[0] ?? notFound;
    }, overdue);
  }
}

/** Undefined if it is too large. The rest is then discarded as it comes, so that the sender can read our answer. */
async function bodyOf(request: IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > LARGEST_BODY) break;
    chunks.push(chunk);
  }
  request.resume();
  return size > LARGEST_BODY ? undefined : Buffer.concat(chunks);
}

import type { IncomingHttpHeaders, IncomingMessage, RequestListener } from 'node:http';
import { getOrInsert } from '../../base/collections.ts';
import { abortable, Semaphore } from '../../base/concurrency.ts';
import { describeError } from '../../base/failure.ts';
import type { Logger } from '../../base/log.ts';
import { PendingBodies, type PendingBody } from './pending-bodies.ts';

const MAX_BODY_BYTES = 3 * 1024 * 1024;
const BODY_TIMEOUT_MS = 30_000;
const MAX_PENDING_BYTES = 48 * 1024 * 1024;
/** Per path, so that a flood on one path doesn't block another. Only a request whose body is complete counts. */
const MAX_CONCURRENT_WEBHOOKS = 8;

export interface WebhookRequest {
  method: string | undefined;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface WebhookResponse {
  status: number;
  text: string;
}

const NOT_FOUND: WebhookResponse = { status: 404, text: 'not found' };

const BODY_TIMED_OUT: WebhookResponse = {
  status: 408,
  text: `the body did not arrive within ${BODY_TIMEOUT_MS / 1000}s. Check the sender's connection and its Content-Length`,
};

const EVICTED: WebhookResponse = {
  status: 503,
  text: 'too many webhooks are arriving at once. Send it again',
};

interface Route {
  namespace: string;
  hooks: Set<WebhookHandler>;
  handlers: Semaphore;
}

export type WebhookHandler = (request: WebhookRequest) => Promise<WebhookResponse>;

/** Routes webhooks by their path, and bounds the memory and time that they take. */
export class WebhookServer {
  /** Flux joins token, name and namespace with no separator, so two Receivers can share a path. */
  readonly #routes = new Map<string, Route>();
  readonly #pending = new PendingBodies(MAX_PENDING_BYTES);
  readonly #log: Logger;
  readonly #unrouted: (path: string) => WebhookResponse;

  /** `unrouted` answers for a path with no handler. */
  constructor(log: Logger, unrouted: (path: string) => WebhookResponse = () => NOT_FOUND) {
    this.#log = log;
    this.#unrouted = unrouted;
  }

  /** Returns a function that unregisters the handler. */
  add(path: string, namespace: string, hook: WebhookHandler): () => void {
    const route = getOrInsert(this.#routes, path, () => ({
      namespace,
      hooks: new Set<WebhookHandler>(),
      handlers: new Semaphore(MAX_CONCURRENT_WEBHOOKS),
    }));
    route.hooks.add(hook);
    return () => {
      if (route.hooks.delete(hook) && route.hooks.size === 0) this.#routes.delete(path);
    };
  }

  readonly handler: RequestListener = (request, response) => {
    // Its reason is the response.
    const refusal = new AbortController();
    // A request that was fully received, and only waits for the semaphore, doesn't time out.
    const timer = setTimeout(() => request.complete || refusal.abort(BODY_TIMED_OUT), BODY_TIMEOUT_MS);
    void this.#reply(request, refusal)
      .catch((error: unknown) => {
        if (refusal.signal.aborted) {
          response.setHeader('connection', 'close');
          return refusal.signal.reason === EVICTED ? EVICTED : BODY_TIMED_OUT;
        }
        this.#log.warn({ error: describeError(error) }, 'A webhook was not handled');
        return { status: 500, text: 'the webhook was not handled' };
      })
      .then(({ status, text }) => {
        clearTimeout(timer);
        response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${text}\n`);
      });
  };

  async #reply(request: IncomingMessage, refusal: AbortController): Promise<WebhookResponse> {
    const { method, headers, url = '' } = request;
    const [path = ''] = url.split('?');
    const route = this.#routes.get(path);
    if (!route) return this.#unrouted(path);
    const { signal } = refusal;
    const pending = this.#pending.add(route.namespace, () => refusal.abort(EVICTED));
    try {
      const body = await abortable(readBody(request, pending, signal), signal);
      if (!body) return { status: 413, text: 'the body is larger than 3 MiB' };
      return await route.handlers.run(async () => {
        pending.release();
        const query = new URLSearchParams(url.slice(path.length));
        const replies = await Promise.all(
          [...route.hooks].map((hook) => hook({ method, query, headers, body })),
        );
        return replies.sort((a, b) => a.status - b.status)[0] ?? this.#unrouted(path);
      }, signal);
    } finally {
      pending.release();
    }
  }
}

/** Undefined if the body is too large. The rest is then discarded, so that the sender can read our response. */
async function readBody(
  request: IncomingMessage,
  pending: PendingBody,
  signal: AbortSignal,
): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) break;
    pending.grow(chunk.length);
    signal.throwIfAborted();
    chunks.push(chunk);
  }
  request.resume();
  return size > MAX_BODY_BYTES ? undefined : Buffer.concat(chunks);
}

import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { sleep } from '../src/base/concurrency.ts';
import { freePort } from './daemon.ts';
import type { Certificate } from './keys.ts';

export interface SeenRequest {
  method: string;
  /** With its query. */
  path: string;
  headers: http.IncomingHttpHeaders;
  /** The forwarded body. Only recorded with `keepBodies`. */
  body?: Buffer;
}

export type Fault =
  /** Never answers. */
  | 'hang'
  /** Drops the connection before the server sees the request. */
  | 'reset'
  /** Drops the connection after the server has answered: a write succeeds, but the client sees an error. */
  | 'lose-reply'
  | { status: number; headers?: Record<string, string>; body?: string }
  | { delayMs: number }
  /** Delays the request until `before` has run, to set up a race. */
  | { before(request: SeenRequest): Promise<unknown> };

export interface FaultScope {
  /** A pattern is tested on `METHOD /path?query`. Default: every request. */
  when?: RegExp | ((request: SeenRequest) => boolean);
  /** Default: until `clearFaults`. */
  times?: number;
}

export interface ProxyOptions {
  /** Serve HTTPS with this. */
  certificate?: Certificate;
  /** The CA to trust, if the target uses HTTPS. */
  ca?: string;
  keepBodies?: boolean;
}

/** A loopback proxy in front of an HTTP server. It records requests and injects faults. */
export class FaultProxy {
  readonly url: string;
  readonly host: string;
  readonly requests: SeenRequest[] = [];
  readonly #target: URL;
  readonly #agent: http.Agent;
  readonly #keepBodies: boolean;
  readonly #server: http.Server;
  /** The replies still being streamed, such as watches, each with its `METHOD /path?query`. */
  readonly #openReplies = new Set<{
    request: string;
    reply: http.IncomingMessage;
    response: http.ServerResponse;
  }>();
  #rules: ({ fault: Fault; times: number } & FaultScope)[] = [];

  static async start(target: string, options: ProxyOptions = {}): Promise<FaultProxy> {
    const port = await freePort();
    const proxy = new FaultProxy(new URL(target), port, options);
    await once(proxy.#server.listen(port, '127.0.0.1'), 'listening');
    return proxy;
  }

  private constructor(target: URL, port: number, { certificate, ca, keepBodies = false }: ProxyOptions) {
    const handle: http.RequestListener = (request, response) => {
      this.#handle(request, response).catch(() => response.destroy());
    };
    this.host = `127.0.0.1:${port}`;
    this.url = `${certificate ? 'https' : 'http'}://${this.host}`;
    this.#target = target;
    this.#keepBodies = keepBodies;
    this.#agent = target.protocol === 'https:' ? new https.Agent({ ca }) : new http.Agent();
    this.#server = certificate ? https.createServer(certificate, handle) : http.createServer(handle);
    // Matches the API server. Node's default of a few seconds would drop a paused client's next request.
    this.#server.keepAliveTimeout = 90_000;
  }

  /** A URL or image name of the target, as reached through the proxy. */
  through(address: string): string {
    return address.replace(this.#target.origin, this.url).replace(this.#target.host, this.host);
  }

  /** The earliest rule that matches a request decides. */
  inject(fault: Fault, { when, times = Number.POSITIVE_INFINITY }: FaultScope = {}): void {
    this.#rules.push({ fault, when, times });
  }

  clearFaults(): void {
    this.#rules = [];
  }

  /** Ends every open connection, hung requests and watches included. */
  dropConnections(): void {
    this.#server.closeAllConnections();
  }

  /** Whether a request that matches has had its headers answered, and is still open. */
  isReplying(when: RegExp): boolean {
    return [...this.#openReplies].some(({ request }) => when.test(request));
  }

  /** Pauses the open replies whose requests match, to simulate a lagging watch. Returns their count. */
  stallReplies(when: RegExp, ms: number): number {
    const flows = [...this.#openReplies].filter(({ request }) => when.test(request));
    for (const flow of flows) {
      this.#openReplies.delete(flow);
      flow.reply.unpipe(flow.response);
      setTimeout(() => {
        if (flow.response.destroyed) return;
        this.#openReplies.add(flow);
        flow.reply.pipe(flow.response);
      }, ms);
    }
    return flows.length;
  }

  /** Drops the connection of each open reply whose request matches. Returns their number. */
  cutReplies(when: RegExp): number {
    const flows = [...this.#openReplies].filter(({ request }) => when.test(request));
    for (const { response } of flows) response.destroy();
    return flows.length;
  }

  async stop(): Promise<void> {
    const closed = once(this.#server.close(), 'close');
    this.dropConnections();
    this.#agent.destroy();
    await closed;
  }

  async #handle(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const seen: SeenRequest = {
      method: request.method ?? '',
      path: request.url ?? '',
      headers: request.headers,
    };
    this.requests.push(seen);
    const fault = this.#faultFor(seen);
    if (fault === 'hang') return;
    if (fault === 'reset') return void response.destroy();
    if (typeof fault === 'object') {
      if ('status' in fault) return void response.writeHead(fault.status, fault.headers).end(fault.body);
      await ('delayMs' in fault ? sleep(fault.delayMs) : fault.before(seen));
    }
    if (this.#keepBodies) {
      request.on('data', (chunk: Buffer) => {
        seen.body = Buffer.concat([seen.body ?? Buffer.alloc(0), chunk]);
      });
    }
    const reply = await this.#forward(request, response);
    reply.on('error', () => response.destroy());
    if (fault === 'lose-reply') return void reply.resume().on('end', () => response.destroy());
    response.writeHead(reply.statusCode ?? 502, this.#rewriteHeaders(reply.headers)).flushHeaders();
    reply.pipe(response);
    const flow = { request: `${seen.method} ${seen.path}`, reply, response };
    this.#openReplies.add(flow);
    response.on('close', () => this.#openReplies.delete(flow));
  }

  #faultFor(seen: SeenRequest): Fault | undefined {
    const matches = ({ when }: FaultScope) =>
      when instanceof RegExp ? when.test(`${seen.method} ${seen.path}`) : (when?.(seen) ?? true);
    const rule = this.#rules.find((candidate) => candidate.times > 0 && matches(candidate));
    if (rule) rule.times -= 1;
    return rule?.fault;
  }

  #forward(request: http.IncomingMessage, response: http.ServerResponse): Promise<http.IncomingMessage> {
    return new Promise((resolve, reject) => {
      const headers = { ...request.headers, host: this.#target.host };
      const options = { method: request.method, path: request.url, headers, agent: this.#agent };
      const upstream = http.request(this.#target.origin, options, resolve).on('error', reject);
      response.on('close', () => upstream.destroy());
      request.pipe(upstream);
    });
  }

  /** Redirects, paging links and token realms must lead back through the proxy. */
  #rewriteHeaders(headers: http.IncomingHttpHeaders): http.IncomingHttpHeaders {
    const { connection: _hopByHop, ...own } = headers;
    for (const name of ['location', 'link', 'www-authenticate']) {
      const value = own[name];
      if (typeof value === 'string') own[name] = value.replaceAll(this.#target.origin, this.url);
    }
    return own;
  }
}

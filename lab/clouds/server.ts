import { once } from 'node:events';
import {
  createServer,
  request as httpRequest,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse,
} from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { AddressInfo } from 'node:net';
import { type Duplex, pipeline, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createSecureContext, type SecureContext, TLSSocket } from 'node:tls';
import { type Certificate, issueHostCertificate } from '../keys.ts';

export interface CloudRequest {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** A body that is not text, bytes or a stream is sent as JSON. */
export interface CloudAnswer {
  status?: number;
  headers?: IncomingHttpHeaders;
  body?: unknown;
}

/** Undefined leaves the request to the next handler. */
export type CloudHandler = (
  request: CloudRequest,
) => CloudAnswer | undefined | Promise<CloudAnswer | undefined>;

/** Thrown by a handler, to answer with an error. */
export class Refusal extends Error {
  readonly answer: CloudAnswer;

  constructor(status: number, body: unknown, headers?: Record<string, string>) {
    super(`refused with ${status}`);
    this.answer = { status, body, headers };
  }
}

/** The host of requests that are sent straight to the server, as those to a metadata service are. */
export const NODE = /^127\.0\.0\.1$/;

/** An HTTPS proxy on loopback that connects to nothing: it answers for every host itself. */
export class CloudServer {
  /** `METHOD host/path` of each request. */
  readonly requests: string[] = [];
  readonly #authority: Certificate;
  readonly #handlers: Array<[RegExp, CloudHandler]> = [];
  readonly #contexts = new Map<string, Promise<SecureContext>>();
  readonly #tunnels = new Set<Duplex>();
  readonly #server = createServer((request, response) => this.#respond(request, response));

  constructor(authority: Certificate) {
    this.#authority = authority;
    this.#server.on('connect', (request, socket) => this.#tunnel(request, socket));
  }

  async listen(): Promise<void> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** Answers for the hosts that match. A later handler is asked first. */
  serve(hosts: RegExp, handler: CloudHandler): void {
    this.#handlers.unshift([hosts, handler]);
  }

  close(): void {
    for (const socket of this.#tunnels) socket.destroy();
    this.#server.close().closeAllConnections();
  }

  async #tunnel({ url = '' }: IncomingMessage, socket: Duplex): Promise<void> {
    this.#tunnels.add(socket);
    socket.on('error', () => {}).on('close', () => this.#tunnels.delete(socket));
    const host = url.replace(/:\d+$/, '');
    const context =
      this.#contexts.get(host) ?? issueHostCertificate(this.#authority, host).then(createSecureContext);
    this.#contexts.set(host, context);
    const secureContext = await context;
    socket.write('HTTP/1.1 200 Connection established\r\n\r\n');
    this.#server.emit('connection', new TLSSocket(socket, { isServer: true, secureContext }));
  }

  async #respond(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET', headers } = incoming;
    const url = new URL(
      incoming.url ?? '',
      `${incoming.socket instanceof TLSSocket ? 'https' : 'http'}://${headers.host}`,
    );
    this.requests.push(`${method} ${url.hostname}${url.pathname}`);
    const answer = await buffer(incoming)
      .then((body) => this.#answer({ method, url, headers, body }))
      .catch(
        (error): CloudAnswer =>
          error instanceof Refusal ? error.answer : { status: 500, body: { message: String(error) } },
      );
    const { status = 200, body = '' } = answer;
    const isRaw = typeof body === 'string' || Buffer.isBuffer(body) || body instanceof Readable;
    response.writeHead(status, { ...(!isRaw && { 'content-type': 'application/json' }), ...answer.headers });
    if (body instanceof Readable) pipeline(body, response, () => {});
    else response.end(isRaw ? body : JSON.stringify(body));
  }

  async #answer(request: CloudRequest): Promise<CloudAnswer> {
    for (const [hosts, handler] of this.#handlers) {
      const answer = hosts.test(request.url.hostname) ? await handler(request) : undefined;
      if (answer) return answer;
    }
    return {
      status: 404,
      body: { message: `the lab has no stand-in for ${request.url.host}${request.url.pathname}` },
    };
  }
}

/** Passes a request on to a server of the lab, with other credentials. */
export async function forward(
  { method, url, headers: { host: _, authorization: __, ...headers }, body }: CloudRequest,
  to: { url: string; ca?: string; headers?: Record<string, string> },
): Promise<CloudAnswer> {
  const send = to.url.startsWith('https:') ? httpsRequest : httpRequest;
  const options = { method, ca: to.ca, agent: false, headers: { ...to.headers, ...headers } };
  const [answer]: IncomingMessage[] = await once(send(to.url + url.search, options).end(body), 'response');
  return { status: answer?.statusCode, headers: answer?.headers, body: answer };
}

export function basicOf({ headers }: CloudRequest): { username: string; password: string } {
  const pair = Buffer.from(/^Basic (.+)$/i.exec(headers.authorization ?? '')?.[1] ?? '', 'base64').toString();
  const [, username = '', password = ''] = /^([^:]*):(.*)$/.exec(pair) ?? [];
  return { username, password };
}

export function formOf({ body }: CloudRequest): Record<string, string | undefined> {
  return Object.fromEntries(new URLSearchParams(body.toString()));
}

export function bearerOf({ headers }: CloudRequest): string {
  return /^Bearer (.+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
}

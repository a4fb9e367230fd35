import { unescape as percentDecode } from 'node:querystring';
import type { Dispatcher } from 'undici';
import type { AddressGuard } from '../../base/address-guard.ts';
import { abortable, sleep, withDeadline } from '../../base/concurrency.ts';
import { Failure } from '../../base/failure.ts';
import { connectionPoolFor, type HttpConnectionOptions } from './connection.ts';
import { isConnectionReset, networkFailure } from './network-failure.ts';
import { type HttpResponse, retryAfterMs, statusFailure } from './response.ts';

const MIB = 1024 * 1024;
const MAX_REDIRECTS = 10;
const MAX_RETRIES = 2;
/** A longer Retry-After is returned to the caller, so that the wait doesn't block a worker. */
const MAX_RETRY_WAIT_MS = 2000;
const ERROR_BODY_BYTES = 64 * 1024;

export interface HttpRequest {
  url: string | URL;
  /** That of whoever chose `url`. It also judges `connection.proxy`, and where redirects lead. */
  guard: AddressGuard;
  signal: AbortSignal;
  /** Default: GET. */
  method?: 'GET' | 'HEAD' | 'POST' | 'PUT' | 'PATCH';
  /** Sent to wherever a redirect leads, so nothing secret belongs here. */
  headers?: Readonly<Record<string, string>>;
  /** Headers such as `authorization`, sent only to the origin of `url`. */
  credentials?: Readonly<Record<string, string>>;
  body?: string | Uint8Array;
  connection?: HttpConnectionOptions;
  /**
   * An object's `spec.timeout`. It covers the whole request, including redirects and the body.
   * Default: one minute, in which case the timeout error doesn't suggest raising `spec.timeout`.
   */
  timeoutMs?: number;
  /** Default: 16 MiB. */
  maxBytes?: number;
  /** Names the target in messages. Default: `url` without its query. Set it when the path is a secret. */
  label?: string;
}

type StreamingResponse = { head: Omit<HttpResponse, 'body'>; body: Dispatcher.ResponseData['body'] };

export function basicAuth(username: string, password: string): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}

/** Resolves for any status. Rejects with a Failure if there is no complete response. */
export async function httpRequest(options: HttpRequest): Promise<HttpResponse> {
  const url = httpUrl(options.url);
  if (!url) {
    throw new Failure('InvalidURL', `${options.label ?? JSON.stringify(options.url)} is not an HTTP URL`, {
      fix: 'Write an address that starts with https:// or http://',
    });
  }
  const { timeoutMs = 60_000, label = url.origin + url.pathname } = options;
  const timedOut = () =>
    new Failure(
      'Timeout',
      `${label} did not answer in full within ${timeoutMs / 1000}s (context deadline exceeded)`,
      {
        code: 'TimedOut',
        fix: `Check that the server is reachable from here${options.timeoutMs === undefined ? '' : ', or raise spec.timeout'}`,
      },
    );
  return withDeadline(options.signal, timeoutMs, timedOut, async (signal) => {
    let answer: StreamingResponse | undefined;
    try {
      answer = await followRedirects({ ...options, url, label, signal });
      const body = await (answer.head.ok ? readBody(answer, options) : readErrorBody(answer));
      return { ...answer.head, body };
    } catch (error) {
      throw networkFailure(label, error);
    } finally {
      answer?.body.destroy();
    }
  });
}

/** Like `httpRequest`, but a status outside 2xx is a Failure too. */
export async function httpRequestOk(options: HttpRequest): Promise<HttpResponse> {
  const response = await httpRequest(options);
  if (!response.ok) throw statusFailure(response);
  return response;
}

function httpUrl(address: string | URL, base?: URL): URL | undefined {
  const url = URL.canParse(String(address), base?.href) ? new URL(address, base) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

type Hop = HttpRequest & { url: URL; label: string };

async function followRedirects(first: Hop): Promise<StreamingResponse> {
  const credentials = { ...credentialsIn(first.url), ...first.credentials };
  let hop: Hop = { ...first, credentials };
  for (let redirects = 0; ; redirects++) {
    const answer = await sendWithRetries(hop);
    const { status, headers } = answer.head;
    if (![301, 302, 303, 307, 308].includes(status) || headers.location === undefined) return answer;
    await answer.body.dump();
    const refuse = (why: string) =>
      new Failure('RequestFailed', `${first.label} redirects ${why}`, { fix: 'Use the final address' });
    const url = httpUrl(headers.location, hop.url);
    if (!url) throw refuse('to something that is not an HTTP URL');
    if (redirects === MAX_REDIRECTS) throw refuse(`more than ${MAX_REDIRECTS} times`);
    if (hop.url.protocol === 'https:' && url.protocol === 'http:') throw refuse('from HTTPS to plain HTTP');
    const sameOrigin = url.origin === first.url.origin;
    // A write redirected to a GET would seem to succeed. One sent to another origin could leak a secret.
    if (!isRead(hop) && (status < 307 || !sameOrigin)) throw refuse(`a ${hop.method} to ${url.origin}`);
    hop = { ...hop, url, credentials: sameOrigin ? credentials : undefined };
  }
}

function credentialsIn({ username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  return { authorization: basicAuth(percentDecode(username), percentDecode(password)) };
}

function isRead({ method = 'GET' }: HttpRequest): boolean {
  return method === 'GET' || method === 'HEAD';
}

/** Retries only when the server can't end up executing a write twice. */
async function sendWithRetries(hop: Hop): Promise<StreamingResponse> {
  for (let retries = 0; retries < MAX_RETRIES; retries++) {
    const answer = await send(hop).catch((error: unknown) => {
      if (!isRead(hop) || !isConnectionReset(error)) throw error;
    });
    if (!answer) continue;
    const { status } = answer.head;
    const pause = status === 429 || (status === 503 && isRead(hop)) ? retryAfterMs(answer.head) : undefined;
    if (pause === undefined || pause > MAX_RETRY_WAIT_MS) return answer;
    await answer.body.dump();
    await sleep(pause, hop.signal);
  }
  return send(hop);
}

async function send({ url, label, method = 'GET', signal, ...hop }: Hop): Promise<StreamingResponse> {
  const sending = connectionPoolFor(url, hop.guard, hop.connection).request({
    origin: url.origin,
    path: url.pathname + url.search,
    method,
    headers: { 'user-agent': 'fairlead', ...hop.headers, ...hop.credentials },
    body: hop.body,
    signal,
  });
  // undici ignores the signal until it has a connection.
  const { statusCode: status, headers, body } = await abortable(sending, signal);
  // A reader still sees the body's errors. This keeps an unread body's error from crashing the process.
  body.on('error', () => {});
  const joined = Object.entries(headers).map(([name, value]) => [name, [value].flat().join(', ')]);
  const ok = status >= 200 && status < 300;
  return { head: { url, label, status, ok, headers: Object.fromEntries(joined) }, body };
}

async function readBody({ head, body }: StreamingResponse, { maxBytes = 16 * MIB }: HttpRequest) {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > maxBytes) {
      const limit = maxBytes >= MIB ? `${Math.round(maxBytes / MIB)} MiB` : `${maxBytes} bytes`;
      throw new Failure('LimitExceeded', `${head.label} is larger than ${limit}`, {
        fix: 'Check the address, or make what it serves smaller; see docs/limits.md',
      });
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function readErrorBody({ body }: StreamingResponse): Promise<Buffer> {
  let start = Buffer.alloc(0);
  for await (const chunk of body) {
    start = Buffer.concat([start, chunk]);
    if (start.length > ERROR_BODY_BYTES) break;
  }
  return start;
}

import type { Dispatcher } from 'undici';
import type { AddressGuard } from '../../base/address-guard.ts';
import { sleep, withDeadline } from '../../base/concurrency.ts';
import { Failure } from '../../base/failure.ts';
import { connectionPoolFor, type HttpConnectionOptions } from './connection.ts';
import { networkFailure } from './network-failure.ts';
import { type HttpResponse, statusFailure } from './response.ts';
import { Retries } from './retry.ts';
import { basicAuthOf } from './route.ts';

export { basicAuth } from './route.ts';

const MIB = 1024 * 1024;
const MAX_REDIRECTS = 10;
const ERROR_BODY_BYTES = 64 * 1024;

export const PLAIN_REDIRECT_FIX =
  'Have the server redirect to HTTPS. To accept plain HTTP, write that http:// address in place of this one';

export interface HttpRequest {
  url: string | URL;
  /** That of whoever chose `url`. It also judges `connection.proxy`, and where redirects lead. */
  guard: AddressGuard;
  signal: AbortSignal;
  /** Default: GET. */
  method?: 'GET' | 'HEAD' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Marks a POST that changes nothing, such as a token exchange, so that it is retried as a GET is. */
  readOnly?: boolean;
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

type Body = Dispatcher.ResponseData['body'];

/** Resolves for any status. Rejects with a Failure if there is no complete response. */
export async function httpRequest(options: HttpRequest): Promise<HttpResponse> {
  const url = httpUrl(options.url);
  if (!url) {
    throw new Failure('InvalidURL', `${options.label ?? JSON.stringify(options.url)} is not an HTTP URL`, {
      fix: 'Write an address that starts with https:// or http://',
    });
  }
  const { timeoutMs = 60_000, label = addressOf(url) } = options;
  const timedOut = () =>
    new Failure(
      'Timeout',
      `${label} did not answer in full within ${timeoutMs / 1000}s (context deadline exceeded)`,
      {
        code: 'TimedOut',
        fix: `Check that the server is reachable from here${options.timeoutMs === undefined ? '' : ', or raise spec.timeout'}`,
      },
    );
  return withDeadline(options.signal, timeoutMs, timedOut, (signal) =>
    followRedirects({ ...options, url, label, signal }).catch((error: unknown) => {
      throw networkFailure(label, error);
    }),
  );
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

async function followRedirects(first: Hop): Promise<HttpResponse> {
  const authorization = basicAuthOf(first.url);
  const credentials = { ...(authorization && { authorization }), ...first.credentials };
  let hop: Hop = { ...first, credentials };
  for (let redirects = 0; ; redirects++) {
    const response = await sendWithRetries(hop);
    const { status, headers } = response;
    if (![301, 302, 303, 307, 308].includes(status) || headers.location === undefined) return response;
    const refuse = (why: string, fix = 'Use the final address') =>
      new Failure('RequestFailed', `${first.label} redirects ${why}`, { fix });
    const url = httpUrl(headers.location, hop.url);
    if (!url) throw refuse('to something that is not an HTTP URL');
    if (redirects === MAX_REDIRECTS) throw refuse(`more than ${MAX_REDIRECTS} times`);
    if (hop.url.protocol === 'https:' && url.protocol === 'http:') {
      // A label hides a path that is a secret, and the redirect may repeat that path.
      const address = first.label === addressOf(first.url) ? addressOf(url) : url.origin;
      throw refuse(`from HTTPS to plain HTTP, at ${address}`, PLAIN_REDIRECT_FIX);
    }
    const isSameServer = sharesCredentials(first.url, url);
    // A write redirected to a GET would seem to succeed. One sent to another origin could leak a secret.
    if (!isRead(hop) && (status < 307 || !isSameServer)) throw refuse(`a ${hop.method} to ${url.origin}`);
    hop = { ...hop, url, credentials: isSameServer ? credentials : undefined };
  }
}

/** A request's default label: its URL without the query, which may hold a signature. */
export function addressOf({ origin, pathname }: URL): string {
  return origin + pathname;
}

/** The same origin, or the same host's step from port 80 up to HTTPS. */
export function sharesCredentials(from: URL, to: URL): boolean {
  return to.origin === from.origin || (!from.port && to.origin === `https://${from.hostname}`);
}

function isRead({ method = 'GET' }: HttpRequest): boolean {
  return method === 'GET' || method === 'HEAD';
}

async function sendWithRetries(hop: Hop): Promise<HttpResponse> {
  const retries = new Retries(isRead(hop) || hop.readOnly ? 'read' : 'write');
  for (;;) {
    let delayMs: number | undefined;
    try {
      const response = await send(hop);
      delayMs = retries.afterAnswer(response);
      if (delayMs === undefined) return response;
    } catch (error) {
      delayMs = retries.afterError(error);
      if (delayMs === undefined) throw error;
    }
    await sleep(delayMs, hop.signal);
  }
}

async function send(hop: Hop): Promise<HttpResponse> {
  const { url, label, method = 'GET', signal } = hop;
  const {
    statusCode: status,
    headers,
    body,
  } = await connectionPoolFor(url, hop.guard, hop.connection).request(url, {
    path: url.pathname + url.search,
    method,
    headers: { 'user-agent': 'fairlead', ...hop.headers, ...hop.credentials },
    body: hop.body,
    signal,
  });
  // A reader still sees the body's errors. This keeps an unread body's error from crashing the process.
  body.on('error', () => {});
  const joined = Object.entries(headers).map(([name, value]) => [name, [value].flat().join(', ')]);
  const ok = status >= 200 && status < 300;
  const content = await (ok ? readBody(body, hop) : readErrorBody(body));
  return { url, label, status, ok, headers: Object.fromEntries(joined), body: content };
}

async function readBody(body: Body, { label, maxBytes = 16 * MIB }: Hop) {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > maxBytes) {
      const limit = maxBytes >= MIB ? `${Math.round(maxBytes / MIB)} MiB` : `${maxBytes} bytes`;
      throw new Failure('LimitExceeded', `${label} is larger than ${limit}`, {
        fix: 'Check the address, or make what it serves smaller; see docs/limits.md',
      });
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function readErrorBody(body: Body): Promise<Buffer> {
  let start = Buffer.alloc(0);
  for await (const chunk of body) {
    start = Buffer.concat([start, chunk]);
    if (start.length > ERROR_BODY_BYTES) break;
  }
  return start;
}

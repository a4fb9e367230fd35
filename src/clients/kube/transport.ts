import { createSecureContext } from 'node:tls';
import { type Dispatcher, Pool, ProxyAgent } from 'undici';
import { backoffMs, sleep } from '../../base/concurrency.ts';
import { errorCode, Failure, messageOf } from '../../base/failure.ts';
import { checkProxiedHost, guardedSocketOptions } from '../http/guarded-dial.ts';
import { isConnectionReset } from '../http/network-failure.ts';
import type { ClusterConfig, Impersonation } from './config.ts';
import type { Credential } from './credentials.ts';
import { UNREACHABLE } from './errors.ts';
import { countRequest } from './request-counts.ts';

const MAX_RESET_RETRIES = 3;
const MAX_THROTTLE_RETRIES = 8;
const MAX_RETRY_AFTER_MS = 30_000;
/** The API server gives up on a request after 60 s. */
const RESPONSE_TIMEOUT_MS = 70_000;
/** Bookmarks come every minute, so a watch that is silent for longer has lost its connection. */
export const STREAM_IDLE_MS = 150_000;

export interface KubeRequest {
  method: string;
  /** With its query string. */
  path: string;
  headers?: Readonly<Record<string, string>>;
  body?: string | Buffer;
  impersonate?: Impersonation;
  /** Whether sending it twice is harmless. After a connection reset, the first attempt may have succeeded. */
  repeatable: boolean;
  /** True for a watch, which stays open and so gets its own connection. */
  stream?: boolean;
  signal: AbortSignal;
}

export type KubeResponse = Dispatcher.ResponseData;

interface Pools {
  cert: string | undefined;
  requests: Dispatcher;
  streams: Dispatcher;
}

/** Authenticated HTTP to one API server, with the retries that every request needs. */
export class KubeTransport {
  readonly config: ClusterConfig;
  #pools: Pools | undefined;

  constructor(config: ClusterConfig) {
    this.config = config;
  }

  /** Returns any answer, errors too. The caller must read or dump its body. */
  async send(request: KubeRequest): Promise<KubeResponse> {
    const { credentials, server } = this.config;
    const count = (code: string) => countRequest({ host: server.host, method: request.method, code });
    let resets = 0;
    let throttles = 0;
    let reauthenticated = false;
    for (;;) {
      const credential = await credentials.current(request.signal);
      let response: KubeResponse;
      try {
        response = await this.#sendOnce(request, credential);
      } catch (error) {
        request.signal.throwIfAborted();
        count('<error>');
        if (resets >= MAX_RESET_RETRIES || !mayResend(error, request)) throw this.#unreachable(error);
        await sleep(backoffMs(resets++, 100, 1000), request.signal);
        continue;
      }
      count(String(response.statusCode));
      const pauseMs = throttleDelayMs(response);
      if (response.statusCode === 401 && !reauthenticated && credentials.invalidate(credential)) {
        reauthenticated = true;
        await response.body.dump();
      } else if (pauseMs !== undefined && throttles++ < MAX_THROTTLE_RETRIES) {
        await response.body.dump();
        await sleep(pauseMs, request.signal);
      } else return response;
    }
  }

  /** Closes the connections once requests in flight have finished. */
  close(): void {
    for (const pool of [this.#pools?.requests, this.#pools?.streams]) pool?.close().catch(() => {});
    this.#pools = undefined;
  }

  /** Closes the connections at once, aborting requests in flight. */
  destroy(): void {
    for (const pool of [this.#pools?.requests, this.#pools?.streams]) pool?.destroy().catch(() => {});
    this.#pools = undefined;
  }

  #sendOnce(request: KubeRequest, credential: Credential): Promise<KubeResponse> {
    const { server } = this.config;
    const impersonate = request.impersonate ?? this.config.impersonate;
    const pools = this.#poolsFor(credential);
    return (request.stream ? pools.streams : pools.requests).request({
      origin: server.origin,
      path: server.pathname.replace(/\/$/, '') + request.path,
      method: request.method,
      body: request.body,
      signal: request.signal,
      headersTimeout: RESPONSE_TIMEOUT_MS,
      bodyTimeout: request.stream ? STREAM_IDLE_MS : RESPONSE_TIMEOUT_MS,
      headers: {
        accept: 'application/json',
        'user-agent': 'fairlead',
        ...request.headers,
        authorization: credential.authorization,
        'impersonate-user': impersonate?.user,
        'impersonate-group': impersonate?.groups && [...impersonate.groups],
      },
    });
  }

  /** A client certificate belongs to the connection, so a renewed one needs new pools. */
  #poolsFor({ cert, key }: Credential): Pools {
    if (this.#pools && this.#pools.cert === cert) return this.#pools;
    this.close();
    const { server, guard, ca, serverName, skipTlsVerify, proxyUrl } = this.config;
    // The proxy is the administrator's, since a kubeconfig in a Secret may name none.
    if (proxyUrl) checkProxiedHost(server.hostname, guard);
    const tls = {
      // Made once: each watch opens a connection, and parsing certificates costs as much as its handshake.
      secureContext: createSecureContext({ ca, cert, key }),
      rejectUnauthorized: !skipTlsVerify,
      ...(serverName && { servername: serverName }),
    };
    const open = (connections: number | null): Dispatcher => {
      const options = { connections, allowH2: false, keepAliveTimeout: 30_000 };
      return proxyUrl
        ? new ProxyAgent({ ...options, uri: proxyUrl, requestTls: tls })
        : new Pool(server.origin, {
            ...options,
            connect: { ...tls, ...guardedSocketOptions(server.hostname, guard) },
          });
    };
    this.#pools = { cert, requests: open(64), streams: open(null) };
    return this.#pools;
  }

  #unreachable(error: unknown): Failure {
    const server = `the API server at ${this.config.server.origin}`;
    if (error instanceof Failure && error.code === 'AddressRefused') return error.wrap(server);
    if (errorCode(error) === 'UND_ERR_HEADERS_TIMEOUT')
      return apiServerTimeout(`${server} did not answer within`, error);
    return new Failure(UNREACHABLE, `${server} can't be reached: ${messageOf(error)}`, {
      fix: 'Check that the cluster is up, and the address and certificates in the kubeconfig',
      cause: error,
    });
  }
}

export function apiServerTimeout(problem: string, cause: unknown): Failure {
  return new Failure(UNREACHABLE, `${problem} ${RESPONSE_TIMEOUT_MS / 1000}s`, {
    fix: 'Check the load on the API server, and any proxy or firewall on the way to it',
    cause,
  });
}

function mayResend(error: unknown, request: KubeRequest): boolean {
  return errorCode(error) === 'ECONNREFUSED' || (request.repeatable && isConnectionReset(error));
}

export function throttleDelayMs({
  statusCode,
  headers,
}: Pick<KubeResponse, 'statusCode' | 'headers'>): number | undefined {
  const seconds = Number(headers['retry-after'] ?? (statusCode === 429 ? 1 : Number.NaN));
  if (Number.isNaN(seconds) || (statusCode !== 429 && statusCode < 500)) return undefined;
  return Math.min(seconds * 1000, MAX_RETRY_AFTER_MS) * (1 + Math.random() / 4);
}

import type { Dispatcher } from 'undici';
import { UNGUARDED } from '../../base/address-guard.ts';
import { sleep } from '../../base/concurrency.ts';
import { errorCode, Failure, messageOf } from '../../base/failure.ts';
import { ConnectionPool } from '../http/connection.ts';
import { checkProxiedHost } from '../http/guarded-dial.ts';
import { Retries, type Throttling } from '../http/retry.ts';
import { parseProxy } from '../http/route.ts';
import type { ClusterConfig, Impersonation } from './config.ts';
import type { Credential } from './credentials.ts';
import { UNREACHABLE } from './errors.ts';
import { countRequest } from './request-counts.ts';

/** Priority and fairness throttles by design, so the API server is waited for longer than other servers. */
export const API_THROTTLING: Throttling = {
  maxRetries: 8,
  waitFor: (askedMs) => Math.min(askedMs, 30_000) * (1 + Math.random() / 4),
};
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
  requests: ConnectionPool;
  streams: ConnectionPool;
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
    // As in client-go, even a read gets a bare 5xx back at once: a cache must hear of an outage, to list again.
    const retries = new Retries(request.repeatable ? 'idempotent' : 'write', API_THROTTLING);
    let reauthenticated = false;
    for (;;) {
      const credential = await credentials.current(request.signal);
      let response: KubeResponse;
      try {
        response = await this.#sendOnce(request, credential);
      } catch (error) {
        request.signal.throwIfAborted();
        count('<error>');
        const delayMs = retries.afterError(error);
        if (delayMs === undefined) throw this.#unreachable(error);
        await sleep(delayMs, request.signal);
        continue;
      }
      count(String(response.statusCode));
      const delayMs = retries.afterAnswer({ status: response.statusCode, headers: response.headers });
      if (response.statusCode === 401 && !reauthenticated && credentials.invalidate(credential)) {
        reauthenticated = true;
        await response.body.dump();
      } else if (delayMs !== undefined) {
        await response.body.dump();
        await sleep(delayMs, request.signal);
      } else return response;
    }
  }

  /** Closes the connections once requests in flight have finished. */
  close(): void {
    for (const pool of [this.#pools?.requests, this.#pools?.streams]) pool?.close();
    this.#pools = undefined;
  }

  /** Closes the connections at once, aborting requests in flight. */
  destroy(): void {
    this.config.credentials.cancel?.();
    for (const pool of [this.#pools?.requests, this.#pools?.streams]) pool?.destroy();
    this.#pools = undefined;
  }

  #sendOnce(request: KubeRequest, credential: Credential): Promise<KubeResponse> {
    const { server } = this.config;
    const impersonate = request.impersonate ?? this.config.impersonate;
    const pools = this.#poolsFor(credential);
    return (request.stream ? pools.streams : pools.requests).request(server, {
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
        'impersonate-uid': impersonate?.uid,
        ...extraHeaders(impersonate?.extra),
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
    const route = proxyUrl ? ({ proxy: parseProxy(proxyUrl), guard: UNGUARDED } as const) : { guard };
    const tls = { ca, onlyCa: true, cert, key, serverName, skipVerify: skipTlsVerify };
    const open = (connections: number | null) =>
      new ConnectionPool(route, tls, { connections, keepAliveTimeout: 30_000 });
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

function extraHeaders(extra: Impersonation['extra'] = {}): Record<string, string[]> {
  return Object.fromEntries(
    Object.entries(extra).map(([key, values]) => [
      `impersonate-extra-${encodeURIComponent(key)}`,
      [...values],
    ]),
  );
}

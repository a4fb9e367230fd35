import { backoffMs, KeyedMutex, Semaphore, sleep } from '../../base/concurrency.ts';
import { fingerprint } from '../../base/digest.ts';
import { codeOf, Failure } from '../../base/failure.ts';
import { Lru } from '../../base/lru.ts';
import { type HttpRequest, request } from '../http/client.ts';
import type { Connection } from '../http/connection.ts';
import { isLoopback } from '../http/proxy.ts';
import { type HttpResponse, retryAfterMs, statusFailure } from '../http/response.ts';
import { type Challenge, challengeIn, directAuth, fetchToken, type RegistryCredentials } from './auth.ts';

const REQUESTS_AT_ONCE = 32;

/** All that decides what a registry shows us. Nothing learned under one identity serves another. */
export interface Identity {
  credentials?: RegistryCredentials;
  connection?: Connection;
  /** Allows plain HTTP to a registry that doesn't speak TLS. */
  insecure?: boolean;
  requestsPerSecond?: number;
}

export type RegistryRequest = Pick<HttpRequest, 'method' | 'headers' | 'signal' | 'maxBytes' | 'timeoutMs'>;
type Send<R> = (request: HttpRequest) => Promise<R>;

const sessions = new Lru<string, Session>(1024);
/** By registry: a configured rate is for all logins together. */
const nextRequestAt = new Lru<string, number>(1024);

export function sessionFor(registry: string, identity: Identity): Session {
  const key = fingerprint([registry, identity]);
  return sessions.obtain(key, () => new Session(key, registry, identity));
}

/** What we know of one registry as one identity: its scheme, how it authenticates, its tokens and its limits. */
export class Session {
  readonly key: string;
  readonly #registry: string;
  readonly #identity: Identity;
  readonly #tokens = new Lru<string, { token: string; expiresAt: number }>(2048);
  readonly #locks = new KeyedMutex();
  readonly #slots = new Semaphore(REQUESTS_AT_ONCE);
  #origin: string | undefined;
  #challenge: Challenge | undefined;
  /** Its root asked for no credentials. */
  #isOpen = false;
  #limit = { until: 0, refusals: 0 };

  constructor(key: string, registry: string, identity: Identity) {
    this.key = key;
    this.#registry = registry;
    this.#identity = identity;
  }

  /** Sends one request about `repository`. A `target` on another origin gets no credentials. */
  send<R extends HttpResponse>(
    repository: string,
    target: string,
    options: RegistryRequest,
    send: Send<R>,
  ): Promise<R | HttpResponse> {
    return this.#slots.run(async () => {
      await this.#awaitTurn(options.signal);
      const origin = await this.#findOrigin(options);
      const call = { ...options, url: new URL(target, origin), connection: this.#identity.connection };
      try {
        const response = await (call.url.origin === origin
          ? this.#authenticated(repository, call, send)
          : send(call));
        this.#noteLimit(response);
        // That is how a TLS server answers plain HTTP.
        if (response.status === 400) this.#origin = undefined;
        return response;
      } catch (error) {
        // It may be back with TLS switched on or off.
        if (error instanceof Failure && error.reason === 'ConnectionFailed') this.#origin = undefined;
        throw error;
      }
    }, options.signal);
  }

  async #awaitTurn(signal: AbortSignal): Promise<void> {
    const retryAfterMs = this.#limit.until - Date.now();
    if (retryAfterMs > 0) {
      throw new Failure('RateLimited', `${this.#registry} has asked us to slow down`, {
        fix: 'Raise spec.interval, or use credentials with a higher limit',
        retryAfterMs,
      });
    }
    const { requestsPerSecond } = this.#identity;
    if (!requestsPerSecond) return;
    const turn = Math.max(nextRequestAt.get(this.#registry) ?? 0, performance.now());
    nextRequestAt.set(this.#registry, turn + 1000 / requestsPerSecond);
    await sleep(turn - performance.now(), signal);
  }

  #noteLimit(response: HttpResponse): void {
    const asked = response.status === 429 || response.status === 503 ? retryAfterMs(response) : undefined;
    const { refusals, until } = this.#limit;
    if (asked === undefined && response.status !== 429) this.#limit.refusals = 0;
    // Requests that were already on their way when the limit came don't lengthen it.
    else if (until <= Date.now()) {
      this.#limit = {
        until: Date.now() + (asked ?? backoffMs(refusals, 1000, 300_000)),
        refusals: refusals + 1,
      };
    }
  }

  /** HTTPS, unless plain HTTP is allowed and the registry has no TLS. A bad certificate is never a reason. */
  async #findOrigin({ signal, timeoutMs }: RegistryRequest): Promise<string> {
    const secure = new URL(`https://${this.#registry}`);
    const { insecure, connection } = this.#identity;
    if (!insecure && !isLoopback(secure.hostname)) return secure.origin;
    const probe = async () => {
      try {
        // Where plain HTTP has a port of its own, a firewall may leave the other one silent.
        const patience = secure.port ? timeoutMs : 5000;
        await request({
          url: `${secure.origin}/v2/`,
          method: 'HEAD',
          connection,
          signal,
          timeoutMs: patience,
        });
        return secure.origin;
      } catch (error) {
        if (signal.aborted || !(error instanceof Failure)) throw error;
        if (error.reason === 'Timeout' && secure.port) throw error;
        if (/CERT|UNABLE_TO|ALERT/.test(codeOf(error.cause) ?? '')) throw error;
        return new URL(`http://${this.#registry}`).origin;
      }
    };
    const remember = async () => {
      this.#origin ??= await probe();
      return this.#origin;
    };
    return this.#origin ?? this.#locks.run('/origin', remember, signal);
  }

  async #authenticated<R extends HttpResponse>(
    repository: string,
    call: HttpRequest & { url: URL },
    send: Send<R>,
  ) {
    const attempt = async (challenge: Challenge | undefined, refused?: string) => {
      const proof = await this.#prove(repository, challenge, call, refused);
      if ('refusal' in proof) return { response: proof.refusal };
      return { response: await send({ ...call, credentials: proof.credentials }), token: proof.token };
    };
    const { response, token } = await attempt(this.#challenge ?? (await this.#ping(call)));
    // A host that we were redirected to has no say in where the password goes.
    if (response.status !== 401 || response.url.origin !== call.url.origin) return response;
    const challenge = challengeIn(response);
    if (!challenge) return response;
    this.#remember(challenge);
    return (await attempt(challenge, token)).response;
  }

  /** Some registries answer a stranger with 404 and no challenge, so credentials would never be offered. */
  async #ping({
    url,
    signal,
    connection,
    timeoutMs,
  }: HttpRequest & { url: URL }): Promise<Challenge | undefined> {
    const ask = async () => {
      if (this.#challenge || this.#isOpen) return;
      const root = new URL(url.pathname.replace(/\/v2\/.*/s, '/v2/'), url.origin);
      const response = await request({ url: root, signal, connection, timeoutMs });
      if (response.status === 429 || response.status >= 500) {
        this.#noteLimit(response);
        throw statusFailure(response);
      }
      const challenge =
        response.status === 401 && response.url.origin === url.origin ? challengeIn(response) : undefined;
      if (challenge) this.#remember(challenge);
      else this.#isOpen = true;
    };
    if (this.#identity.credentials) await this.#locks.run('/ping', ask, signal);
    return this.#challenge;
  }

  /** Without its scope, which is one repository's alone. */
  #remember(challenge: Challenge): void {
    this.#challenge = challenge.scheme === 'bearer' ? { ...challenge, scope: undefined } : challenge;
  }

  async #prove(
    repository: string,
    challenge: Challenge | undefined,
    { signal, connection, timeoutMs }: HttpRequest,
    refused: string | undefined,
  ): Promise<{ credentials: Record<string, string>; token?: string } | { refusal: HttpResponse }> {
    const { credentials } = this.#identity;
    if (!challenge) return { credentials: {} };
    if (challenge.scheme === 'basic' || (credentials && 'registryToken' in credentials)) {
      return { credentials: directAuth(credentials) };
    }
    const obtain = async () => {
      let known = this.#tokens.get(repository);
      if (!known || known.token === refused || known.expiresAt <= Date.now()) {
        const scope = challenge.scope ?? `repository:${repository}:pull`;
        const answer = await fetchToken(challenge, scope, credentials, { signal, connection, timeoutMs });
        if ('status' in answer) return { refusal: answer };
        known = this.#tokens.set(repository, {
          token: answer.token,
          expiresAt: Date.now() + answer.lifetimeMs * 0.9,
        });
      }
      return { credentials: { authorization: `Bearer ${known.token}` }, token: known.token };
    };
    // Forgotten unless it gives a token, so that a token service that has moved is found again.
    const proof = await this.#locks.run(repository, obtain, signal).catch((error: unknown) => {
      this.#challenge = undefined;
      throw error;
    });
    if ('refusal' in proof) this.#challenge = undefined;
    return proof;
  }
}

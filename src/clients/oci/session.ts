import { LRUCache } from 'lru-cache';
import { type AddressGuard, guardAt, trusting, UNGUARDED } from '../../base/address-guard.ts';
import { backoffMs, KeyedMutex, Semaphore, sleep } from '../../base/concurrency.ts';
import { fingerprint } from '../../base/digest.ts';
import { errorCode, Failure } from '../../base/failure.ts';
import { addressOf, type HttpRequest, httpRequest } from '../http/client.ts';
import type { HttpConnectionOptions } from '../http/connection.ts';
import { isLoopback } from '../http/proxy.ts';
import { type HttpResponse, statusFailure } from '../http/response.ts';
import { isRateLimited, isTransient, retryAfterMs } from '../http/retry.ts';
import {
  type Challenge,
  directAuth,
  fetchToken,
  parseAuthChallenge,
  type RegistryCredentials,
} from './auth.ts';
import { ForeignHosts } from './foreign-hosts.ts';

const MAX_CONCURRENT_REQUESTS = 32;

/** The settings that affect a registry's responses. Nothing cached for one identity is used for another. */
export interface RegistryIdentity {
  guard: AddressGuard;
  credentials?: RegistryCredentials;
  connection?: HttpConnectionOptions;
  /** Allows plain HTTP to a registry that doesn't speak TLS. */
  insecure?: boolean;
  requestsPerSecond?: number;
}

export type RegistryRequest = Pick<HttpRequest, 'method' | 'headers' | 'signal' | 'maxBytes' | 'timeoutMs'>;
type AddressedRequest = HttpRequest & { url: URL };

const sessions = new LRUCache<string, RegistrySession>({ max: 1024 });
/** Keyed by registry, because a configured rate limit covers all credentials together. */
const nextRequestAt = new LRUCache<string, number>({ max: 1024 });

export function registrySessionFor(registry: string, identity: RegistryIdentity): RegistrySession {
  const key = fingerprint([registry, identity]);
  const session = sessions.get(key) ?? new RegistrySession(key, registry, identity);
  sessions.set(key, session);
  return session;
}

/** The state for one registry and identity: URL scheme, auth challenge, tokens and rate limit. */
export class RegistrySession {
  readonly key: string;
  readonly #registry: string;
  readonly #identity: RegistryIdentity;
  /** Bounded by size, because `max` would allocate every slot at once, for each session. */
  readonly #tokens = new LRUCache<string, string>({ maxSize: 2048, sizeCalculation: () => 1 });
  readonly #foreignHosts = new ForeignHosts();
  readonly #locks = new KeyedMutex();
  readonly #slots = new Semaphore(MAX_CONCURRENT_REQUESTS);
  #origin: string | undefined;
  #challenge: Challenge | undefined;
  /** True once `/v2/` has responded without an auth challenge. */
  #allowsAnonymous = false;
  #rateLimit = { until: 0, refusals: 0 };

  constructor(key: string, registry: string, identity: RegistryIdentity) {
    this.key = key;
    this.#registry = registry;
    this.#identity = identity;
  }

  /** Sends one request about `repository`. A `target` on another origin gets no credentials. */
  send(repository: string, target: string, options: RegistryRequest): Promise<HttpResponse> {
    return this.#slots.run(async () => {
      await this.#waitForRateLimit(options.signal);
      const origin = await this.#findOrigin(options);
      const { guard, connection } = this.#identity;
      const call = { ...options, url: new URL(target, origin), guard, connection };
      try {
        let response = await (call.url.origin === origin
          ? this.#authenticated(repository, call)
          : httpRequest(call));
        // A refusal by the registry's own token service has that service's label.
        const isRefusedElsewhere =
          response.status === 401 && response.url.origin !== origin && response.label === addressOf(call.url);
        if (isRefusedElsewhere) response = await this.#foreignHosts.answerChallenge(response, call);
        this.#recordRateLimit(response);
        // A TLS server answers plain HTTP with 400, so probe the scheme again.
        if (response.status === 400) this.#origin = undefined;
        return response;
      } catch (error) {
        // The registry may restart with TLS switched on or off, so probe the scheme again.
        if (error instanceof Failure && error.reason === 'ConnectionFailed') this.#origin = undefined;
        throw error;
      }
    }, options.signal);
  }

  async #waitForRateLimit(signal: AbortSignal): Promise<void> {
    const retryAfterMs = this.#rateLimit.until - Date.now();
    if (retryAfterMs > 0) {
      throw new Failure('RateLimited', `${this.#registry} has asked us to slow down`, {
        code: 'RateLimited',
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

  #recordRateLimit(response: HttpResponse): void {
    const isLimited = isRateLimited(response);
    const asked = isLimited || response.status === 503 ? retryAfterMs(response) : undefined;
    const { refusals, until } = this.#rateLimit;
    if (asked === undefined && !isLimited) this.#rateLimit.refusals = 0;
    // Requests that were already in flight when the rate limit began don't extend it.
    else if (until <= Date.now()) {
      this.#rateLimit = {
        until: Date.now() + (asked ?? backoffMs(refusals, 1000, 300_000)),
        refusals: refusals + 1,
      };
    }
  }

  /** HTTPS, unless plain HTTP is allowed and the registry has no TLS. A bad certificate never falls back. */
  async #findOrigin({ signal, timeoutMs }: RegistryRequest): Promise<string> {
    const secure = new URL(`https://${this.#registry}`);
    const { insecure, guard, connection } = this.#identity;
    if (!insecure && !isLoopback(secure.hostname)) return secure.origin;
    const probe = async () => {
      try {
        // With default ports, a firewall may silently drop traffic to 443, so the probe gives up early.
        const limits = { signal, timeoutMs: secure.port ? timeoutMs : 5000 };
        await httpRequest({ url: `${secure.origin}/v2/`, method: 'HEAD', guard, connection, ...limits });
        return secure.origin;
      } catch (error) {
        if (signal.aborted || !(error instanceof Failure) || error.code === 'AddressRefused') throw error;
        if (error.reason === 'Timeout' && secure.port) throw error;
        if (/CERT|UNABLE_TO|ALERT/.test(errorCode(error.cause) ?? '')) throw error;
        return new URL(`http://${this.#registry}`).origin;
      }
    };
    const remember = async () => {
      this.#origin ??= await probe();
      return this.#origin;
    };
    return this.#origin ?? this.#locks.run('/origin', remember, signal);
  }

  async #authenticated(repository: string, call: AddressedRequest): Promise<HttpResponse> {
    const attempt = async (challenge: Challenge | undefined, rejectedToken?: string) => {
      const authorization = await this.#authorize(repository, challenge, call, rejectedToken);
      if ('refusal' in authorization) return { response: authorization.refusal };
      const { credentials, token } = authorization;
      return { response: await httpRequest({ ...call, credentials }), token };
    };
    const { response, token } = await attempt(this.#challenge ?? (await this.#ping(call)));
    const challenge = challengeFrom(call.url.origin, response);
    if (!challenge) return response;
    this.#cacheChallenge(challenge);
    return (await attempt(challenge, token)).response;
  }

  /** Gets the challenge from `/v2/`, since some registries answer anonymous requests with a bare 404. */
  async #ping({
    url,
    signal,
    guard,
    connection,
    timeoutMs,
  }: AddressedRequest): Promise<Challenge | undefined> {
    const ask = async () => {
      if (this.#challenge || this.#allowsAnonymous) return;
      const root = new URL(url.pathname.replace(/\/v2\/.*/s, '/v2/'), url.origin);
      const response = await httpRequest({ url: root, signal, guard, connection, timeoutMs });
      if (isTransient(response)) {
        this.#recordRateLimit(response);
        throw statusFailure(response);
      }
      const challenge = challengeFrom(url.origin, response);
      if (challenge) this.#cacheChallenge(challenge);
      else this.#allowsAnonymous = true;
    };
    if (this.#identity.credentials) await this.#locks.run('/ping', ask, signal);
    return this.#challenge;
  }

  /** The token service of an administrator's registry is the administrator's too. */
  #guardOfRealm(realm: URL): AddressGuard {
    const { guard } = this.#identity;
    return guardAt(guard, this.#registry) === UNGUARDED ? trusting(guard, realm.host) : guard;
  }

  /** Drops the scope, which applies to one repository only. */
  #cacheChallenge(challenge: Challenge): void {
    this.#challenge = challenge.scheme === 'bearer' ? { ...challenge, scope: undefined } : challenge;
  }

  async #authorize(
    repository: string,
    challenge: Challenge | undefined,
    { signal, connection, timeoutMs }: HttpRequest,
    rejectedToken: string | undefined,
  ): Promise<{ credentials: Record<string, string>; token?: string } | { refusal: HttpResponse }> {
    const { credentials } = this.#identity;
    if (!challenge) return { credentials: {} };
    if (challenge.scheme === 'basic' || (credentials && 'registryToken' in credentials)) {
      return { credentials: directAuth(credentials) };
    }
    const obtain = async () => {
      let token = this.#tokens.get(repository);
      if (!token || token === rejectedToken) {
        const scope = challenge.scope ?? `repository:${repository}:pull`;
        const guard = this.#guardOfRealm(challenge.realm);
        const answer = await fetchToken(challenge, scope, credentials, {
          signal,
          guard,
          connection,
          timeoutMs,
        });
        if ('status' in answer) return { refusal: answer };
        token = answer.token;
        this.#tokens.set(repository, token, { ttl: answer.lifetimeMs * 0.9 });
      }
      return { credentials: { authorization: `Bearer ${token}` }, token };
    };
    // Forget the challenge if it yields no token, so that a token service that has moved is rediscovered.
    const authorization = await this.#locks.run(repository, obtain, signal).catch((error: unknown) => {
      this.#challenge = undefined;
      throw error;
    });
    if ('refusal' in authorization) this.#challenge = undefined;
    return authorization;
  }
}

/** Ignores a challenge from a redirect target, which must not choose where the password is sent. */
function challengeFrom(origin: string, response: HttpResponse): Challenge | undefined {
  return response.status === 401 && response.url.origin === origin ? parseAuthChallenge(response) : undefined;
}

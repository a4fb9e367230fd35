import { LRUCache } from 'lru-cache';
import { abortable, withDeadline } from '../../base/concurrency.ts';
import { fingerprint } from '../../base/digest.ts';
import { Failure, unlessThrows } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';

const MAX_TOKENS = 2048;
/** A tenant may name the server that issues a token, and so choose its size. */
const MAX_TOTAL_SIZE = 32 * 1024 * 1024;
const ISSUE_TIMEOUT_MS = 30_000;
/** As in Flux, so that a withdrawn right ends within the hour, even where a token lasts twelve. */
const MAX_AGE_MS = 3600_000;
const USED_SHARE_OF_LIFETIME = 0.8;

export interface Expiring<T> {
  value: T;
  /** In milliseconds since 1970. */
  expiresAt: number;
}

/** Gives a Kubernetes token for a cloud to exchange. */
export type SubjectToken = (signal: AbortSignal) => Promise<string>;

interface Entry {
  token: Promise<Expiring<unknown>>;
  /** Set once it is issued. */
  value?: unknown;
  /** Infinite while it is being issued, so that callers share one request. */
  renewAt: number;
}

const tokens = new LRUCache<string, Entry>({
  max: MAX_TOKENS,
  maxSize: MAX_TOTAL_SIZE,
  sizeCalculation: ({ value }) => JSON.stringify([value]).length,
});

/** The token that `issue` gives, kept until it nears its expiry. `key` must hold all that it depends on. */
export function cachedToken<T>(
  key: readonly unknown[],
  signal: AbortSignal,
  issue: (signal: AbortSignal) => Promise<Expiring<T>>,
): Promise<Expiring<T>> {
  const id = fingerprint(key);
  const known = tokens.get(id);
  if (known && Date.now() < known.renewAt) return abortable(known.token as Promise<Expiring<T>>, signal);
  // Many callers wait for one answer, so none of them may cancel it.
  const token = withDeadline(undefined, ISSUE_TIMEOUT_MS, timedOut, (own) => abortable(issue(own), own));
  tokens.set(id, { token, renewAt: Infinity });
  token.then(
    ({ value, expiresAt }) => {
      const renewAt = Date.now() + Math.min((expiresAt - Date.now()) * USED_SHARE_OF_LIFETIME, MAX_AGE_MS);
      tokens.set(id, { token, value, renewAt });
    },
    () => tokens.delete(id),
  );
  return abortable(token, signal);
}

/** Call this when a server rejects a token before its time. The next caller then gets a new one. */
export function forgetToken(token: string): void {
  for (const entry of tokens.values()) if (entry.value === token) entry.renewAt = 0;
}

function timedOut(): Failure {
  return new Failure('Timeout', `no token was issued within ${ISSUE_TIMEOUT_MS / 1000}s`, {
    code: 'TimedOut',
    fix: "Check that the cloud's token or metadata service is reachable from here",
  });
}

/** Reads a JWT's expiry without verifying it. Without one, the token is used once. */
export function expiringJwt(jwt: string): Expiring<string> {
  const claims = unlessThrows(() => JSON.parse(Buffer.from(jwt.split('.')[1] ?? '', 'base64url').toString()));
  return { value: jwt, expiresAt: Number(valueAt(claims, 'exp')) * 1000 || 0 };
}

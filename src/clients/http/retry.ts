/** The retry policy of every client: what is transient, how long to wait, and what may be sent again. */
import { backoffMs } from '../../base/concurrency.ts';
import { errorCode, Failure } from '../../base/failure.ts';
import { ProxyError } from './socket.ts';

const MAX_RETRIES = 3;
const FIRST_BACKOFF_MS = 150;
const MAX_BACKOFF_MS = 1000;
/** A longer Retry-After is probably a server bug, and is capped. */
const MAX_RETRY_AFTER_MS = 6 * 3600_000;
/** A reset time of more seconds than this counts from 1970, and not from now. */
const EPOCH_THRESHOLD = 1e9;

/** 499 is nginx's, and those from 520 on are Cloudflare's. */
const TRANSIENT_STATUSES = new Set([408, 429, 499, 500, 502, 503, 504, 520, 521, 522, 523, 524]);
/** No byte of the request has left. */
const NOT_SENT = new Set(['ECONNREFUSED', 'EAI_AGAIN']);
/** Commonest when the server closes a pooled connection just as it is reused. */
const CONNECTION_LOST = new Set([
  'ECONNRESET',
  'EPIPE',
  'UND_ERR_SOCKET',
  'UND_ERR_RES_CONTENT_LENGTH_MISMATCH',
]);

export interface Answer {
  status: number;
  /** Names are in lower case. */
  headers: Readonly<Record<string, string | string[] | undefined>>;
}

/** What sending a request twice would do. An `idempotent` write leaves the same state as one would. */
export type Effect = 'read' | 'idempotent' | 'write';

/** How far a client goes along with a server that asks it to wait. */
export interface Throttling {
  maxRetries: number;
  /** The wait for a delay that was asked for. Undefined hands the answer to the caller. */
  waitFor(askedMs: number): number | undefined;
}

/** Two seconds at most, so that the wait doesn't block a worker. The work queue waits out the rest. */
const BRIEF_THROTTLING: Throttling = { maxRetries: 2, waitFor: (ms) => (ms <= 2000 ? ms : undefined) };

function header({ headers }: Pick<Answer, 'headers'>, ...names: string[]): string | undefined {
  const value = names.map((name) => headers[name]).find((found) => found !== undefined);
  return value === undefined ? undefined : String(value).trim();
}

/** When a used-up quota is renewed. GitHub and GitLab send these headers with every answer. */
function quotaResetMs(answer: Pick<Answer, 'headers'>, now: number): number {
  const remaining = header(answer, 'x-ratelimit-remaining', 'ratelimit-remaining') ?? '0';
  if (Number.parseInt(remaining, 10) !== 0) return Number.NaN;
  const seconds = Number.parseFloat(header(answer, 'x-ratelimit-reset', 'ratelimit-reset') ?? '');
  return seconds * 1000 - (seconds > EPOCH_THRESHOLD ? now : 0);
}

/** The delay that an answer asks for, in Retry-After or in the headers of a rate limit. */
export function retryAfterMs(answer: Pick<Answer, 'headers'> & Partial<Answer>): number | undefined {
  // A time in the answer is on the server's clock.
  const now = Date.parse(header(answer, 'date') ?? '') || Date.now();
  const value = header(answer, 'retry-after') ?? '';
  const asked = /^\d+(?:\.\d+)?$/.test(value) ? Number(value) * 1000 : Date.parse(value) - now;
  const mayBeLimited = answer.status === 403 || answer.status === 429;
  const ms = Number.isNaN(asked) && mayBeLimited ? quotaResetMs(answer, now) : asked;
  return Number.isNaN(ms) ? undefined : Math.min(Math.max(ms, 0), MAX_RETRY_AFTER_MS);
}

/** The server did nothing, since it gets too many requests. GitHub says so with a 403. */
export function isRateLimited(answer: Answer): boolean {
  return answer.status === 429 || (answer.status === 403 && retryAfterMs(answer) !== undefined);
}

/** The same request may succeed later. */
export function isTransient(answer: Answer): boolean {
  return TRANSIENT_STATUSES.has(answer.status) || isRateLimited(answer);
}

/** The same for a Failure of `httpRequest` or `statusFailure`, also once it is wrapped. For queues that send later. */
export function isTransientFailure(error: unknown): boolean {
  if (!(error instanceof Failure)) return false;
  const isTransientCode = ['RateLimited', 'ServerUnavailable', 'TimedOut'].includes(error.code ?? '');
  return isTransientCode || error.reason === 'ConnectionFailed' || isTransientFailure(error.cause);
}

function wasNotSent(error: unknown): boolean {
  if (error instanceof AggregateError) return error.errors.some(wasNotSent);
  if (error instanceof ProxyError) return TRANSIENT_STATUSES.has(error.status ?? 0);
  return NOT_SENT.has(errorCode(error) ?? '');
}

/** The retries of one request. Each method gives the delay before the next attempt, or undefined to stop. */
export class Retries {
  readonly #effect: Effect;
  readonly #throttling: Throttling;
  #faults = 0;
  #throttles = 0;

  constructor(effect: Effect, throttling = BRIEF_THROTTLING) {
    this.#effect = effect;
    this.#throttling = throttling;
  }

  afterAnswer(answer: Answer): number | undefined {
    if (!isTransient(answer)) return undefined;
    const askedMs = retryAfterMs(answer);
    if (askedMs === undefined) return this.#effect === 'read' ? this.#backoff() : undefined;
    // A gateway's 5xx doesn't say whether the write was done.
    if (this.#effect === 'write' && !isRateLimited(answer)) return undefined;
    return this.#throttles++ < this.#throttling.maxRetries ? this.#throttling.waitFor(askedMs) : undefined;
  }

  afterError(error: unknown): number | undefined {
    if (wasNotSent(error)) return this.#backoff();
    return CONNECTION_LOST.has(errorCode(error) ?? '') ? this.afterLostConnection() : undefined;
  }

  afterLostConnection(): number | undefined {
    return this.#effect === 'write' ? undefined : this.#backoff();
  }

  #backoff(): number | undefined {
    return this.#faults < MAX_RETRIES
      ? backoffMs(this.#faults++, FIRST_BACKOFF_MS, MAX_BACKOFF_MS)
      : undefined;
  }
}

import { LRUCache } from 'lru-cache';
import { groupBy } from '../../../base/collections.ts';
import { backoffMs } from '../../../base/concurrency.ts';
import { fingerprint } from '../../../base/digest.ts';
import type { TimedEvent } from '../notification.ts';

const MAX_QUEUED = 1000;
/** Older notifications are dropped, since they would be misleading. */
const MAX_AGE_MS = 30 * 60_000;
/** A state stays true, so it outlasts an outage, and a rate limit that resets within the day. */
const MAX_STATE_AGE_MS = 24 * 3600_000;
const BURST = 60;
const SEND_INTERVAL_MS = 1000;
const MAX_ATTEMPTS = 5;
const FIRST_RETRY_MS = 1000;
const MAX_RETRY_MS = 30_000;

interface OutboxEntry {
  event: TimedEvent;
  addedAt: number;
  attempts: number;
  /** Entries are in order of this. A namespace has one entry in each turn. */
  turn: number;
}

/**
 * One Alert's queue of notifications, with rate limiting and retries. The namespaces that the events come from take
 * turns, so a flood from one neither delays nor pushes out the events of another.
 */
export class Outbox {
  /** Set by the Alert's first run. */
  wake: (() => void) | undefined;
  /** Whether the Provider needs a lasting failure again and again. Assumed until the Alert's run knows. */
  takesRepeats = true;
  /** Whether the notifications set states, such as commit statuses. They are tried until they expire. */
  holdsStates = false;
  readonly #entries: OutboxEntry[] = [];
  /** Bounded by size, because `max` would allocate every slot at once, for each Alert. */
  readonly #sentAt = new LRUCache<string, number>({ maxSize: MAX_QUEUED, sizeCalculation: () => 1 });
  readonly #repeatAfterMs: number;
  readonly #now: () => number;
  #dropped = 0;
  /** Rate limiter state: when all requests so far would have ended, at one every `SEND_INTERVAL_MS`. */
  #bucketFullAt = 0;
  #retryAt = 0;

  constructor(repeatAfterMs: number, now = () => performance.now()) {
    this.#repeatAfterMs = repeatAfterMs;
    this.#now = now;
  }

  add(event: TimedEvent): void {
    if (event.repeat && !this.takesRepeats) return;
    if (this.#entries.length >= MAX_QUEUED) this.#dropOne();
    const previous = this.#entries.findLast((entry) => namespaceOf(entry) === event.object.namespace);
    const turn = previous ? previous.turn + 1 : (this.#entries[0]?.turn ?? 0);
    const index = this.#entries.findLastIndex((entry) => entry.turn <= turn) + 1;
    this.#entries.splice(index, 0, { event, addedAt: this.#now(), attempts: 0, turn });
    // If the queue wasn't empty, a run is already in progress or scheduled.
    if (this.#entries.length === 1) this.wake?.();
  }

  /** The next unexpired notification. It stays queued until `remove`, `markSent` or the last `markFailed`. */
  peek(): TimedEvent | undefined {
    const maxAgeMs = this.holdsStates ? MAX_STATE_AGE_MS : MAX_AGE_MS;
    const fresh = this.#entries.findIndex(({ addedAt }) => this.#now() - addedAt < maxAgeMs);
    this.#dropped += this.#entries.splice(0, fresh < 0 ? Infinity : fresh).length;
    return this.#entries[0]?.event;
  }

  /** When the next notification was queued. */
  get queuedAt(): number {
    return this.#entries[0]?.addedAt ?? Infinity;
  }

  /** How long until the next notification may be sent. */
  get delayMs(): number {
    const tokenAt = this.#bucketFullAt - (BURST - 1) * SEND_INTERVAL_MS;
    return Math.max(Math.max(this.#retryAt, tokenAt) - this.#now(), 0);
  }

  isDuplicate(event: TimedEvent): boolean {
    return this.#now() - (this.#sentAt.get(dedupeKey(event)) ?? -Infinity) < this.#repeatAfterMs;
  }

  remove(): void {
    this.#entries.shift();
  }

  markSent(event: TimedEvent): void {
    this.#sentAt.set(dedupeKey(event), this.#now());
    this.#takeToken();
    this.remove();
  }

  /** `retryAfterMs` is undefined if the error is permanent. */
  markFailed(retryAfterMs: number | undefined): void {
    this.#takeToken();
    const entry = this.#entries.shift();
    if (!entry || retryAfterMs === undefined) return;
    const hasHadItsTurn = ++entry.attempts >= MAX_ATTEMPTS;
    if (hasHadItsTurn && !this.holdsStates) return;
    // One that the server can never take must not hold up the others.
    if (hasHadItsTurn) this.#entries.push({ ...entry, turn: this.#entries.at(-1)?.turn ?? entry.turn });
    else this.#entries.unshift(entry);
    this.#retryAt =
      this.#now() + Math.max(retryAfterMs, backoffMs(entry.attempts - 1, FIRST_RETRY_MS, MAX_RETRY_MS));
  }

  /** Ends the wait that the last failure began. */
  retryNow(): void {
    this.#retryAt = 0;
  }

  clear(): void {
    this.#entries.length = 0;
  }

  /** How many were dropped since the last call, because the queue was full or they expired. */
  takeDroppedCount(): number {
    const dropped = this.#dropped;
    this.#dropped = 0;
    return dropped;
  }

  /** The oldest of the namespace that has most, since its newest has the current state. The first may be in flight. */
  #dropOne(): void {
    const queues = [...groupBy(this.#entries.slice(1), namespaceOf).values()];
    const [oldest] = queues.reduce((longest, queue) => (queue.length > longest.length ? queue : longest));
    if (oldest) this.#dropped += this.#entries.splice(this.#entries.indexOf(oldest), 1).length;
  }

  #takeToken(): void {
    this.#bucketFullAt = Math.max(this.#bucketFullAt, this.#now()) + SEND_INTERVAL_MS;
  }
}

function namespaceOf({ event }: OutboxEntry): string | undefined {
  return event.object.namespace;
}

function dedupeKey({ object: { kind, namespace, name, uid }, message, metadata }: TimedEvent): string {
  const { revision, originRevision, token } = metadata;
  return fingerprint([kind, namespace, name, uid, message, revision, originRevision, token]);
}

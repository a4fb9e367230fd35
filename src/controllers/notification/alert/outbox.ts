import { backoffMs } from '../../../base/concurrency.ts';
import { fingerprint } from '../../../base/digest.ts';
import { Lru } from '../../../base/lru.ts';
import type { Notification } from '../notification.ts';

const MOST_WAITING = 1000;
/** News older than this would mislead more than inform. */
const LONGEST_WAIT_MS = 30 * 60_000;
const BURST = 60;
const SPACING_MS = 1000;
const MOST_ATTEMPTS = 5;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 30_000;

interface Entry {
  notification: Notification;
  addedAt: number;
  attempts: number;
}

/** One Alert's notifications, in order, and the pace at which they may leave. */
export class Outbox {
  /** Set by the Alert's first run. */
  wake: (() => void) | undefined;
  readonly #entries: Entry[] = [];
  readonly #sentAt = new Lru<string, number>(MOST_WAITING);
  readonly #repeatAfterMs: number;
  readonly #now: () => number;
  #lost = 0;
  /** When all that was sent would have left, at one every `SPACING_MS`. */
  #paidUpAt = 0;
  #retryAt = 0;

  constructor(repeatAfterMs: number, now = () => performance.now()) {
    this.#repeatAfterMs = repeatAfterMs;
    this.#now = now;
  }

  add(notification: Notification): void {
    // The oldest may be on its way, and the newest says how things stand.
    if (this.#entries.length >= MOST_WAITING) this.#lost += this.#entries.splice(1, 1).length;
    this.#entries.push({ notification, addedAt: this.#now(), attempts: 0 });
    // While there are others, a run is under way or due.
    if (this.#entries.length === 1) this.wake?.();
  }

  /** The oldest, which stays until it is `removed`, `sent` or has `failed` for the last time. */
  first(): Notification | undefined {
    const fresh = this.#entries.findIndex(({ addedAt }) => this.#now() - addedAt < LONGEST_WAIT_MS);
    this.#lost += this.#entries.splice(0, fresh < 0 ? Infinity : fresh).length;
    return this.#entries[0]?.notification;
  }

  /** How long the first must wait. */
  get delayMs(): number {
    return Math.max(Math.max(this.#retryAt, this.#paidUpAt - (BURST - 1) * SPACING_MS) - this.#now(), 0);
  }

  isRepeat(notification: Notification): boolean {
    return this.#now() - (this.#sentAt.get(identityOf(notification)) ?? -Infinity) < this.#repeatAfterMs;
  }

  remove(): void {
    this.#entries.shift();
  }

  sent(notification: Notification): void {
    this.#sentAt.set(identityOf(notification), this.#now());
    this.#pay();
    this.remove();
  }

  /** `retryAfterMs` is undefined if another attempt is pointless. */
  failed(retryAfterMs: number | undefined): void {
    this.#pay();
    const [entry] = this.#entries;
    if (!entry || retryAfterMs === undefined || ++entry.attempts >= MOST_ATTEMPTS) this.remove();
    else
      this.#retryAt =
        this.#now() + Math.max(retryAfterMs, backoffMs(entry.attempts - 1, FIRST_RETRY_MS, LONGEST_RETRY_MS));
  }

  clear(): void {
    this.#entries.length = 0;
  }

  /** How many were dropped for lack of room or time since this was last asked. */
  takeLost(): number {
    const lost = this.#lost;
    this.#lost = 0;
    return lost;
  }

  #pay(): void {
    this.#paidUpAt = Math.max(this.#paidUpAt, this.#now()) + SPACING_MS;
  }
}

function identityOf({ involvedObject, message, metadata }: Notification): string {
  return fingerprint([involvedObject, message, metadata.revision, metadata.originRevision]);
}

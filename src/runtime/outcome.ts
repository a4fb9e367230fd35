import type { ObjectEvent } from './events.ts';

export interface OutcomeOptions {
  /** What the user should do about a wait, as in a Failure. */
  fix?: string | undefined;
  /** Run again after this long instead of at the interval, as for a deadline. */
  requeueAfterMs?: number;
  /** Nothing more will be tried for this generation, although the object isn't Ready and isn't Stalled. */
  final?: boolean;
  /** Emit no event, as when the run has already emitted its own. */
  quiet?: boolean;
  /** Of the event for a change of Ready. Default: Normal. */
  eventType?: ObjectEvent['type'];
  /** Of that event, where Alerts' filters expect other words than Ready has. Default: Ready's message. */
  eventMessage?: string;
  /** Of that event, as in a Failure. */
  summary?: string;
  /** The wait comes before any work, so it adds no Reconciling condition. It keeps one that a failure left. */
  beforeWork?: boolean;
}

/** How a run ended, unless it threw a Failure. */
export interface Outcome extends OutcomeOptions {
  state: 'ready' | 'waiting' | 'progressing' | 'inert';
  reason: string;
  message: string;
}

/** Ready=True. The default reason is `Succeeded`. */
export function ready(message: string, options: OutcomeOptions & { reason?: string } = {}): Outcome {
  return { state: 'ready', reason: 'Succeeded', message, ...options };
}

/** Ready=False until something that the run observed changes. It holds no worker and isn't retried. */
export function waiting(reason: string, message: string, options: OutcomeOptions = {}): Outcome {
  return { state: 'waiting', reason, message, ...options };
}

/** Ready=Unknown: work is in progress elsewhere, and wakes this object when it ends. */
export function progressing(message: string, options: OutcomeOptions = {}): Outcome {
  return { state: 'progressing', reason: 'Progressing', message, quiet: true, ...options };
}

/** The object only holds data and has no state to report, as a HelmRepository of type oci. */
export function noConditions(): Outcome {
  return { state: 'inert', reason: '', message: '', quiet: true };
}

import type { Action } from '../actions/action.ts';
import type { Placeholders } from '../world.ts';

/** What the scenarios of one controller need, and how its outcomes are compared. Any scenario may use all of it. */
export interface Area {
  /** What a step can do, by its key. */
  actions?: Record<string, Action>;
  placeholders?: Placeholders;
  /** Flux's words that Alerts' filters and scripts match. Nothing else of a message is compared. */
  phrases?: readonly RegExp[];
  /** Messages that Flux records whenever it happens to run once more. They count only if their event has no other. */
  idleMessages?: readonly string[];
  /** The paths of times, of addresses, of digests of either, and of counts that grow with each retry. */
  leftOut?: readonly RegExp[];
}

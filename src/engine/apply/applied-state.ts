import { labelOf, type ObjectRef } from '../../base/objects.ts';
import { some } from '../../base/text.ts';
import { type FightRules, Fights, type Standing } from '../../runtime/fights.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';
import type { Target } from '../credentials/cluster.ts';
import type { Conventions } from './conventions.ts';
import { Drift } from './drift.ts';
import type { OwnerRun } from './ownership/owner-run.ts';
import type { OwnerRecord } from './ownership/record.ts';
import type { Watches } from './watches.ts';

/** Repairs of one object that are made at once. To need another soon after is a fight. */
const FREE_REPAIRS = 3;
/** Three of an autoscaler's rounds. */
const CALM_MS = 45_000;

export interface Contest {
  ref: ObjectRef;
  digest: string;
  /** Who undoes our writes. */
  rival: string;
}

/** One run of one owner, as its tenant. */
export interface ApplyContext {
  ctx: ReconcileContext;
  target: Target;
  run: OwnerRun;
  state: AppliedState;
}

/** What is remembered, between its runs, of the objects that one owner applies as one tenant. */
export class AppliedState {
  readonly conventions: Conventions;
  readonly watches: Watches;
  readonly drift: Drift;
  /** By id, the co-owner whose labels we left on an object. */
  readonly borrowed = new Map<string, string>();
  /** By id, since when we have meant to delete an object. */
  readonly leaving = new Map<string, number>();
  readonly #record: OwnerRecord;
  readonly #fights = new Fights();
  readonly #contests = new Map<string, Contest>();

  constructor(watches: Watches, record: OwnerRecord) {
    this.conventions = watches.conventions;
    this.watches = watches;
    this.#record = record;
    this.drift = new Drift(watches, record.wake);
  }

  /** Stops following what the latest build lacks. */
  keepOnly(ids: ReadonlySet<string>): void {
    this.drift.keepOnly(ids);
    for (const id of this.#contests.keys()) if (!ids.has(id)) this.#contests.delete(id);
    for (const id of this.leaving.keys()) if (ids.has(id)) this.leaving.delete(id);
  }

  /** Ends all interest in an object. */
  release(id: string): void {
    this.drift.forget(id);
    for (const known of [this.#record.applied, this.borrowed, this.leaving]) known.delete(id);
  }

  standing(id: string, digest: string, intervalMs: number): Standing {
    return this.#fights.standing(id, digest, rulesFor(intervalMs));
  }

  repaired(id: string, digest: string, intervalMs: number): void {
    this.#fights.wrote(id, digest, rulesFor(intervalMs));
  }

  contest(id: string, contest: Contest): void {
    this.#contests.set(id, contest);
  }

  endContest(id: string): void {
    this.#contests.delete(id);
  }

  isContested(id: string): boolean {
    return this.#contests.has(id);
  }

  /** The fights that have not calmed down, and when to look again. */
  fights(intervalMs: number): { message: string; againMs: number } | undefined {
    const holds: number[] = [];
    for (const [id, { digest }] of this.#contests) {
      const { fighting, holdMs } = this.standing(id, digest, intervalMs);
      if (fighting && this.drift.get(id)?.digest === digest) holds.push(holdMs || CALM_MS);
      else this.#contests.delete(id);
    }
    if (holds.length === 0) return undefined;
    const lines = [...this.#contests.values()].map(
      ({ ref, rival }) => `${labelOf(ref)} keeps being undone by ${rival}`,
    );
    return {
      message: `${some(lines, 5, '; ')}, so it is put right less and less often. Stop the other writer, or leave the field to it: remove the field from the source, or add an ignore rule`,
      againMs: Math.min(...holds, intervalMs),
    };
  }

  close(): void {
    this.drift.close();
  }
}

function rulesFor(intervalMs: number): FightRules {
  return { freeWrites: FREE_REPAIRS, longestHoldMs: intervalMs, calmMs: CALM_MS };
}

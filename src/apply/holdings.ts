import { labelOf, type ObjectRef } from '../base/objects.ts';
import { some } from '../base/text.ts';
import { impersonationOf, isSameTenant, type Target } from '../credentials/cluster.ts';
import type { RunContext } from '../runtime/context.ts';
import type { Environment } from '../runtime/environment.ts';
import { type FightRules, Fights, type Standing } from '../runtime/fights.ts';
import { defineMemory } from '../runtime/memory.ts';
import type { Conventions } from './conventions.ts';
import { Drift } from './drift.ts';
import type { Ledger, Owners } from './owners.ts';
import { Watches } from './watches.ts';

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

/** What is remembered, between its runs, of the objects that one owner applies as one tenant. */
export class Holdings {
  readonly conventions: Conventions;
  readonly watches: Watches;
  readonly owners: Owners;
  readonly ledger: Ledger;
  readonly drift: Drift;
  /** By id, the co-owner whose labels we left on an object. */
  readonly borrowed = new Map<string, string>();
  /** By id, since when an object that we no longer declare has waited for its next owner. */
  readonly leaving = new Map<string, number>();
  readonly #fights = new Fights();
  readonly #contests = new Map<string, Contest>();

  constructor(watches: Watches, owners: Owners, { self, wake }: RunContext) {
    this.conventions = watches.conventions;
    this.watches = watches;
    this.owners = owners;
    this.ledger = owners.open(self, wake);
    this.drift = new Drift(watches, wake);
  }

  /** Says what the latest build holds. Others may then take or prune the rest. */
  declare(ids: ReadonlySet<string>): void {
    this.owners.declare(this.ledger, ids);
    this.drift.keepOnly(ids);
    for (const id of this.#contests.keys()) if (!ids.has(id)) this.#contests.delete(id);
    for (const id of ids) this.leaving.delete(id);
  }

  /** Ends all interest in an object. */
  release(id: string): void {
    this.drift.forget(id);
    for (const known of [this.ledger.applied, this.borrowed, this.leaving]) known.delete(id);
  }

  /** Whether every object is as we left it, and no labels that we left belong to an owner who has gone. */
  async hold(target: Target, routine: boolean): Promise<boolean> {
    return (
      ![...this.borrowed.keys()].some((id) => this.isAbandoned(id, target)) &&
      this.drift.holds(target.kube, routine)
    );
  }

  isAbandoned(id: string, { cluster }: Target): boolean {
    const lender = this.borrowed.get(id);
    if (lender === undefined) return false;
    return !this.owners
      .claimsOn(id, this.ledger.owner, cluster)
      .some(({ owner }) => labelOf(owner) === lender);
  }

  /** A sentence on the objects that other owners apply too, if there are any. Another tenant's status is no evidence. */
  overlap(target: Target): string | undefined {
    const shared = [...this.ledger.applied].sort().flatMap((id) => {
      const ref = this.drift.get(id)?.ref;
      const others = this.owners
        .claimsOn(id, this.ledger.owner, target.cluster)
        .filter(
          ({ proven, listed, declared, identity }) =>
            proven || (listed && !declared && isSameTenant(identity, target)),
        )
        .map(({ owner }) => labelOf(owner));
      return ref && others.length > 0 ? [`${labelOf(ref)} is also declared by ${some(others)}`] : [];
    });
    return shared.length > 0 ? `${some(shared, 5, '; ')}. Declare each object in one place` : undefined;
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
    this.owners.close(this.ledger);
  }
}

function rulesFor(intervalMs: number): FightRules {
  return { freeWrites: FREE_REPAIRS, longestHoldMs: intervalMs, calmMs: CALM_MS };
}

const held = defineMemory<{ tenant?: string; holdings?: Holdings }>(
  () => ({}),
  ({ holdings }) => holdings?.close(),
);

/** Hands each of one controller's objects its holdings. */
export class Keeper {
  readonly #watches: Watches;
  readonly #owners: Owners;

  constructor(conventions: Conventions, owners: Owners, { kube, log }: Environment) {
    this.#watches = new Watches(conventions, kube.signal, log);
    this.#owners = owners;
  }

  /** They start afresh with another identity or cluster, whose rights and objects are unknown. */
  async holdingsOf(ctx: RunContext, target: Target): Promise<Holdings> {
    await this.#owners.synced();
    const memory = ctx.memory(held);
    const tenant = `${target.connection} ${impersonationOf(target)?.user}`;
    if (memory.holdings && memory.tenant === tenant) return memory.holdings;
    memory.holdings?.close();
    memory.tenant = tenant;
    memory.holdings = new Holdings(this.#watches, this.#owners, ctx);
    return memory.holdings;
  }
}

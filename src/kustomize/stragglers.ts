import { Lru } from '../base/lru.ts';

/** A fixed wait would be too short wherever a commit has many builds to get through. */
const LONGEST_STANDSTILL_MS = 30_000;
const RECOUNT_MS = 50;
const MOST_COUNTS = 100;

/** Tells when to stop waiting for others. Counting them reads every Kustomization, so all who wait share a count. */
export class Stragglers {
  readonly #counts = new Lru<string, { behind: number; at: number }>(MOST_COUNTS);

  /** Returns a test that passes once `count` finds none, or has long found no fewer. `goal` names what is counted. */
  awaited(goal: string, count: () => number): () => boolean {
    const startedAt = performance.now();
    let fewest = { behind: Infinity, at: startedAt };
    return () => {
      const now = performance.now();
      const last = this.#counts.get(goal);
      // That none was behind before this wait began says nothing of those that its run has just applied.
      const isUsable = last && now - last.at < RECOUNT_MS && (last.behind > 0 || last.at > startedAt);
      const { behind } = isUsable ? last : this.#counts.set(goal, { behind: count(), at: now });
      if (behind < fewest.behind) fewest = { behind, at: now };
      return behind === 0 || now - fewest.at >= LONGEST_STANDSTILL_MS;
    };
  }

  /** Whether the last count found any. */
  remain(goal: string): boolean {
    return this.#counts.get(goal)?.behind !== 0;
  }
}

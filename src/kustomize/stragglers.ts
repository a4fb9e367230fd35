import { Lru } from '../base/lru.ts';

/** A fixed wait would be too short wherever a commit has many builds to get through. */
const LONGEST_STANDSTILL_MS = 30_000;
const LOOK_AGAIN_MS = 50;
const MOST_GOALS = 100;

/** Tells when to stop waiting for others. Finding them reads every Kustomization, so all who wait share a look. */
export class Stragglers<Peer> {
  readonly #looks = new Lru<string, { behind: readonly Peer[]; at: number }>(MOST_GOALS);

  /**
   * Returns a test that gives who is still behind, once `find` finds none or has long found no fewer. Until then it
   * gives undefined. `goal` names what is looked for.
   */
  awaited(goal: string, find: () => readonly Peer[]): () => readonly Peer[] | undefined {
    const startedAt = performance.now();
    let fewest = { count: Infinity, at: startedAt };
    return () => {
      const now = performance.now();
      const last = this.#looks.get(goal);
      // That none was behind before this wait began says nothing of those that its run has just applied.
      const isUsable =
        last && now - last.at < LOOK_AGAIN_MS && (last.behind.length > 0 || last.at > startedAt);
      const { behind } = isUsable ? last : this.#looks.set(goal, { behind: find(), at: performance.now() });
      if (behind.length < fewest.count) fewest = { count: behind.length, at: now };
      return behind.length === 0 || now - fewest.at >= LONGEST_STANDSTILL_MS ? behind : undefined;
    };
  }
}

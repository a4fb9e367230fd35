import { createHash } from 'node:crypto';

/** Choices that depend on the seed alone. */
export class Random {
  readonly #seed: string;
  #draws = 0;

  constructor(seed: string) {
    this.#seed = seed;
  }

  /** A stream of its own, so that how often one part draws doesn't shift the choices of another. */
  fork(name: string): Random {
    return new Random(`${this.#seed}/${name}`);
  }

  below(limit: number): number {
    return (
      createHash('sha256')
        .update(`${this.#seed}#${this.#draws++}`)
        .digest()
        .readUInt32BE() % limit
    );
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  pick<T>(items: readonly T[]): T {
    const item = items[this.below(items.length)];
    if (item === undefined) throw new Error('there is nothing to pick from');
    return item;
  }

  shuffled<T>(items: readonly T[]): T[] {
    return items
      .map((item) => ({ item, rank: this.below(2 ** 32) }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ item }) => item);
  }
}

import { createHash } from 'node:crypto';

/** Random choices that depend on the seed alone. A library's would change with its version, and outdate the recording. */
export class Random {
  readonly #seed: string;
  #draws = 0;

  constructor(seed: string) {
    this.#seed = seed;
  }

  /** From 0 to `end - 1`. */
  below(end: number): number {
    return (
      createHash('sha256')
        .update(`${this.#seed} ${this.#draws++}`)
        .digest()
        .readUInt32BE() % end
    );
  }

  oneIn(times: number): boolean {
    return this.below(times) === 0;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)] as T;
  }

  /** The result of one of the makers. */
  either<T>(...makers: Array<() => T>): T {
    return this.pick(makers)();
  }

  list<T>(min: number, max: number, make: (index: number) => T): T[] {
    return Array.from({ length: min + this.below(max - min + 1) }, (_, index) => make(index));
  }
}

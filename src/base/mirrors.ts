import { usageError } from './failure.ts';

/** `--mirror FROM=TO` rules. They change where we fetch from, never what we record or write. */
export class Mirrors {
  readonly #rules: ReadonlyArray<{ from: string; to: string }>;

  constructor(rules: readonly string[] = []) {
    this.#rules = rules.map(parseRule);
  }

  /**
   * Rewrites a URL or an image name by the longest matching prefix that ends at a path boundary.
   * `normalize` converts a rule's FROM to the form that `address` uses, where several are equivalent.
   */
  rewrite(address: string, normalize = (from: string) => from): string {
    const rule = this.#rules
      .map(({ from, to }) => ({ from: normalize(from), to }))
      .sort((a, b) => b.from.length - a.from.length)
      .find(
        ({ from }) => address.startsWith(from) && /^(?:$|\/|\.git(?:$|\/))/.test(address.slice(from.length)),
      );
    return rule ? rule.to + address.slice(rule.from.length) : address;
  }
}

function parseRule(rule: string): { from: string; to: string } {
  const [, from, to] = /^([^=]+?)\/*=(.+?)\/*$/.exec(rule) ?? [];
  if (!from || !to) {
    throw usageError(
      `${JSON.stringify(rule)} is not a mirror rule`,
      'Write FROM=TO, such as --mirror docker.io=127.0.0.1:5000/hub',
    );
  }
  return { from, to };
}

import type { Difference } from './differences.ts';
import { type Facts, flatten } from './facts.ts';
import type { Step } from './scenario.ts';

export type Differs = NonNullable<Step['differs']>;

/** Flux's facts, with what a step says that Fairlead has instead. A path replaces all that is below it. */
export function withDifferences(flux: Facts, differs: Differs): Facts {
  const expected = new Map(flux);
  for (const [name, values] of Object.entries(differs)) {
    const before = new Map(expected);
    for (const [path, value] of Object.entries(values)) {
      for (const known of expected.keys()) if (isAtOrBelow(known, path)) expected.delete(known);
      // The name of an entry is followed by a space, and a field's by a dot.
      if (value !== null)
        flatten(value, path, /^((files|git|events|[A-Z]+) )?\S+$/.test(path) ? ' ' : '.', expected);
    }
    if (Object.keys(values).length > 0 && mismatches(before, expected).length === 0)
      throw new Error(`the difference ${name} gives Flux's own outcome. End it with {} in this step`);
  }
  return expected;
}

function isAtOrBelow(path: string, parent: string): boolean {
  return path.startsWith(parent) && ['', ' ', '.'].includes(path.charAt(parent.length));
}

const shown = (value: unknown) => (value === undefined ? 'absent' : String(value));

/** One line for each fact that differs in a way that isn't listed, in the form that `differs` takes. */
export function mismatches(expected: Facts, actual: Facts, listed: readonly Difference[] = []): string[] {
  const isListed = (path: string) =>
    listed.some(({ everywhere }) =>
      everywhere.some(
        (rule) =>
          rule.path.test(path) &&
          rule.flux.test(shown(expected.get(path))) &&
          rule.fairlead.test(shown(actual.get(path))),
      ),
    );
  return [...new Set([...expected.keys(), ...actual.keys()])]
    .filter((path) => expected.get(path) !== actual.get(path) && !isListed(path))
    .sort()
    .map((path) => {
      const [got, wanted] = [actual, expected].map((facts) => JSON.stringify(facts.get(path) ?? null));
      return `${JSON.stringify(path)}: ${got} # expected ${wanted}`;
    });
}

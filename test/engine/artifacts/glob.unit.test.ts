import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nameMatcher } from '../../../src/engine/artifacts/glob.ts';
import { seeded } from '../../support/seeded.ts';

test('a wildcard means what the same regex does', () => {
  const parts = { a: 'a', b: 'b', '*': '.*', '?': '.', '[ab]': '[ab]', '[^a]': '[^a]', '\\*': '\\*' };
  const pattern = fc.array(fc.constantFrom(...Object.entries(parts)), { maxLength: 6 });
  const name = fc.string({ unit: fc.constantFrom('a', 'b', 'c', '*'), maxLength: 6 });
  const agrees = fc.property(pattern, name, (tokens, text) => {
    const regex = new RegExp(`^${tokens.map(([, source]) => source).join('')}$`);
    return nameMatcher(tokens.map(([glob]) => glob).join(''))(text) === regex.test(text);
  });
  fc.assert(agrees, seeded(3000));
});

test('a pattern with many stars does not backtrack exponentially', () => {
  expect(nameMatcher(`${'*a'.repeat(50)}b`)('a'.repeat(200))).toBe(false);
});

import { expect, test } from 'vitest';
import { redact } from '../../src/base/redact.ts';

test('a secret is redacted in each of its encodings', () => {
  const text = `a "se\\"cret" ${btoa('se"cret')} https://me:p@ss@git.test/a https://token@git.test ssh://git@git.test Authorization: Bearer abc`;
  expect(redact(text, ['se"cret\n'])).toBe(
    'a "***" *** https://***@git.test/a https://***@git.test ssh://git@git.test Authorization: Bearer ***',
  );
});

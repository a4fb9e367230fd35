import { expect, test } from 'vitest';
import { compileRegex } from '../../src/dialects/regex.ts';

test('a tag pattern extracts as in Go', () => {
  const match = compileRegex('^main-(\\w+)-(?P<ts>\\d+)').find('main-abc-17-arm');
  expect(match?.expand('$ts ${ts}x $tsx|$1 $1x|$9|$constructor|$$ $')).toBe('17 17x |abc |||$ $');
});

test.each([
  ['(?=a)', 'no look-around'],
  ['a'.repeat(5000), 'Shorten'],
  ['a{1000}'.repeat(11), 'smaller repeat counts'],
  [`(?:${'[)]\\)'.repeat(500)}){2,1000}`, 'smaller repeat counts'],
  [`[${'[:alpha:]'.repeat(400)}`, 'RE2 syntax'],
])('pattern %# is refused with a fix', (pattern, fix) => {
  expect(() => compileRegex(pattern)).toThrow(expect.objectContaining({ fix: expect.stringContaining(fix) }));
});

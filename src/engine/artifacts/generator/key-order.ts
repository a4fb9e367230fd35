const LETTER = /\p{L}/u;

/** The order in which go-yaml 2 writes keys: digits by their value, and letters after all other characters. */
export function compareKeysNaturally(a: string, b: string): number {
  const [left, right] = [[...a], [...b]];
  const at = left.findIndex((character, index) => character !== right[index]);
  const [x, y] = [left[at], right[at]];
  if (x === undefined || y === undefined) return left.length - right.length;
  const byCharacter = (x.codePointAt(0) ?? 0) - (y.codePointAt(0) ?? 0);
  if (LETTER.test(x) !== LETTER.test(y)) return LETTER.test(x) ? 1 : -1;
  if (LETTER.test(x)) return byCharacter;

  const [first, second] = [digitsIn(left.slice(at)), digitsIn(right.slice(at))];
  // A zero counts as a digit once the number has begun with another one.
  const lead = (x === '0' || y === '0') && Number(digitsIn(left.slice(0, at).reverse())) > 0 ? '1' : '';
  return Number(lead + first) - Number(lead + second) || first.length - second.length || byCharacter;
}

function digitsIn(characters: readonly string[]): string {
  return /^\d*/.exec(characters.join(''))?.[0] ?? '';
}

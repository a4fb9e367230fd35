const CLASS_ITEM = /\\?(.)(?:-\\?(.))?/gsu;

/** Matches one character against a token of a glob: `?`, a class such as `[a-z]` or `[^a-z]`, or a literal. */
export function characterMatcher(token: string): (character: string) => boolean {
  if (token === '?') return () => true;
  if (token.length < 3 || !token.startsWith('[')) {
    const literal = token.replace(/^\\(?=.)/s, '');
    return (character) => character === literal;
  }
  const negated = token.startsWith('[^');
  const ranges = [...token.slice(negated ? 2 : 1, -1).matchAll(CLASS_ITEM)];
  return (character) =>
    ranges.some(([, low = '', high = low]) => character >= low && character <= high) !== negated;
}

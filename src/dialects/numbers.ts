/** Go's syntax for numbers. YAML and templates differ on underscores and ranges, so callers handle those. */

const INTEGER = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+|0|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;
const MAX_INTEGER_DIGITS = 100;

/** In the base that its prefix names. A leading 0 means octal. */
export function parseGoInteger(text: string): bigint | undefined {
  const [, sign, digits] = INTEGER.exec(text) ?? [];
  if (!digits || digits.length > MAX_INTEGER_DIGITS) return undefined;
  return BigInt(digits.replace(/^0(?=\d)/, '0o')) * (sign === '-' ? -1n : 1n);
}

export function parseGoFloat(text: string): number | undefined {
  return FLOAT.test(text) && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

/** With as few digits as Go's `%g` takes. */
export function formatGoFloat(value: number): string {
  const magnitude = Math.abs(value);
  if (magnitude === 0) return Object.is(value, -0) ? '-0' : '0';
  if (magnitude >= 1e-4 && magnitude < 1e6) return String(value);
  return value.toExponential().replace(/(?<=e[-+])\d$/, '0$&');
}

/** The number with the fewest digits that gives the same float32. */
export function shortestFloat32(value: number): number {
  const single = Math.fround(value);
  const candidates = Array.from({ length: 9 }, (_, index) => Number(single.toPrecision(index + 1)));
  return candidates.find((candidate) => Object.is(Math.fround(candidate), single)) ?? single;
}

/** Go's `%e`, `%f` and `%g` for a finite number that is not negative. JavaScript rounds ties up; Go, to even. */
export function formatFloat(value: number, verb: string, precision: number | undefined): string {
  if (verb === 'f') return positional(value, precision ?? 6);
  if (verb === 'e') return scientific(significant(value, (precision ?? 6) + 1));
  const { digits, exponent } = precision === undefined ? shortest(value) : significant(value, precision || 1);
  const lastNonZero = [...digits].findLastIndex((digit) => digit !== '0');
  const trimmed = digits.slice(0, Math.max(lastNonZero, 0) + 1);
  if (exponent < -4 || exponent >= (precision === undefined ? 6 : precision || 1))
    return scientific({ digits: trimmed, exponent });
  return withPoint(trimmed.padEnd(exponent + 1, '0'), Math.max(trimmed.length - exponent - 1, 0));
}

/** The `#` flag: a formatted number gets a point, and zeros up to this many significant digits. */
export function withPointAndZeros(text: string, length: number): string {
  const [mantissa = '', exponent = ''] = text.split(/(?=e)/);
  const present = mantissa.replace('.', '').replace(/^0+(?=.)/, '').length;
  const point = mantissa.includes('.') ? '' : '.';
  return mantissa + point + '0'.repeat(Math.max(length - present, 0)) + exponent;
}

interface Digits {
  digits: string;
  /** The power of ten of the first digit. */
  exponent: number;
}

function shortest(value: number): Digits {
  const [mantissa = '', exponent] = value.toExponential().split('e');
  return { digits: mantissa.replace('.', ''), exponent: Number(exponent) };
}

function significant(value: number, length: number): Digits {
  const { exponent } = shortest(value);
  if (value === 0) return { digits: '0'.repeat(length), exponent };
  const digits = String(scaled(value, length - 1 - exponent));
  if (digits.length < length)
    return { digits: String(scaled(value, length - exponent)), exponent: exponent - 1 };
  return { digits: digits.slice(0, length), exponent: exponent + digits.length - length };
}

function scientific({ digits, exponent }: Digits): string {
  const power = String(Math.abs(exponent)).padStart(2, '0');
  return `${withPoint(digits, digits.length - 1)}e${exponent < 0 ? '-' : '+'}${power}`;
}

function positional(value: number, places: number): string {
  return withPoint(String(scaled(value, places)), places);
}

function withPoint(digits: string, places: number): string {
  const padded = digits.padStart(places + 1, '0');
  return places === 0 ? padded : `${padded.slice(0, -places)}.${padded.slice(-places)}`;
}

/** The exact value times a power of ten, rounded half to even. */
function scaled(value: number, power: number): bigint {
  let [whole, halvings] = [value, 0];
  for (; !Number.isInteger(whole); halvings++) whole *= 2;
  const numerator = BigInt(whole) * 10n ** BigInt(Math.max(power, 0));
  const denominator = (10n ** BigInt(Math.max(-power, 0))) << BigInt(halvings);
  const quotient = numerator / denominator;
  const excess = 2n * (numerator % denominator) - denominator;
  return excess > 0n || (excess === 0n && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

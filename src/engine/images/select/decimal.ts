import { parseHexFloat } from '../../../dialects/hex-float.ts';

/** `sign × 0.digits × 10^exponent`, exactly. A double can't tell 17-digit timestamps apart. */
export interface ExactDecimal {
  sign: number;
  exponent: number;
  /** With no zero at either end. */
  digits: string;
}

/** Reads what Go reads as a float, except for NaN, which has no place in an order. */
export function parseDecimal(text: string): ExactDecimal | undefined {
  if (/^[+-]?inf(?:inity)?$/i.test(text))
    return { sign: text.startsWith('-') ? -1 : 1, exponent: Infinity, digits: '1' };
  const match = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(
    String(parseHexFloat(text) ?? text),
  );
  // A commit hash such as 12e4567 is no number, in Go either.
  if (!match || !Number.isFinite(Number(match[0]))) return undefined;
  const [, sign, whole = '', fraction = '', power = '0'] = match;
  const significant = (whole + fraction).replace(/^0+/, '');
  if (significant === '') return { sign: 0, exponent: 0, digits: '' };
  return {
    sign: sign === '-' ? -1 : 1,
    exponent: significant.length - fraction.length + Number(power),
    digits: significant.replace(/0+$/, ''),
  };
}

export function compareDecimals(a: ExactDecimal, b: ExactDecimal): number {
  const byMagnitude = a.exponent - b.exponent || Number(a.digits > b.digits) - Number(a.digits < b.digits);
  return a.sign - b.sign || a.sign * byMagnitude;
}

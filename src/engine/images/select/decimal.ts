/** `sign × 0.digits × 10^exponent`, exactly. A double can't tell 17-digit timestamps apart. */
export interface ExactDecimal {
  sign: number;
  exponent: number;
  /** With no zero at either end. */
  digits: string;
}

export function parseDecimal(text: string): ExactDecimal | undefined {
  const match = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text);
  // A commit hash such as 12e4567 is no number, in Go either.
  if (!match || !Number.isFinite(Number(text))) return undefined;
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

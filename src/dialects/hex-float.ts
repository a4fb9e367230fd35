const HEX_FLOAT = /^([-+]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([-+]?\d+)$/i;

/** Go's notation such as `0x1.8p3`. Undefined for other text, and for a number that no float can hold. */
export function parseHexFloat(text: string): number | undefined {
  const plain = text.replace(/(?<=[\da-fx])_(?=[\da-f])/gi, '');
  const [, sign, whole, fraction = '', power] = HEX_FLOAT.exec(plain) ?? [];
  if (power === undefined) return undefined;
  const value = Number(`0x${whole}${fraction}`) * 2 ** (Number(power) - 4 * fraction.length);
  return Number.isFinite(value) ? value * (sign === '-' ? -1 : 1) : undefined;
}

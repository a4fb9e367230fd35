import { stringifyJson } from '../../../base/json.ts';

const MARK = 'fairlead-unknown';

/** Takes the place of a variable whose value only the cluster has. It is valid in a name. */
export function standInFor(variable: string): string {
  return `${MARK}-${variable.toLowerCase().replace(/[^a-z0-9]+/g, '')}`;
}

/** Whether a value holds something that only the cluster would know: a stand-in, a variable or encrypted text. */
export function isUnknown(value: unknown): boolean {
  const text = typeof value === 'string' ? value : stringifyJson(value ?? null);
  return text.includes(MARK) || /\$\{\w|ENC\[AES256_GCM,/.test(text);
}

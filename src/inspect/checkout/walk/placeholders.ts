import { stringifyJson } from '../../../base/json.ts';

const PLACEHOLDER_PREFIX = 'fairlead-unknown';

/** Replaces a variable whose value only the cluster has. The placeholder is valid in an object's name. */
export function placeholderFor(variable: string): string {
  return `${PLACEHOLDER_PREFIX}-${variable.toLowerCase().replace(/[^a-z0-9]+/g, '')}`;
}

/** Whether a value contains a placeholder, a variable or encrypted text, which only the cluster resolves. */
export function hasUnknownValue(value: unknown): boolean {
  const text = typeof value === 'string' ? value : stringifyJson(value ?? null);
  return text.includes(PLACEHOLDER_PREFIX) || /\$\{\w|ENC\[AES256_GCM,/.test(text);
}

export function isKnownNamespace(namespace: string): boolean {
  return namespace !== '' && !hasUnknownValue(namespace);
}

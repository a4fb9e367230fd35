import { stringifyJson } from '../../../base/json.ts';

const PLACEHOLDER_PREFIX = 'fairlead-unknown';
const UNKNOWN = new RegExp(`${PLACEHOLDER_PREFIX}|\\$\\{\\w|ENC\\[AES256_GCM,`);

/** Replaces a variable whose value only the cluster has. The placeholder is valid in an object's name. */
export function placeholderFor(variable: string): string {
  return `${PLACEHOLDER_PREFIX}-${variable.toLowerCase().replace(/[^a-z0-9]+/g, '')}`;
}

/** Whether a value contains a placeholder, a variable or encrypted text, which only the cluster resolves. */
export function hasUnknownValue(value: unknown): boolean {
  const text = typeof value === 'string' ? value : stringifyJson(value ?? null);
  return UNKNOWN.test(text);
}

/** For a message. */
export function withStarsForPlaceholders(text: string): string {
  return text.replace(new RegExp(`${PLACEHOLDER_PREFIX}-[a-z0-9]*`, 'g'), '*');
}

/** Whether a name with unknown parts can turn out to be `name`. */
export function mayBecome(declared: string, name: string): boolean {
  const unknownAt = declared.search(UNKNOWN);
  return unknownAt < 0 ? declared === name : name.startsWith(declared.slice(0, unknownAt));
}

export function isKnownNamespace(namespace: string): boolean {
  return namespace !== '' && !hasUnknownValue(namespace);
}

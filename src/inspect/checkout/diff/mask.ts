import { isRecord } from '../../../base/json.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { MASK, redact } from '../../../base/redact.ts';

/** kubectl keeps a whole copy of an object here, a Secret's values included. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const secretFields = new Set(['data', 'stringData']);

type Pair = readonly [before: unknown, after: unknown];

/**
 * Masks a Secret's values, and the given secrets anywhere, in two versions of an object. A changed value
 * still shows as a change. A value that a secret replaces is masked too, since it was probably a secret.
 */
export function maskSecrets(
  before: KubeObject | undefined,
  after: KubeObject | undefined,
  secrets: ReadonlySet<string>,
): Pair {
  const isSecret = (after ?? before)?.kind === 'Secret';
  const walk = (pair: Pair, hidden: boolean, atRoot = false): Pair => {
    if (!pair.some(isTree)) return maskedValues(pair, (value) => (hidden ? MASK : redacted(value, secrets)));
    const keys = new Set(pair.flatMap((side) => (isTree(side) ? Object.keys(side) : [])));
    const children = [...keys].map((key) => {
      const hides = hidden || key === LAST_APPLIED || (isSecret && atRoot && secretFields.has(key));
      return [key, walk([childOf(pair[0], key), childOf(pair[1], key)], hides)] as const;
    });
    const names = maskedKeys(pair, [...keys], secrets);
    const rebuild = (index: 0 | 1) => {
      const side = pair[index];
      if (!isTree(side)) return walk([side, side], hidden)[0];
      const own = children
        .filter(([key]) => Object.hasOwn(side, key))
        .map(([key, child]) => [names.get(key) ?? key, child[index]] as const);
      return Array.isArray(side) ? own.map(([, value]) => value) : Object.fromEntries(own);
    };
    return [rebuild(0), rebuild(1)];
  };
  return walk([before, after], false, true);
}

/** Unique masked names for keys that contain a secret, and for removed keys that such a key may replace. */
function maskedKeys([before, after]: Pair, keys: readonly string[], secrets: ReadonlySet<string>) {
  const names = new Map<string, string>();
  if (![before, after].some(isRecord)) return names;
  const isOnlyIn = (side: unknown, other: unknown, key: string) =>
    childOf(side, key) !== undefined && childOf(other, key) === undefined;
  const hasNewSecret = keys.some((key) => isOnlyIn(after, before, key) && redact(key, secrets) !== key);
  const taken = new Set(keys);
  for (const key of keys) {
    const mask = hasNewSecret && isOnlyIn(before, after, key) ? `${MASK} (before)` : redact(key, secrets);
    if (mask === key) continue;
    let name = mask;
    for (let number = 2; taken.has(name); number++) name = `${mask} (${number})`;
    taken.add(name);
    names.set(key, name);
  }
  return names;
}

function maskedValues(pair: Pair, mask: (value: unknown) => unknown): Pair {
  const [before, after] = pair.map((value) => (value === undefined || value === null ? value : mask(value)));
  const isChanged = pair[0] !== pair[1] && !pair.includes(undefined);
  const isMasked = before !== pair[0] || after !== pair[1];
  return isChanged && isMasked ? [`${MASK} (before)`, `${MASK} (after)`] : [before, after];
}

function redacted(value: unknown, secrets: ReadonlySet<string>): unknown {
  const text = redact(String(value), secrets);
  return text === String(value) ? value : text;
}

function isTree(value: unknown): value is Record<string, unknown> | unknown[] {
  return isRecord(value) || Array.isArray(value);
}

function childOf(value: unknown, key: string): unknown {
  return isTree(value) && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;
}

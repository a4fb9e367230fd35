import { isRecord } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';
import { redact } from '../../base/redact.ts';

const MASK = '***';
/** kubectl keeps a whole copy of an object here, a Secret's values included. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const secretFields = new Set(['data', 'stringData']);

type Pair = readonly [before: unknown, after: unknown];

/**
 * Two versions of an object, with a Secret's values and the given secrets masked wherever they are. A masked
 * value that changed still shows as a change. What a secret replaces was most likely one too, so that goes as well.
 */
export function masked(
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
    const rebuild = (index: 0 | 1) => {
      const side = pair[index];
      if (!isTree(side)) return walk([side, side], hidden)[0];
      const own = children
        .filter(([key]) => Object.hasOwn(side, key))
        .map(([key, child]) => [key, child[index]] as const);
      return Array.isArray(side) ? own.map(([, value]) => value) : Object.fromEntries(own);
    };
    return [rebuild(0), rebuild(1)];
  };
  return walk([before, after], false, true);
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

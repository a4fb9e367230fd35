export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** In a schema, this gives one error for the list, where `z.array(z.string())` gives one per item. */
export function isStringArray(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'string');
}

/** The value at a path of keys in data of unknown shape. */
export function valueAt(value: unknown, ...path: readonly string[]): unknown {
  let current = value;
  for (const key of path)
    current = isRecord(current) && Object.hasOwn(current, key) ? current[key] : undefined;
  return current;
}

/** The text at a path of keys; empty if something else is there. */
export function textAt(value: unknown, ...path: readonly string[]): string {
  const text = valueAt(value, ...path);
  return typeof text === 'string' ? text : '';
}

/** The list at a path of keys; empty if something else is there. */
export function listAt(value: unknown, ...path: readonly string[]): unknown[] {
  const list = valueAt(value, ...path);
  return Array.isArray(list) ? list : [];
}

/** Applies a JSON merge patch, as in RFC 7386. */
export function mergePatch(target: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return patch;
  const merged = Object.entries(patch).map(([key, value]) => [key, mergePatch(valueAt(target, key), value)]);
  const all = Object.entries({ ...(isRecord(target) && target), ...Object.fromEntries(merged) });
  return Object.fromEntries(all.filter(([key]) => patch[key] !== null));
}

/** `JSON.stringify` that writes a bigint as a number: Kubernetes has 64-bit integers, and a double doesn't. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, undefined, indent);
  } catch {
    const mark = crypto.randomUUID();
    const marked = (_key: string, entry: unknown) => (typeof entry === 'bigint' ? `${mark}${entry}` : entry);
    const text = JSON.stringify(value, marked, indent);
    return text.replace(new RegExp(`"${mark}(-?\\d+)"`, 'g'), '$1');
  }
}

/** Characters that JSON allows unescaped, but that YAML rejects or reads as a line break. */
const RAW_IN_JSON_ONLY = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** JSON that a YAML parser reads as the same value. */
export function jsonAsYaml(value: unknown): string {
  return stringifyJson(value).replace(RAW_IN_JSON_ONLY, unicodeEscape);
}

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

const MAY_HOLD_LONG_INTEGER = /[:,[]\s*-?\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;

/** `JSON.parse` that reads an integer too large for a double as a bigint. */
export function parseJson(text: string): unknown {
  if (!MAY_HOLD_LONG_INTEGER.test(text)) return JSON.parse(text);
  const mark = crypto.randomUUID();
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${mark}${token}"` : token,
  );
  return JSON.parse(marked, (_key, entry: unknown) =>
    typeof entry === 'string' && entry.startsWith(mark) ? BigInt(entry.slice(mark.length)) : entry,
  );
}

import { isRecord, unicodeEscape } from '../../../base/json.ts';

/** The order of Go's strings. JavaScript's own differs beyond U+FFFF. */
export function compareBytes(a: string, b: string): number {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}

/** One line as Go's JSON encoder writes it. Keys keep their order, and undefined fields are left out. */
export function goJson(value: unknown): string {
  return `${write(value).replace(/[<>&\u2028\u2029]/g, unicodeEscape)}\n`;
}

function write(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(write).join(',')}]`;
  if (!isRecord(value)) return JSON.stringify(value);
  const entries = Object.entries(value).filter(([, field]) => field !== undefined);
  // JavaScript moves numeric keys to the front. Only a Go map has such keys, and Go sorts those.
  if (entries.some(([key]) => /^\d+$/.test(key))) entries.sort(([a], [b]) => compareBytes(a, b));
  return `{${entries.map(([key, field]) => `${JSON.stringify(key)}:${write(field)}`).join(',')}}`;
}

import { createHash, timingSafeEqual } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import { isRecord } from './json.ts';

export function sha256(data: string | Uint8Array): string {
  return createHash('sha256').update(data).digest('hex');
}

/** Compares digests, so that timing reveals neither content nor length. */
export function constantTimeEqual(given: string, expected: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(expected)));
}

/** JSON with sorted keys, so that equal values give equal text. */
export function canonicalJson(value: unknown): string {
  return (
    JSON.stringify(value, (_key, entry: unknown) => {
      if (typeof entry === 'bigint') return `${entry}n`;
      if (!isRecord(entry)) return entry;
      return Object.fromEntries(Object.entries(entry).sort(([a], [b]) => (a < b ? -1 : 1)));
    }) ?? ''
  );
}

/** A hash of a JSON value that ignores key order, for use as a cache key. */
export function fingerprint(value: unknown): string {
  return sha256(canonicalJson(value));
}

/** Node has this checksum only as the last four bytes of a zlib stream. */
export function adler32(bytes: Buffer): number {
  const stream = deflateSync(bytes, { level: 0 });
  return stream.readUInt32BE(stream.length - 4);
}

import type { RequestListener } from 'node:http';
import { gzipSync } from 'node:zlib';
import { Header, type HeaderData } from 'tar';
import { expect, test } from 'vitest';
import { describe, Failure } from '../../src/base/failure.ts';

export const KIB = 2 ** 10;
export const MIB = 2 ** 20;
export const { signal } = new AbortController();

export const times = <T>(amount: number, make: (index: number) => T): T[] =>
  Array.from({ length: amount }, (_, index) => make(index));

/** The work must end in a Failure that says `expected` and has a fix. */
export async function expectRefusal(work: () => unknown, expected: string | RegExp): Promise<void> {
  const outcome = await (async () => void (await work()))().catch((error: unknown) => error);
  expect(outcome).toBeInstanceOf(Failure);
  expect(describe(outcome)).toMatch(expected);
  expect(outcome).toHaveProperty('fix', expect.any(String));
}

/** `read` is given input of that size, count or depth. */
export type Limit = [what: string, most: number, read: (amount: number) => unknown, refusal: string | RegExp];

export function testAtAndPast(limits: Limit[]): void {
  test.for(limits)('%s: %i is taken, and one more is refused', async ([, most, read, refusal]) => {
    await read(most);
    await expectRefusal(() => read(most + 1), refusal);
  });
}

/** For limits that it would be slow to reach with input that is valid. */
export function testPast(cases: Array<[what: string, read: () => unknown, refusal: string | RegExp]>): void {
  test.for(cases)('%s is refused', ([, read, refusal]) => expectRefusal(read, refusal));
}

const zippedMebibyte = gzipSync(Buffer.alloc(MIB));

export function zippedZeros(bytes: number): Buffer {
  const whole = times(Math.floor(bytes / MIB), () => zippedMebibyte);
  return Buffer.concat([...whole, gzipSync(Buffer.alloc(bytes % MIB))]);
}

/** A piece of a tar.gz: one entry, full of zeros, in a thousandth of its size. */
export function zippedEntry(path: string, size: number, type: HeaderData['type'] = 'File'): Buffer {
  const header = Buffer.alloc(512);
  new Header({ path, type, size }).encode(header);
  return Buffer.concat([gzipSync(header), zippedZeros(Math.ceil(size / 512) * 512)]);
}

const filler = Buffer.alloc(MIB, 'a');

/** Answers with a body that goes on for as long as it is read. */
export const endless: RequestListener = (_, response) => {
  const write = () => response.write(filler);
  response.on('drain', write);
  write();
};

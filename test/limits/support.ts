import { writeFile } from 'node:fs/promises';
import type { RequestListener } from 'node:http';
import { delimiter, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Header, type HeaderData } from 'tar';
import { expect, onTestFinished, test, vi } from 'vitest';
import { describeError, Failure } from '../../src/base/failure.ts';
import { requireTool } from '../../src/clients/exec/tools.ts';
import { temporaryFolder } from '../clients/git/backend.ts';

export const KIB = 2 ** 10;
export const MIB = 2 ** 20;
export const GIB = 2 ** 30;
export const { signal } = new AbortController();

export const times = <T>(amount: number, make: (index: number) => T): T[] =>
  Array.from({ length: amount }, (_, index) => make(index));

/** The work must end in a Failure that says `expected` and has a fix. */
export async function expectRefusal(work: () => unknown, expected: string | RegExp): Promise<void> {
  const outcome = await (async () => void (await work()))().catch((error: unknown) => error);
  expect(outcome).toBeInstanceOf(Failure);
  expect(describeError(outcome)).toMatch(expected);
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

export const HANGS = `exec '${requireTool('sleep')}' 600`;

/** Puts a script on PATH in place of a program, until the test ends. */
export async function standInProgram(program: string, script: string): Promise<string> {
  const folder = await temporaryFolder();
  await writeFile(join(folder, program), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  vi.stubEnv('PATH', `${folder}${delimiter}${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  return join(folder, program);
}

/** Until the test ends, `setTimeout` goes by a clock that only the test moves. */
export function stopClock(): void {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
}

/** Moves the clock on by `ms` once, as soon as a deadline is set. */
export function advanceClockOnce(ms: number): void {
  stopClock();
  const clock = setInterval(() => {
    if (vi.getTimerCount() === 0) return;
    clearInterval(clock);
    vi.advanceTimersByTime(ms);
  }, 10);
  onTestFinished(() => clearInterval(clock));
}

/** The environment of a Node process that runs this module first. */
export function preloading(code: string): Record<string, string> {
  return { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(code)}` };
}

/** The environment of a Node process in which each deadline of exactly `ms` passes at once, except a connection's. */
export function expiringAtOnce(ms: number): Record<string, string> {
  return preloading(`const real = setTimeout;
    const expires = (delay) => delay === ${ms} && !new Error().stack.includes('/clients/http/socket.js');
    globalThis.setTimeout = (run, delay, ...rest) => real(run, expires(delay) ? 0 : delay, ...rest);`);
}

/** Starts a controller, and returns what moves its clock on past the prune deadline. */
export async function withMovableClock(startController, args: string[] = []) {
  const env = preloading(`const now = Date.now;
    let shift = 0;
    Date.now = () => now() + shift;
    process.on('SIGUSR2', () => { shift += 600_000; });`);
  const { daemon } = await startController({ env, args });
  return () => process.kill(daemon.pid, 'SIGUSR2');
}

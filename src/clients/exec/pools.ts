/** How the container's memory and processors are divided among programs. */
import { Admission, type Pool } from './admission.ts';
import { cpuLimit, memoryLimitBytes } from './resources.ts';

const MIB = 1024 * 1024;
const MAX_RESERVED_BYTES = 512 * MIB;
/** About what Helm needs for each byte of a chart. */
const BYTES_PER_INPUT_BYTE = 32;

const memory = memoryLimitBytes();
const cpus = cpuLimit();

const partOfMemory = (part: number) => Math.min(Math.max(memory * part, 64 * MIB), MAX_RESERVED_BYTES);

/** Separate pools, so that a hung server or a slow rollout can't starve builds. */
export const pools = {
  compute: { size: cpus + 1, waits: false, baseBytes: partOfMemory(1 / 8) },
  // A fetch needs several of these, and must not queue behind builds for each.
  brief: { size: cpus + 1, waits: false, baseBytes: 16 * MIB },
  // Several times the workers that one namespace can hold, so its hanging servers can't take them all.
  // They are small, so a few always run: one server that hangs must not stop every source where memory is short.
  network: { size: 192, minSize: 4, waits: true, baseBytes: 16 * MIB },
  waiting: { size: Number.POSITIVE_INFINITY, waits: true, baseBytes: partOfMemory(1 / 16) },
} satisfies Record<string, Pool & { baseBytes: number }>;

export type PoolName = keyof typeof pools;

/** An eighth is for the launcher and the programs' code. We keep as much again, or more as we grow. */
export const admission = new Admission(
  () => (memory * 7) / 8 - Math.max(memory / 8, process.memoryUsage.rss() * 1.5),
);

/** Past this a program fails, where it would otherwise have the whole container killed. Go can't start with less. */
export const maxProgramBytes = Math.min(Math.max(Math.floor((memory * 3) / 4 / MIB), 512), 2048) * MIB;

export function reservedBytesOf(pool: PoolName, inputBytes = 0): number {
  return Math.min(pools[pool].baseBytes + inputBytes * BYTES_PER_INPUT_BYTE, partOfMemory(1 / 4));
}

/** Go collects garbage only as it nears the reservation, since most runs end before a collection would pay. */
export function goEnvironment(reservedBytes: number): Record<string, string> {
  return {
    GOGC: '400',
    GOMEMLIMIT: `${Math.floor(reservedBytes / MIB)}MiB`,
    GOMAXPROCS: `${Math.min(cpus, 2)}`,
  };
}

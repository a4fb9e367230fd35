/** How the container's memory and processors are divided among programs. */
import { type ProcessPool, ProcessScheduler } from './process-scheduler.ts';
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
  compute: { size: cpus + 1, longWaiting: false, baseBytes: partOfMemory(1 / 8) },
  // A fetch needs several of these, and must not queue behind builds for each.
  brief: { size: cpus + 1, longWaiting: false, baseBytes: 16 * MIB },
  // Several times the workers that one namespace can use, so its hung servers can't fill the pool.
  // These processes are small, so a few always run: with little memory, one hung server must not block all.
  network: { size: 192, minSize: 4, longWaiting: true, baseBytes: 16 * MIB },
  waiting: { size: Number.POSITIVE_INFINITY, longWaiting: true, baseBytes: partOfMemory(1 / 16) },
} satisfies Record<string, ProcessPool & { baseBytes: number }>;

export type PoolName = keyof typeof pools;

/** Leaves 1/8 for the launcher and program code, and 1/8 (or 1.5 times its RSS) for the controller. */
export const processScheduler = new ProcessScheduler(
  () => (memory * 7) / 8 - Math.max(memory / 8, process.memoryUsage.rss() * 1.5),
);

/** A program fails past this limit, before the whole container is OOM-killed. Go can't start with less. */
export function maxProgramBytes(fileBytes = 0): number {
  const mebibytes = Math.floor((memory * 3) / 4 / MIB) - Math.floor(fileBytes / MIB);
  return Math.min(Math.max(mebibytes, 512), 2048) * MIB;
}

export function reservedBytesOf(pool: PoolName, inputBytes = 0): number {
  return Math.min(pools[pool].baseBytes + inputBytes * BYTES_PER_INPUT_BYTE, partOfMemory(1 / 4));
}

/** Makes Go collect garbage only near the reservation, since most runs end too soon to benefit from it. */
export function goEnvironment(reservedBytes: number): Record<string, string> {
  return {
    GOGC: '400',
    GOMEMLIMIT: `${Math.floor(reservedBytes / MIB)}MiB`,
    GOMAXPROCS: `${Math.min(cpus, 2)}`,
  };
}

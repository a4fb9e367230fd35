/** Reads the container's memory and CPU limits, and a process's usage. */

import { readFileSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { unlessThrows } from '../../base/failure.ts';
import type { ProcessUsage } from './process-scheduler.ts';

/** The container's limit, or else the machine's memory. */
export function memoryLimitBytes(): number {
  return Math.min(process.constrainedMemory() || Number.POSITIVE_INFINITY, totalmem());
}

/** Whole CPUs, rounded up. Node 20 counts the machine's CPUs and ignores the container's quota. */
export function cpuLimit(cgroup = '/sys/fs/cgroup'): number {
  const files = ['cpu.max', 'cpu/cpu.cfs_quota_us', 'cpu/cpu.cfs_period_us'];
  const [quota = 0, period = 0] = numbersIn(files.map((file) => textOf(`${cgroup}/${file}`)).join(' '));
  return Math.min(quota > 0 ? Math.ceil(quota / period) : Number.POSITIVE_INFINITY, availableParallelism());
}

/** Includes descendants, and excludes shared code. Undefined if the process is gone, or not on Linux. */
export function processUsage(pid: number): ProcessUsage | undefined {
  const [, kibibytes] = /^RssAnon:\s+(\d+)/m.exec(textOf(`/proc/${pid}/status`)) ?? [];
  if (kibibytes === undefined) return undefined;
  const [user = 0, system = 0] = numbersIn(textOf(`/proc/${pid}/stat`).replace(/.*\)/s, '')).slice(11);
  const usage = { bytes: Number(kibibytes) * 1024, cpuTicks: user + system };
  for (const child of numbersIn(textOf(`/proc/${pid}/task/${pid}/children`)).map(processUsage)) {
    usage.bytes += child?.bytes ?? 0;
    usage.cpuTicks += child?.cpuTicks ?? 0;
  }
  return usage;
}

function numbersIn(text: string): number[] {
  return (text.match(/\S+/g) ?? []).map(Number);
}

/** Empty if there is no such file. */
function textOf(path: string): string {
  return unlessThrows(() => readFileSync(path, 'utf8')) ?? '';
}

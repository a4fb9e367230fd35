/** What the kernel and Prometheus counters say about a running process. Needs Linux's /proc. */
import { readFileSync } from 'node:fs';
import type { Daemon } from '../lab/daemon.ts';

const TICKS_PER_SECOND = 100;
const SAMPLE_MS = 100;

export type Labels = Readonly<Record<string, string>>;

/** Counts by name. What is absent is 0. */
export class Counts {
  readonly #counts = new Map<string, number>();

  /** Sums one metric of a Prometheus page, under the names that `nameOf` gives. */
  static of(page: string, metric: string, nameOf: (labels: Labels) => string | undefined): Counts {
    const counts = new Counts();
    for (const [, labels = '', value] of page.matchAll(new RegExp(`^${metric}\\{(.*)\\} (\\S+)$`, 'gm'))) {
      const pairs = [...labels.matchAll(/(\w+)="([^"]*)"/g)].map(([, key, text]) => [key, text]);
      const name = nameOf(Object.fromEntries(pairs));
      if (name) counts.#add(name, Number(value));
    }
    return counts;
  }

  get total(): number {
    return [...this.#counts.values()].reduce((sum, count) => sum + count, 0);
  }

  get(name: string): number {
    return this.#counts.get(name) ?? 0;
  }

  since(earlier: Counts): Counts {
    const counts = new Counts();
    for (const [name, count] of this.#counts) counts.#add(name, count - earlier.get(name));
    return counts;
  }

  matching(pattern: RegExp): Counts {
    const counts = new Counts();
    for (const [name, count] of this.#counts) if (pattern.test(name)) counts.#add(name, count);
    return counts;
  }

  toString(): string {
    return [...this.#counts].map(([name, count]) => `${count} ${name}`).join(', ') || 'none';
  }

  #add(name: string, count: number): void {
    if (count !== 0) this.#counts.set(name, this.get(name) + count);
  }
}

export function pidOf(daemon: Daemon): number {
  if (!daemon.pid) throw new Error(`a process has ended:\n${daemon.logTail()}`);
  return daemon.pid;
}

/** Empty if the process has ended. */
function procFile(pid: number | string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

function mebibytesIn(status: string, field: string): number {
  return Number(new RegExp(`^${field}:\\s+(\\d+) kB`, 'm').exec(status)?.[1] ?? 0) / 1024;
}

export function memoryOf(pid: number): { residentMib: number; peakMib: number } {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return { residentMib: mebibytesIn(status, 'VmRSS'), peakMib: mebibytesIn(status, 'VmHWM') };
}

/** Children count once they have ended. */
export function cpuOf(pid: number): { ownMs: number; childrenMs: number } {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)?.split(' ') ?? [];
  const msAt = (index: number) =>
    ((Number(fields[index]) + Number(fields[index + 1])) * 1000) / TICKS_PER_SECOND;
  return { ownMs: msAt(11), childrenMs: msAt(13) };
}

function childrenOf(pid: number | string): string[] {
  return procFile(pid, `task/${pid}/children`).split(' ').filter(Boolean);
}

export function launcherOf(pid: number): number {
  const launcher = childrenOf(pid).find((child) => procFile(child, 'comm').startsWith('fairlead-launch'));
  if (!launcher) throw new Error('the controller has no launcher');
  return Number(launcher);
}

/** The controller's processor time. Its children are the launcher, and all programs that have ended. */
export function controllerCpuOf(pid: number): { ownMs: number; childrenMs: number } {
  const { ownMs, childrenMs } = cpuOf(pid);
  const launched = cpuOf(launcherOf(pid));
  return { ownMs, childrenMs: childrenMs + launched.ownMs + launched.childrenMs };
}

function descendantsOf(pid: number | string): string[] {
  const own = procFile(pid, 'cmdline');
  // Between fork and exec a child shows its parent's pages, under its parent's command line.
  const started = childrenOf(pid).filter((child) => procFile(child, 'cmdline') !== own);
  return started.flatMap((child) => [child, ...descendantsOf(child)]);
}

/** What a container would be charged for a process and its descendants: a page that they share counts once. */
export function treeMemoryMib(pid: number): number {
  const sizes = [pid, ...descendantsOf(pid)].map((each) =>
    mebibytesIn(procFile(each, 'smaps_rollup'), 'Pss'),
  );
  return sizes.reduce((sum, size) => sum + size, 0);
}

export function countDescendants(pid: number, program: string): number {
  return descendantsOf(pid).filter((child) => procFile(child, 'comm').trim() === program).length;
}

/** The peaks of sums over processes. */
export interface ChildMemory {
  /** It counts a program's code once for each process that runs it. */
  residentMib: number;
  /** Without the files that they map, such as their code. */
  privateMib: number;
}

/** Samples the memory of all of a process's descendants together. */
export function watchChildren(pid: number): Disposable & { peak: ChildMemory } {
  const peak = { residentMib: 0, privateMib: 0 };
  const timer = setInterval(() => {
    const statuses = descendantsOf(pid).map((child) => procFile(child, 'status'));
    const sumOf = (field: string) => statuses.reduce((sum, status) => sum + mebibytesIn(status, field), 0);
    peak.residentMib = Math.max(peak.residentMib, sumOf('VmRSS'));
    peak.privateMib = Math.max(peak.privateMib, sumOf('RssAnon'));
  }, SAMPLE_MS);
  return { peak, [Symbol.dispose]: () => clearInterval(timer) };
}

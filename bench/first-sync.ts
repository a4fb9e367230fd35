import { profileApiServer } from './api-profile.ts';
import { duration, type Figure, mebibytes } from './figures.ts';
import { type ChildMemory, type Counts, controllerCpuOf, memoryOf, watchChildren } from './probes.ts';
import { isReady, type Rig } from './rig.ts';

export interface FirstSync {
  /** From the launch of the controller until every object is Ready. */
  ms: number;
  cpu: { ownMs: number; childrenMs: number; clusterMs: number; apiServerMs: number };
  peakMib: number;
  children: ChildMemory;
  writes: Counts;
  processes: Counts;
}

/** Starts the controller on objects that are waiting for it. */
export async function firstSync(rig: Rig, kind: string, count: number): Promise<FirstSync> {
  await rig.untilQuiet();
  const before = await rig.writes();
  const { profile } = rig.options;
  await using _profiles = profile ? await profileApiServer(rig, profile, `${count}-${kind}`) : undefined;
  const [clusterBefore, apiServerBefore, launchedAt] = [
    rig.clusterCpuMs,
    rig.apiServerCpuMs,
    performance.now(),
  ];
  await rig.startController();
  using children = watchChildren(rig.pid);
  await rig.untilMany({ kind }, count, isReady);
  const ms = performance.now() - launchedAt;
  await rig.untilQuiet();
  return {
    ms,
    cpu: {
      ...controllerCpuOf(rig.pid),
      clusterMs: rig.clusterCpuMs - clusterBefore,
      apiServerMs: rig.apiServerCpuMs - apiServerBefore,
    },
    peakMib: memoryOf(rig.pid).peakMib,
    children: { ...children.peak },
    writes: (await rig.writes()).since(before),
    processes: (await rig.counts()).processes,
  };
}

export function costsOf({ cpu, peakMib, children, writes, processes }: FirstSync): Figure[] {
  return [
    {
      what: 'Its processor time',
      measured: `${duration(cpu.ownMs)}, ${duration(cpu.childrenMs)} in child processes (${processes}) and ${duration(cpu.clusterMs)} in Kubernetes, of which the API server has ${duration(cpu.apiServerMs)}`,
    },
    {
      what: 'Its peak memory',
      measured: `${mebibytes(peakMib)}, and in child processes ${sizeOf(children)}`,
    },
    { what: "Its writes, and Kubernetes' own", measured: `${writes}` },
  ];
}

export function sizeOf({ residentMib, privateMib }: ChildMemory): string {
  return `${mebibytes(residentMib)} resident, ${mebibytes(privateMib)} of it private`;
}

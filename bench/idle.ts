/** What the controller does when there is nothing to do. */
import { mapLimited, sleep } from '../src/base/concurrency.ts';
import type { KubeObject } from '../src/base/objects.ts';
import { WORKLOADS } from './applications.ts';
import { duration, type Figure, timeMs } from './figures.ts';
import { cpuOf } from './probes.ts';
import { isReady, type Rig } from './rig.ts';

const INTERVALS = 10;
const SHORT_INTERVAL = '5s';

const SCAN_TIMES = 'imagerepositories/status';

/** Objects of one kind that are Ready. */
export interface Deployed {
  rig: Rig;
  owners: readonly KubeObject[];
  /** Whatever else has an interval, such as their source. */
  others: readonly KubeObject[];
}

function kindOf({ owners }: Deployed): string {
  return owners[0]?.kind ?? '';
}

async function untilRuns(deployed: Deployed, total: number): Promise<void> {
  while ((await deployed.rig.counts()).runs.get(kindOf(deployed).toLowerCase()) < total) await sleep(2000);
}

async function setIntervals(deployed: Deployed, interval: string): Promise<void> {
  const { rig, owners, others } = deployed;
  await mapLimited([...others, ...owners], 8, (object) => rig.kube.patch(object, { spec: { interval } }));
  await rig.untilMany({ kind: kindOf(deployed) }, owners.length, isReady);
  await rig.untilQuiet(SCAN_TIMES);
}

export async function* idle(deployed: Deployed): AsyncGenerator<Figure> {
  const { rig, owners } = deployed;
  const kind = kindOf(deployed);
  await setIntervals(deployed, SHORT_INTERVAL);
  const before = { writes: await rig.writes(), ...(await rig.counts()), ...cpuOf(rig.pid) };
  await untilRuns(deployed, before.runs.get(kind.toLowerCase()) + INTERVALS * owners.length);
  const writes = (await rig.writes()).since(before.writes);
  const processes = (await rig.counts()).processes.since(before.processes);
  const cpuMs = cpuOf(rig.pid).ownMs - before.ownMs;
  await setIntervals(deployed, '1h');
  yield {
    what: `${INTERVALS} idle intervals of ${owners.length} objects of the kind ${kind}`,
    measured: `writes: ${writes}; processes: ${processes}; ${duration(cpuMs)} of processor time`,
    target: {
      text: 'no write but Leases and scan times, and no kustomize or helm process',
      met: writes.total - writes.get(SCAN_TIMES) + processes.matching(/^(?:kustomize|helm)$/).total === 0,
    },
  };
}

export async function* restart(deployed: Deployed): AsyncGenerator<Figure> {
  const { rig, owners } = deployed;
  const before = await rig.writes();
  const ms = await timeMs(async () => {
    await rig.controller.daemon.restart('SIGTERM');
    await untilRuns(deployed, owners.length);
    await rig.untilMany({ kind: kindOf(deployed) }, owners.length, isReady);
    await rig.untilQuiet();
  });
  const writes = (await rig.writes()).since(before);
  const { processes } = await rig.counts();
  yield {
    what: `A restart with ${owners.length} ${kindOf(deployed)}s`,
    measured: `writes: ${writes}; processes: ${processes}; all checked after ${duration(ms)}`,
    target: { text: 'no write to any workload', met: writes.matching(WORKLOADS).total === 0 },
  };
}

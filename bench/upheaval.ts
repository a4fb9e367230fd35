/** The worst commit: every application is built again and prunes, while an object moves to one that is built late. */
import * as make from '../test/support/builders.ts';
import { application, applications, folderOf, objectsOf, PER_NAMESPACE } from './applications.ts';
import { duration, type Figure, mebibytes, timeMs } from './figures.ts';
import { openFleet } from './fleet.ts';
import { cpuOf, memoryOf } from './probes.ts';
import type { Session } from './session.ts';

export async function* upheaval(session: Session): AsyncGenerator<Figure> {
  const { size } = session.options;
  const fleet = await session.shared(openFleet);
  const { rig } = fleet;
  // Namespaces take turns, so the last application of one is among the last of all.
  const [from, to] = [application(0), application(Math.min(PER_NAMESPACE, size) - 1)];
  const moving = make.ref('Ingress', from.name, from.namespace);
  const folders = applications(size).map((one) => {
    const { 'ingress.yaml': _removed, ...kept } = objectsOf(one.name);
    const { 'ingress.yaml': arriving } = objectsOf(from.name);
    return folderOf(one, one.name === to.name && arriving ? { ...kept, 'moved.yaml': arriving } : kept);
  });
  const before = { uid: (await rig.kube.get(moving)).metadata.uid, cpuMs: cpuOf(rig.pid).ownMs };
  await fleet.git.commit(Object.fromEntries(folders.flatMap((folder) => Object.entries(folder))));
  const ms = await timeMs(() => Promise.all([fleet.notify(), fleet.untilSettled()]));
  const left = await rig.kube.list({ kind: 'Ingress' });
  const isKept = left.some(({ metadata }) => metadata.uid === before.uid);
  yield {
    what: `A commit that removes an object from each of ${size}, and moves one`,
    measured: `${duration(ms)}, ${duration(cpuOf(rig.pid).ownMs - before.cpuMs)} of processor time, at most ${mebibytes(memoryOf(rig.pid).peakMib)} resident; ${size - left.length} pruned`,
    target: { text: 'the moved object keeps its UID, and the rest go', met: isKept && left.length === 1 },
  };
  // No other benchmark may meet the applications like this.
  await session.clear();
}

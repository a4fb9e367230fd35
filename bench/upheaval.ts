/** The worst commit: every application is built again and prunes, while some objects move to another. */
import { application, applications, folderOf, objectsOf, PER_NAMESPACE } from './applications.ts';
import { duration, type Figure, mebibytes, timeMs, upTo } from './figures.ts';
import { openFleet } from './fleet.ts';
import { cpuOf, memoryOf } from './probes.ts';
import type { Session } from './session.ts';

/**
 * By application, the one whose Ingress it takes. Each namespace has one such pair, at another place in its order.
 * Namespaces take turns, so whichever application is built first, some object goes from there to the last.
 */
function moves(size: number): Map<string, string> {
  const nameAt = (namespace: number, place: number) =>
    application(namespace * PER_NAMESPACE + (place % PER_NAMESPACE)).name;
  const namespaces = upTo(Math.floor(size / PER_NAMESPACE));
  return new Map(namespaces.map((index) => [nameAt(index, index), nameAt(index, index + 1)]));
}

export async function* upheaval(session: Session): AsyncGenerator<Figure> {
  const { size } = session.options;
  const fleet = await session.shared(openFleet);
  const { rig } = fleet;
  const movedFrom = moves(size);
  const files = applications(size).flatMap((one) => {
    const { 'ingress.yaml': _removed, ...kept } = objectsOf(one.name);
    const from = movedFrom.get(one.name);
    const taken = from && objectsOf(from)['ingress.yaml'];
    return Object.entries(folderOf(one, taken ? { ...kept, 'taken.yaml': taken } : kept));
  });
  const uids = async () => (await rig.kube.list({ kind: 'Ingress' })).map(({ metadata }) => metadata.uid);
  const before = { uids: new Set(await uids()), cpuMs: cpuOf(rig.pid).ownMs };
  await fleet.git.commit(Object.fromEntries(files));
  const ms = await timeMs(() => Promise.all([fleet.notify(), fleet.untilSettled()]));
  const left = await uids();
  const unchanged = left.filter((uid) => before.uids.has(uid)).length;
  const cost = `${duration(cpuOf(rig.pid).ownMs - before.cpuMs)} of processor time, at most ${mebibytes(memoryOf(rig.pid).peakMib)} resident`;
  yield {
    what: `A commit that removes an object from each of ${size}, of which ${movedFrom.size} move to another`,
    measured: `${duration(ms)}, ${cost}; ${size - left.length} pruned, ${unchanged} moved with their UID`,
    target: {
      text: 'what moved keeps its UID, and the rest goes',
      met: unchanged === movedFrom.size && left.length === movedFrom.size,
    },
  };
  // The other benchmarks need the applications unchanged.
  await session.clear();
}

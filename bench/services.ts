/** How Kubernetes' own work grows with the number of Services, with no Fairlead running. */
import { inNamespace } from '../test/support/builders.ts';
import { applications, objectsOf } from './applications.ts';
import { duration, type Figure, upTo } from './figures.ts';
import { Rig } from './rig.ts';
import type { Session } from './session.ts';

export async function* services(session: Session): AsyncGenerator<Figure> {
  const { size, scales } = session.options;
  await session.clear();
  await using rig = await Rig.start(session.options);
  const all = applications(Math.max(...scales));
  await rig.createNamespaces(all.map(({ namespace }) => namespace));
  await rig.untilQuiet();
  const costsMs: number[] = [];
  for (const batch of upTo(Math.floor(all.length / size))) {
    const objects = all.slice(batch * size, (batch + 1) * size).flatMap(({ name, namespace }) =>
      Object.values(objectsOf(name))
        .filter(({ kind }) => kind === 'Service')
        .map((service) => inNamespace(service, namespace)),
    );
    const before = rig.clusterCpuMs;
    await rig.create(objects);
    costsMs.push(rig.clusterCpuMs - before);
  }
  yield {
    what: `Kubernetes' processor time for each further ${size} Services`,
    measured: costsMs.map(duration).join(', '),
  };
}

/** What an instance with one application costs at its start, beside another build if one is named. */
import { fairleadBin, startController } from '../lab/controller.ts';
import { toYaml } from '../lab/manifests.ts';
import { Repository } from '../lab/repository.ts';
import * as make from '../test/support/builders.ts';
import { duration, type Figure, mebibytes, median, upTo } from './figures.ts';
import { cpuOf, memoryOf, pidOf } from './probes.ts';
import { isReady, platform, Rig } from './rig.ts';
import type { Session } from './session.ts';

type Sample = Record<'ms' | 'cpuMs' | 'residentMib', number>;

async function launchOnce(rig: Rig, git: Repository, bin: string, name: string): Promise<Sample> {
  const sync = make.kustomization(name, { sourceRef: { kind: 'GitRepository', name } }, platform);
  const objects = [sync, make.gitRepository(name, git.url, {}, platform)];
  await rig.create(objects);
  const startedAt = performance.now();
  const deployed = rig.until(sync, isReady).then(() => performance.now() - startedAt);
  const controller = await startController({ kubeconfig: rig.cluster.address.kubeconfig, bin });
  try {
    const [ms, pid] = [await deployed, pidOf(controller.daemon)];
    const sample = { ms, cpuMs: cpuOf(pid).ownMs, residentMib: memoryOf(pid).residentMib };
    for (const object of objects) await rig.kube.delete(object);
    for (const { kind } of objects)
      await rig.kube.waitFor({ kind, ...platform }, (left) => left.length === 0 || undefined);
    return sample;
  } finally {
    await controller.stop();
  }
}

function summaryOf(samples: readonly Sample[]): string {
  const of = (key: keyof Sample) => median(samples.map((sample) => sample[key]));
  return `${duration(of('ms'))}, with ${duration(of('cpuMs'))} of CPU time and ${mebibytes(of('residentMib'))} resident`;
}

export async function* launch(session: Session): AsyncGenerator<Figure> {
  const { rounds, against } = session.options;
  await session.clear();
  await using rig = await Rig.start(session.options);
  const git = await new Repository(await rig.startGitea(), 'fleet').create();
  await git.commit({ 'shop.yaml': toYaml(make.configMap('shop', {}, platform)) });
  const [ours, theirs]: [Sample[], Sample[]] = [[], []];
  // In turns, so that a change in the machine's load weighs on both alike.
  for (const round of upTo(rounds)) {
    ours.push(await launchOnce(rig, git, fairleadBin, `ours-${round}`));
    if (against) theirs.push(await launchOnce(rig, git, against, `theirs-${round}`));
  }
  yield {
    what: `From the controller's launch until one Kustomization is Ready, the median of ${rounds}`,
    measured: summaryOf(ours),
    baseline: against && `${summaryOf(theirs)}, for ${against}`,
  };
}

/** How soon one change among many applications is live. */
import { toYaml } from '../lab/manifests.ts';
import { imageOf } from '../lab/objects.ts';
import { Registry } from '../lab/registry.ts';
import * as make from '../test/support/builders.ts';
import { application, deploymentFile, oneOf, WORKLOADS } from './applications.ts';
import { allWithin, duration, type Figure, median, spread, timeMs, upTo } from './figures.ts';
import { openFleet } from './fleet.ts';
import { isReady, platform } from './rig.ts';
import type { Session } from './session.ts';

const LIVE_WITHIN_MS = 1000;
const IMAGE_LIVE_WITHIN_MS = 2000;

export async function* commit(session: Session): AsyncGenerator<Figure> {
  const { size, rounds } = session.options;
  const fleet = await session.shared(openFleet);
  const { rig } = fleet;
  const before = { writes: await rig.writes(), ...(await rig.counts()) };
  const [liveMs, settledMs]: [number[], number[]] = [[], []];
  for (const round of upTo(rounds)) {
    const touched = oneOf(size, round, rounds);
    const image = await fleet.bump(touched);
    const ms = await timeMs(() => Promise.all([fleet.untilLive(touched, image), fleet.notify()]));
    liveMs.push(ms);
    settledMs.push(ms + (await timeMs(fleet.untilSettled)));
  }
  const writes = (await rig.writes()).since(before.writes);
  const processes = (await rig.counts()).processes.since(before.processes);
  yield {
    what: `A commit that touches one of ${size}, from the webhook to the changed Deployment`,
    measured: spread(liveMs),
    target: allWithin(LIVE_WITHIN_MS, liveMs),
  };
  yield {
    what: `The work of those ${rounds} commits`,
    measured: `processes: ${processes}; writes: ${writes}`,
    target: {
      text: 'one build and one applied object each',
      met: processes.get('kustomize') === rounds && writes.matching(WORKLOADS).total === rounds,
    },
  };
  yield { what: 'Until every Kustomization has recorded the commit', measured: spread(settledMs) };
}

/** As `commit`, where a parent applies all the Kustomizations, so that each must wait until the parent has applied the commit. */
export async function* nestedCommit(session: Session): AsyncGenerator<Figure> {
  const fleet = await session.shared(openFleet);
  const { rig, git, owners } = fleet;
  await git.commit({ 'cluster/applications.yaml': toYaml(...owners) });
  const sourceRef = { kind: fleet.source.kind, name: fleet.source.metadata.name };
  const parent = make.kustomization('cluster', { sourceRef, path: 'cluster' }, platform);
  await fleet.notify();
  await fleet.untilSettled();
  await rig.create([parent]);
  await rig.until(parent, isReady);
  await rig.untilQuiet();
  for await (const figure of commit(session)) yield { ...figure, what: `Under a parent: ${figure.what}` };
  await session.clear();
}

export async function* drift(session: Session): AsyncGenerator<Figure> {
  const { size, rounds } = session.options;
  const fleet = await session.shared(openFleet);
  const { rig } = fleet;
  const [editMs, repairMs]: [number[], number[]] = [[], []];
  for (const round of upTo(rounds)) {
    const drifted = oneOf(size, round, rounds);
    const target = make.ref('Deployment', drifted.name, drifted.namespace);
    const image = imageOf(await rig.kube.get(target)) ?? '';
    const edit = [{ op: 'replace', path: '/spec/template/spec/containers/0/image', value: 'drift:1' }];
    editMs.push(await timeMs(() => rig.kube.patch(target, edit, { fieldManager: 'kubectl-edit' })));
    repairMs.push(await timeMs(() => fleet.untilLive(drifted, image)));
    await rig.untilQuiet();
  }
  yield {
    what: `Drift among ${size}, from the edit to the repair`,
    measured: spread(repairMs),
    baseline: `${duration(median(editMs))} for the edit itself`,
    target: allWithin(LIVE_WITHIN_MS, repairMs),
  };
}

export async function* webhook(session: Session): AsyncGenerator<Figure> {
  const { size, rounds } = session.options;
  const fleet = await session.shared(openFleet);
  const { rig, git } = fleet;
  const registry = new Registry(fleet.gitea);
  const followed = application(size >> 1);
  const { name } = followed;
  const image = registry.image(name);
  await registry.push(name, '1.0.0');
  await git.commit(deploymentFile(followed, `${image}:1.0.0`, `${platform.namespace}:${name}`));
  await rig.create([make.secret('push', git.credentials, platform)]);
  await rig.kube.patch(fleet.source, { spec: { secretRef: { name: 'push' } } });
  const chain = [
    make.imageRepository(name, image, {}, platform),
    make.imagePolicy(name, {}, platform),
    make.imageUpdateAutomation(fleet.source.metadata.name, {}, platform),
  ];
  await rig.create(chain);
  for (const link of chain) await rig.until(link, isReady);
  const notify = await rig.webhook('registry', [{ kind: 'ImageRepository', name }]);
  await fleet.untilSettled();

  const liveMs: number[] = [];
  for (const tag of upTo(rounds).map((round) => `1.${round + 1}.0`)) {
    await registry.push(name, tag);
    liveMs.push(await timeMs(() => Promise.all([fleet.untilLive(followed, `${image}:${tag}`), notify()])));
    await fleet.untilSettled();
  }
  for (const link of chain.toReversed()) await rig.kube.delete(link);
  yield {
    what: `From a registry's webhook to the changed Deployment, among ${size}`,
    measured: spread(liveMs),
    target: {
      text: `median under ${duration(IMAGE_LIVE_WITHIN_MS)}`,
      met: median(liveMs) < IMAGE_LIVE_WITHIN_MS,
    },
  };
}

/** Two tenants: one changes a ConfigMap now and then, while all of the other's Kustomizations fail. */
import type { GiteaAddress } from '../lab/gitea.ts';
import { toYaml } from '../lab/manifests.ts';
import { currentReady } from '../lab/objects.ts';
import { Repository } from '../lab/repository.ts';
import { REQUESTED_AT } from '../src/api/annotations.ts';
import { sleep } from '../src/base/concurrency.ts';
import * as make from '../test/support/builders.ts';
import { allWithin, duration, type Figure, median, spread, timeMs, upTo } from './figures.ts';
import { isReady, Rig } from './rig.ts';
import type { Session } from './session.ts';

const MAX_DELAY_MS = 2000;
const PAUSE_MS = 500;

/** Each gets as far as a run of kustomize. The first fails there, and the second at the API server. */
const faults = [
  (name: string) => ({ ...make.configMap(name), metadata: {} }),
  (name: string) => make.configMap(name, { name }, { namespace: 'kube-system' }),
];

/** Returns a function that makes one change, and times it until it is live. */
async function quietTenant(rig: Rig, gitea: GiteaAddress): Promise<() => Promise<number>> {
  const meta = { namespace: 'quiet' };
  const git = await new Repository(gitea, 'quiet').create();
  const push = (version: string) => git.commit({ 'shop.yaml': toYaml(make.configMap('shop', { version })) });
  await push('first');
  const source = make.gitRepository('shop', git.url, {}, meta);
  const sync = make.kustomization('shop', { targetNamespace: meta.namespace }, meta);
  await rig.create([make.roleBinding({ name: 'default', ...meta }, 'admin', meta), source, sync]);
  await rig.until(sync, isReady);
  let changes = 0;
  return async () => {
    const version = `v${changes++}`;
    await sleep(PAUSE_MS);
    await push(version);
    return timeMs(async () => {
      await rig.kube.patch(source, { metadata: { annotations: { [REQUESTED_AT]: version } } });
      await rig.until(make.ref('ConfigMap', 'shop', meta.namespace), ({ data }) => data?.version === version);
    });
  };
}

/** Resolves once each has failed for the first time. They are retried from then on. */
async function noisyTenant(rig: Rig, gitea: GiteaAddress, size: number): Promise<void> {
  const meta = { namespace: 'noisy' };
  const names = upTo(size).map((index) => `app-${index}`);
  const git = await new Repository(gitea, 'noisy').create();
  const files = names.map((name, index) => [
    `${name}/app.yaml`,
    toYaml(faults[index % faults.length]?.(name) ?? {}),
  ]);
  await git.commit(Object.fromEntries(files));
  const sourceRef = { kind: 'GitRepository', name: 'noisy' };
  await rig.create([
    make.gitRepository(sourceRef.name, git.url, {}, meta),
    ...names.map((name) => make.kustomization(name, { sourceRef, path: name }, meta)),
  ]);
  await rig.untilMany({ kind: 'Kustomization', ...meta }, size, (live) =>
    ['BuildFailed', 'ReconciliationFailed'].includes(currentReady(live)?.reason ?? ''),
  );
}

export async function* neighbour(session: Session): AsyncGenerator<Figure> {
  const { size, rounds } = session.options;
  await session.clear();
  await using rig = await Rig.start(session.options);
  const gitea = await rig.startGitea();
  await rig.startController(['--multi-tenant']);
  const change = await quietTenant(rig, gitea);
  const [aloneMs, besideMs]: [number[], number[]] = [[], []];
  while (aloneMs.length < rounds) aloneMs.push(await change());

  let isArriving = true;
  const changeMeanwhile = async () => {
    while (isArriving) besideMs.push(await change());
    for (const _ of upTo(rounds)) besideMs.push(await change());
  };
  const arrival = noisyTenant(rig, gitea, size).finally(() => {
    isArriving = false;
  });
  await Promise.all([arrival, changeMeanwhile()]);
  const delaysMs = besideMs.map((ms) => ms - median(aloneMs));
  yield {
    what: `The delay of one team's change, while another's ${size} Kustomizations arrive, fail and retry`,
    measured: spread(delaysMs),
    baseline: `${duration(median(aloneMs))} for the change alone`,
    target: allWithin(MAX_DELAY_MS, delaysMs),
  };
}

import { onTestFinished } from 'vitest';
import { chartArchive } from '../../../lab/charts.ts';
import type { Controller } from '../../../lab/controller.ts';
import { type RunningFlux, startFlux } from '../../../lab/peers/flux.ts';
import { controllerSpec } from '../../../lab/peers/flux-installation.ts';
import { type FluxController, fluxControllers, fluxVersion } from '../../../lab/peers/programs.ts';
import { listAt, textAt, valueAt } from '../../../src/base/json.ts';
import { IMAGE, podOf, runIn } from '../../cli/install/support.ts';
import {
  type Cluster,
  conditionIn,
  deployment,
  expect,
  type Git,
  labTest,
  namespace,
  ref,
  serviceAccount,
} from '../../support/index.ts';
import {
  bootstrap,
  chart,
  fleetFiles,
  frozenSources,
  releaseStates,
  releases,
  SHOP,
  SYSTEM,
} from '../../upgrade/flux/fleet.ts';
import {
  footprint,
  PATIENTLY,
  requestAll,
  sources,
  statesOf,
  watchForHarm,
} from '../../upgrade/flux/handover.ts';
import { recordCluster, startRemotes } from '../../upgrade/flux/recording.ts';

const test = labTest({ controller: false, privateCluster: {} });

const author = 'Platform <platform@shop.test>';
const FAIRLEAD = ref('Deployment', 'fairlead', 'fairlead-system');

/** Flux never fetches a suspended source again, so after any restart of its own these wait too. */
const waitingForFrozenSources = {
  [`HelmRelease/${SHOP}/frozen-pulled`]: expect.stringMatching(/^ArtifactFailed: .*artifact not found/),
  [`HelmRelease/${SHOP}/frozen-packaged`]: expect.stringMatching(/^ArtifactFailed: .*artifact not found/),
  [`Kustomization/${SYSTEM}/frozen`]: expect.stringMatching(/^ArtifactFailed: .*artifact not found/),
};

test('Fairlead takes over a cluster that Flux built, and Flux takes it back', { timeout: 900_000 }, async ({
  cluster,
  git,
  registry,
  folder,
  startController,
}) => {
  const lab = { cluster, git, registry };
  const remotes = await startRemotes(lab, await chartArchive(chart));
  await git.commit(fleetFiles, { message: 'Set up the fleet', author });
  await cluster.apply(namespace(SYSTEM), ...bootstrap(remotes.addresses));
  const flux = await startFlux({ kubeconfig: cluster.kubeconfig, leaderElection: true });
  onTestFinished(flux.stop);
  const built = await buildFleet(cluster, git);
  const scaleFlux = await fluxDeployments(cluster, flux);

  const preview = await runIn(cluster, 'install', IMAGE, '--dry-run', '--json');
  expect
    .soft(JSON.parse(preview.stdout).takeover)
    .toEqual({ items: [], summary: expect.stringMatching(/nothing/) });

  /** Follows the steps of docs/migrating.md, and prints how long they take until every object is as before. */
  const handOver = async (
    title: string,
    steps: Record<'stop' | 'start', () => Promise<unknown>>,
    states: object,
  ) => {
    const expectNoHarm = await watchForHarm(cluster, remotes);
    const startedAt = performance.now();
    await steps.stop();
    const requests = await requestAll(cluster);
    await steps.start();
    await expect.poll(() => statesOf(cluster, requests), PATIENTLY).toEqual(states);
    console.log(`${title} took ${((performance.now() - startedAt) / 1000).toFixed(1)} s`);
    await expectNoHarm();
  };
  const succeeds = async (verb: string, ...args: string[]) =>
    expect(await runIn(cluster, verb, ...args)).toMatchObject({ code: 0 });

  if (process.env.RECORD)
    await recordCluster(
      lab,
      remotes,
      fluxControllers.map((name) => `${name} ${fluxVersion(name)}`).join(', '),
    );

  let pod: Controller | undefined;
  const install = async () => {
    await succeeds('install', IMAGE);
    pod = await startController(await podOf(cluster, FAIRLEAD, folder));
  };
  await handOver('The takeover', { stop: () => scaleFlux(0), start: install }, built);

  // As the kubelet would, when uninstall deletes the Deployment.
  const uninstall = () => pod?.daemon.stop('SIGTERM').then(() => succeeds('uninstall')) ?? Promise.resolve();
  const startFluxAgain = async () => {
    await scaleFlux(1, ['source-controller', 'notification-controller']);
    const unknown = async () =>
      (await sources(cluster)).filter((one) => conditionIn(one, 'Ready')?.status === 'Unknown');
    await expect.poll(unknown, PATIENTLY).toEqual([]);
    await scaleFlux(1);
  };
  await handOver(
    'The way back',
    { stop: uninstall, start: startFluxAgain },
    { ...built, ...waitingForFrozenSources },
  );

  const deployed = await footprint(cluster);
  for (const source of frozenSources) await cluster.patch(source, { spec: { suspend: false } });
  const resumed = Object.fromEntries(
    frozenSources.map(({ kind, metadata }) => [`${kind}/${SYSTEM}/${metadata.name}`, 'ready']),
  );
  await expect.poll(() => statesOf(cluster), PATIENTLY).toEqual({ ...built, ...resumed });
  const newSpecs = Object.fromEntries(Object.keys(resumed).map((name) => [name, expect.anything()]));
  expect(await footprint(cluster)).toEqual({ ...deployed, ...newSpecs });
});

/** Resolves to the state of each object, once Flux has nothing more to do. */
async function buildFleet(cluster: Cluster, git: Git): Promise<Record<string, string>> {
  const releasesNow = async () => {
    const entries = (await cluster.list('HelmRelease', SHOP)).map((release) => {
      const { reason } = conditionIn(release, 'Stalled') ?? conditionIn(release, 'Ready') ?? {};
      const version = valueAt(listAt(release, 'status', 'history')[0], 'version');
      return [release.metadata.name, `v${version} ${reason}`];
    });
    return Object.fromEntries(entries);
  };
  const unsettled = async () =>
    Object.entries(await statesOf(cluster)).filter(
      ([, state]) => !/^(?:ready|stalled|suspended)$/.test(state),
    );

  const installed = Object.keys(releaseStates).map((name) => [name, expect.stringMatching(/^v1 /)]);
  await expect.poll(releasesNow, PATIENTLY).toEqual(Object.fromEntries(installed));
  await expect.poll(unsettled, PATIENTLY).toEqual([]);

  const revision = await git.push(
    { 'releases/releases.yaml': releases(2) },
    { message: 'Break some', author },
  );
  await expect.poll(releasesNow, PATIENTLY).toEqual(releaseStates);
  for (const name of ['library', 'combined', 'frozen'])
    await cluster.until(ref('GitRepository', name, SYSTEM), (one) =>
      textAt(one, 'status', 'artifact', 'revision').endsWith(revision),
    );
  // Flux doesn't watch what a source includes, nor a chart's source while its version stays.
  for (const source of [ref('GitRepository', 'combined', SYSTEM), ...frozenSources])
    await cluster.reconcile(source);
  const requests = await requestAll(cluster);
  await expect
    .poll(async () => Object.values(await statesOf(cluster, requests)), PATIENTLY)
    .not.toContain('not yet reconciled');
  await expect.poll(unsettled, PATIENTLY).toEqual([]);
  for (const source of frozenSources) {
    await cluster.patch(source, { spec: { suspend: true } });
    await cluster.until(source, ({ metadata, status }) => status?.observedGeneration === metadata.generation);
  }
  return statesOf(cluster);
}

/** Gives the running controllers their Deployments. Resolves to `kubectl scale deployment`, with its effect. */
async function fluxDeployments(cluster: Cluster, { daemons }: RunningFlux) {
  const fleet = await cluster.get(ref('GitRepository', 'fleet', SYSTEM));
  const args = [`--storage-adv-addr=${new URL(textAt(fleet, 'status', 'artifact', 'url')).host}`];
  const deployments = fluxControllers.map((name) =>
    deployment(name, '', { ...controllerSpec(name, args) }, { namespace: SYSTEM }),
  );
  await cluster.apply(
    ...fluxControllers.map((name) => serviceAccount(name, { namespace: SYSTEM })),
    ...deployments,
  );
  const scale = async (name: FluxController, replicas: 0 | 1) => {
    const target = ref('Deployment', name, SYSTEM);
    await cluster.patch(target, { spec: { replicas } });
    await (replicas ? daemons.get(name)?.start() : daemons.get(name)?.stop('SIGTERM'));
    await cluster.until(target, ({ status }) => (status?.replicas ?? 0) === replicas);
  };
  return (replicas: 0 | 1, names: readonly FluxController[] = fluxControllers) =>
    Promise.all(names.map((name) => scale(name, replicas)));
}

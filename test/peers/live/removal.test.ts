/** Follows docs/migrating.md from a running Flux to none. Its `kubectl` commands are read from the page. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { chartFiles } from '../../../lab/charts.ts';
import { installCrds } from '../../../lab/controller.ts';
import type { Daemon } from '../../../lab/daemon.ts';
import type { Target } from '../../../lab/kube-client.ts';
import { currentReady } from '../../../lab/objects.ts';
import { startFlux } from '../../../lab/peers/flux.ts';
import {
  controllerSpec,
  FLUX_NAMESPACE,
  fluxManifests,
  followDeployments,
} from '../../../lab/peers/flux-installation.ts';
import { fluxInstance, operatorCrds, prepareFluxOperator } from '../../../lab/peers/flux-operator.ts';
import { projectRoot } from '../../../lab/tools.ts';
import { IMAGE, podOf, runIn } from '../../cli/install/support.ts';
import { untilStandingBy } from '../../cli/run/support.ts';
import type { Fixtures } from '../../support/fixtures.ts';
import {
  type Cluster,
  expect,
  gitRepository,
  helmRelease,
  kustomization,
  labTest,
  manifest,
  namespace,
  ref,
  runCommand,
  serviceAccount,
} from '../../support/index.ts';
import { Shop } from './shop.ts';

/** Each test needs an empty cluster, and each `labTest` has its own. */
const onEmptyCluster = () => labTest({ controller: false, privateCluster: { crds: async () => [] } });

const CONTROLLERS = ['source-controller', 'kustomize-controller', 'helm-controller'] as const;
const inFlux = { namespace: FLUX_NAMESPACE };
const root = kustomization('flux-system', { path: 'cluster' }, inFlux);

function documentedCommands(heading: string): string {
  const page = readFileSync(join(projectRoot, 'docs', 'migrating.md'), 'utf8');
  const section = page.split(/^#+ /m).find((text) => text.startsWith(`${heading}\n`));
  const commands = section?.match(/(?<=^ *)kubectl .*/gm);
  if (!commands) throw new Error(`docs/migrating.md has no kubectl command under "${heading}"`);
  return commands.join('\n');
}

function shell({ kubeconfig }: Cluster, folder: string, script: string): Promise<string> {
  return runCommand('sh', ['-ec', script], {
    env: { KUBECONFIG: kubeconfig, HOME: folder, PATH: process.env.PATH ?? '' },
  });
}

/** Flux's controllers and `more` run whenever their Deployments want a replica. */
async function runPods(cluster: Cluster, more: [string, Daemon][] = []): Promise<() => string[]> {
  const flux = await startFlux({
    kubeconfig: cluster.kubeconfig,
    controllers: CONTROLLERS,
    leaderElection: true,
    replicas: 0,
  });
  const daemons = new Map([...flux.daemons, ...more]);
  const ending = new AbortController();
  const following = followDeployments(cluster.kube, daemons, ending.signal);
  onTestFinished(async () => {
    ending.abort();
    await following.finally(flux.stop);
  });
  return () => [...daemons].flatMap(([name, { pid }]) => (pid ? name : []));
}

/** Scales Flux down and installs Fairlead. Returns what `install` printed, and the running controller. */
async function migrate({
  cluster,
  folder,
  startController,
}: Pick<Fixtures, 'cluster' | 'folder' | 'startController'>) {
  await shell(cluster, folder, documentedCommands('Migrating from Flux, and back'));
  for (const name of await cluster.names('Deployment', FLUX_NAMESPACE))
    await cluster.until(ref('Deployment', name, FLUX_NAMESPACE), ({ status }) => !status?.replicas);
  const { code, stdout } = await runIn(cluster, 'install', IMAGE);
  expect(code, stdout).toBe(0);
  const { args = [], kubeconfig } = await podOf(
    cluster,
    ref('Deployment', 'fairlead', 'fairlead-system'),
    folder,
  );
  // The lab has no Service names.
  const controller = await startController({
    kubeconfig,
    args: args.filter((arg) => !arg.startsWith('--storage-adv-addr')),
  });
  await untilStandingBy(controller, {});
  return { stdout, controller };
}

/** All that must outlive Flux, with its UID. A Pod shows that its Deployment wasn't rolled out again. */
async function survivors(cluster: Cluster): Promise<string[]> {
  const lists = await Promise.all([
    ...['Deployment', 'Pod', 'Secret', 'HelmRelease'].map((kind) => cluster.list(kind)),
    ...['Namespace', 'Kustomization', 'GitRepository'].map((kind) => cluster.kube.list({ kind })),
  ]);
  return lists
    .flat()
    .filter(({ metadata }) => metadata.name !== 'fairlead-system')
    .map(
      ({ kind, metadata }) => `${kind}/${metadata.name} ${metadata.uid} ${metadata.deletionTimestamp ?? ''}`,
    );
}

/** Not `untilReady`, whose rules Flux breaks between its writes of a status. */
function untilDone(cluster: Cluster, target: Target) {
  return cluster.until(target, (live) => currentReady(live)?.status === 'True', 'Ready');
}

const shopSync = (url: string) => [
  gitRepository('shop', url),
  kustomization('shop', { path: 'shop', wait: true }),
];

onEmptyCluster()(
  'a Flux that manages itself is removed, and every workload keeps its UID',
  async ({ cluster, git, folder, startController }) => {
    const components = Object.values(await fluxManifests(CONTROLLERS)).flat();
    const sync = [gitRepository('flux-system', git.url, {}, inFlux), root];
    const shop = new Shop(cluster, git, ['web']);
    await git.push({
      'cluster/flux-system/gotk-components.yaml': components,
      'cluster/flux-system/gotk-sync.yaml': sync,
      'cluster/flux-system/kustomization.yaml': { resources: ['gotk-components.yaml', 'gotk-sync.yaml'] },
      'cluster/shop.yaml': shopSync(git.url),
    });
    await installCrds(
      cluster.kube,
      components.filter(({ kind }) => kind === 'CustomResourceDefinition'),
    );
    await cluster.applyAs('flux', ...components, ...sync);
    const running = await runPods(cluster);
    await shop.release('1.0.0');
    await untilDone(cluster, kustomization('shop'));
    const before = await survivors(cluster);

    const { stdout } = await migrate({ cluster, folder, startController });
    await cluster.reconcile(root);
    expect(running()).toEqual([]);

    const revision = await git.push({
      'cluster/flux-system/gotk-components.yaml': null,
      'cluster/flux-system/kustomization.yaml': { resources: ['gotk-sync.yaml'] },
    });
    await cluster.untilReady(root, { revision });
    await expect.poll(() => cluster.names('Service', FLUX_NAMESPACE)).toEqual([]);
    const printed = /"(kubectl -n flux-system delete deployment .*)"/.exec(stdout)?.[1];
    await shell(
      cluster,
      folder,
      `${printed} --dry-run=server\n${documentedCommands('After `flux bootstrap`')}`,
    );
    expect(printed?.split(' ').slice(5)).toEqual(CONTROLLERS.toSorted());
    expect(await cluster.names('Deployment', FLUX_NAMESPACE)).toEqual([]);

    await cluster.reconcile(root);
    expect(await survivors(cluster)).toEqual(before);
    await shop.release('2.0.0');
    await shop.expectHistory(['superseded', 'deployed']);
  },
);

onEmptyCluster()(
  'the Flux Operator and its Flux are removed, and every workload keeps its UID',
  async ({ cluster, git, folder, startController }) => {
    const pod = manifest(
      'apps/v1',
      'Deployment',
      'flux-operator',
      { spec: controllerSpec('flux-operator') },
      inFlux,
    );
    const chart = { chart: 'flux-operator', sourceRef: { kind: 'GitRepository', name: 'flux-system' } };
    const release = helmRelease('flux-operator', { chart: { spec: chart } }, inFlux);
    const sync = {
      kind: 'GitRepository',
      url: git.url,
      ref: 'refs/heads/main',
      path: 'cluster',
      interval: '1h',
    };
    const instance = fluxInstance(CONTROLLERS, { sync });
    const shop = new Shop(cluster, git, ['web']);
    await git.push({
      ...chartFiles({ name: 'flux-operator', version: '1.0.0', files: { 'templates/pod.yaml': pod } }),
      'cluster/operator.yaml': [release, instance],
      'cluster/shop.yaml': shopSync(git.url),
    });
    const operator = await prepareFluxOperator(cluster.kubeconfig, CONTROLLERS);
    onTestFinished(operator.stop);
    await installCrds(cluster.kube, operatorCrds);
    await cluster.apply(namespace(FLUX_NAMESPACE), serviceAccount('flux-operator', inFlux), pod, instance);
    const running = await runPods(cluster, [['flux-operator', operator.daemon]]);
    for (const object of [instance, root, release]) await untilDone(cluster, object);
    await shop.release('1.0.0');
    await untilDone(cluster, kustomization('shop'));
    const before = await survivors(cluster);

    await shell(cluster, folder, documentedCommands('From the Flux Operator'));
    await expect.poll(running).not.toContain('flux-operator');
    const { controller } = await migrate({ cluster, folder, startController });
    await cluster.reconcile(root);
    expect(running()).toEqual([]);

    // Someone starts the operator by mistake, and it starts Flux.
    await cluster.patch(pod, { spec: { replicas: 1 } });
    await untilStandingBy(controller, { GitRepository: 2, Kustomization: 2, HelmChart: 2, HelmRelease: 2 });
    await cluster.reconcile(root);
    await shell(cluster, folder, documentedCommands('From the Flux Operator'));
    await expect.poll(running).not.toContain('flux-operator');
    await shell(cluster, folder, documentedCommands('Migrating from Flux, and back'));
    await untilStandingBy(controller, {});

    const revision = await git.push({ 'cluster/operator.yaml': null });
    await cluster.untilReady(root, { revision });
    await shell(cluster, folder, documentedCommands('After the Flux Operator'));
    for (const kind of ['Deployment', 'FluxInstance', 'HelmRelease'])
      expect(await cluster.names(kind, FLUX_NAMESPACE)).toEqual([]);

    await cluster.reconcile(root);
    expect(await survivors(cluster)).toEqual(before);
    await shop.release('2.0.0');
    await shop.expectHistory(['superseded', 'deployed']);
    expect(running()).toEqual([]);
  },
);

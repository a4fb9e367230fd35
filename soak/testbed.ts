/** A private lab, with a fault proxy before each server that the controller talks to. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { application, argoCrds } from '../lab/argocd.ts';
import { pushChart } from '../lab/charts.ts';
import { type RunningCluster, startCluster } from '../lab/cluster.ts';
import {
  type Controller,
  type ControllerOptions,
  fairleadCrds,
  installCrds,
  startController,
} from '../lab/controller.ts';
import { temporaryFolder } from '../lab/daemon.ts';
import { FaultProxy } from '../lab/fault-proxy.ts';
import { startGitea } from '../lab/gitea.ts';
import { issueCertificate } from '../lab/keys.ts';
import { kubeconfigOf } from '../lab/kube-client.ts';
import { Registry } from '../lab/registry.ts';
import { Repository } from '../lab/repository.ts';
import type { KubeObject } from '../src/base/objects.ts';
import * as make from '../test/support/builders.ts';
import {
  BLOG,
  CONTROL,
  DesiredState,
  FIRST_VERSION,
  IMAGES,
  kustomizationOf,
  MARKED_IMAGES,
  REGISTRY,
  RELEASE,
  TEAMS,
  WORKLOADS,
} from './desired-state.ts';
import { Disk } from './disk.ts';
import type { Step } from './refactoring/operations.ts';
import { RefactoringWorld } from './refactoring/world.ts';
import { LEASE_LOST, Replica } from './replica.ts';
import { Rollouts } from './rollouts.ts';
import { buildWith, type Sabotage } from './sabotage.ts';
import type { StopAtExit } from './script.ts';

const API_SERVER_ARGS = [
  // With its watch cache, the API server would hide a compaction.
  '--watch-cache=false',
  // No controller manager runs to take that finalizer off a claim.
  '--disable-admission-plugins=StorageObjectInUseProtection',
];

export interface Testbed {
  desired: DesiredState;
  /** Takes the refactorings, in a namespace and a repository of its own. */
  refactoring: RefactoringWorld;
  cluster: RunningCluster;
  git: Repository;
  registry: Registry;
  charts: Registry;
  proxies: Record<'Git' | 'registry', FaultProxy>;
  disk: Disk;
  replicas: Replica[];
  leaseMs: number;
  rollouts: Rollouts;
  /** The UIDs of the objects that people have deleted from the cluster. */
  deletedByHand: Set<string | undefined>;
  /** The commits that people have pushed, oldest first. */
  pushed: string[];
}

export async function startTestbed(
  stopAtExit: StopAtExit,
  sabotage: Sabotage | undefined,
  leaseMs: number,
  firstStep: Step,
): Promise<Testbed> {
  const folder = temporaryFolder('soak');
  stopAtExit({ stop: folder.remove });
  const [cluster, { address: gitea }, crds, bin] = await Promise.all([
    startCluster({ controllerManager: false, apiServerArgs: API_SERVER_ARGS }).then(stopAtExit),
    startGitea().then(stopAtExit),
    fairleadCrds(),
    buildWith(sabotage, folder.path),
  ]);
  const { address, kube } = cluster;
  const tls = { certificate: await issueCertificate(address.authority), ca: address.ca };
  const proxies = {
    Git: stopAtExit(await FaultProxy.start(gitea.url)),
    registry: stopAtExit(await FaultProxy.start(gitea.url)),
  };

  const desired = new DesiredState();
  const git = await new Repository(gitea, 'fleet').create();
  const registry = new Registry(gitea);
  const pushed = [await git.commit(desired.files())];
  for (const image of IMAGES) await registry.push(image, FIRST_VERSION);
  const charts = new Registry(gitea, { folder: 'charts' });
  await pushChart(charts, desired.chart());
  await installCrds(kube, [...crds, ...argoCrds]);

  const disk = stopAtExit(await Disk.create(join(folder.path, 'disk')));
  const rollouts = stopAtExit(new Rollouts(kube));
  let service: string | undefined;
  const startReplica = async (name: string) => {
    const apiProxy = stopAtExit(await FaultProxy.start(address.server, tls));
    const kubeconfig = join(folder.path, `${name}.kubeconfig`);
    await writeFile(kubeconfig, kubeconfigOf({ ...address, server: apiProxy.url }));
    const { storage, scratch } = await disk.foldersFor(name);
    const args = [
      `--storage-path=${storage}`,
      `--mirror=${REGISTRY}=${proxies.registry.through(registry.prefix)}`,
      ...(service ? [`--storage-adv-addr=${service}`] : []),
      '--max-retry-delay=2s',
      '--enable-leader-election',
      `--leader-election-lease-duration=${leaseMs}ms`,
      `--leader-election-renew-deadline=${leaseMs * 0.8}ms`,
      '--leader-election-retry-period=500ms',
      `--argocd-namespace=${CONTROL}`,
      '--argocd-interval=4s',
      '--git-commit-user=Fairlead',
    ];
    const controller = stopAtExit(
      await startWithRetries({ bin, kubeconfig, args, env: { TMPDIR: scratch } }),
    );
    // As behind the Service of an installation, artifacts have one address whoever leads.
    service ??= new URL(controller.urls.storage).host;
    return stopAtExit(new Replica(name, controller, apiProxy));
  };
  const replicas = [await startReplica('replica-1'), await startReplica('replica-2')];
  for (const object of controlObjects(git, proxies.Git)) await kube.apply(make.inNamespace(object, CONTROL));
  const site = { kube, gitea, namespace: 'refactoring', retriesHelm: true, proxies };
  const refactoring = stopAtExit(await RefactoringWorld.start(site, firstStep));
  const records = { pushed, deletedByHand: new Set<string | undefined>() };
  return {
    desired,
    refactoring,
    cluster,
    git,
    registry,
    charts,
    proxies,
    disk,
    replicas,
    leaseMs,
    rollouts,
    ...records,
  };
}

/** On a busy machine, starting up can cost a leader its short Lease. */
async function startWithRetries(options: ControllerOptions, retries = 3): Promise<Controller> {
  try {
    return await startController(options);
  } catch (error) {
    if (retries === 0 || !String(error).includes(LEASE_LOST)) throw error;
    return startWithRetries(options, retries - 1);
  }
}

/** Only what asks Git or the registry has a short interval. Every other step must be woken, or retry by itself. */
function controlObjects(git: Repository, proxy: FaultProxy): KubeObject[] {
  const polling = { interval: '4s', timeout: '8s' };
  const ref = { semver: '1.x' };
  return [
    make.namespace(CONTROL),
    make.namespace(WORKLOADS),
    make.secret('fleet', git.credentials),
    make.gitRepository('fleet', proxy.through(git.url), { ...polling, secretRef: { name: 'fleet' } }),
    make.ociRepository(RELEASE, `${REGISTRY}/charts/${RELEASE}`, { ...polling, ref }),
    kustomizationOf(TEAMS),
    ...applications(proxy.through(git.url)),
    ...MARKED_IMAGES.flatMap((name) => [
      kustomizationOf(name),
      make.imageRepository(name, `${REGISTRY}/${name}`, polling),
      make.imagePolicy(name, { policy: { semver: { range: '1.x' } } }),
    ]),
    make.imageUpdateAutomation('fleet'),
  ];
}

function applications(repoURL: string): KubeObject[] {
  const image = `${REGISTRY}/${BLOG}`;
  const running = [`${image}:${FIRST_VERSION}`];
  const annotations = { 'image-list': `app=${image}:1.x`, 'app.helm.image-spec': 'image' };
  const toGit = { 'write-back-method': 'git:secret:fleet', 'write-back-target': 'helmvalues:values.yaml' };
  return [
    application('in-place', {
      running,
      annotations,
      source: { helm: { parameters: [{ name: 'image', value: running[0] }] } },
    }),
    application('through-git', {
      running,
      annotations: { ...annotations, ...toGit },
      source: { repoURL, path: BLOG, targetRevision: 'main' },
    }),
  ];
}

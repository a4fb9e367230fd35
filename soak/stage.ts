/** A private lab, with a fault proxy before each server that the controller talks to. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pushChart } from '../lab/charts.ts';
import { type RunningCluster, startCluster } from '../lab/cluster.ts';
import { fairleadCrds, installCrds, startController } from '../lab/controller.ts';
import { type Daemon, temporaryFolder } from '../lab/daemon.ts';
import { FaultProxy } from '../lab/fault-proxy.ts';
import { startGitea } from '../lab/gitea.ts';
import { issueCertificate } from '../lab/keys.ts';
import { kubeconfigOf } from '../lab/kube-client.ts';
import { Registry } from '../lab/registry.ts';
import { Repository } from '../lab/repository.ts';
import type { KubeObject } from '../src/base/objects.ts';
import * as make from '../test/support/builders.ts';
import { Disk } from './disk.ts';
import { buildWith, type Sabotage } from './sabotage.ts';
import { Supervisor } from './supervisor.ts';
import { CONTROL, FIRST_VERSION, IMAGES, REGISTRY, RELEASE, WORKLOADS, World } from './world.ts';

export type Server = 'Git' | 'registry' | 'API server';

export interface Stage {
  world: World;
  cluster: RunningCluster;
  git: Repository;
  registry: Registry;
  charts: Registry;
  proxies: Record<Server, FaultProxy>;
  disk: Disk;
  daemon: Daemon;
  supervisor: Supervisor;
  /** The commits that people have pushed, oldest first. */
  pushed: string[];
}

/** Takes a part that must be stopped at the end. */
export type Keep = <T extends { stop(): Promise<void> }>(part: T) => T;

export async function setStage(keep: Keep, sabotage: Sabotage | undefined): Promise<Stage> {
  const folder = temporaryFolder('soak');
  keep({ stop: folder.remove });
  const [cluster, { address: gitea }, crds, bin] = await Promise.all([
    // With its watch cache, the API server would hide a compaction.
    startCluster({ controllerManager: false, apiServerArgs: ['--watch-cache=false'] }).then(keep),
    startGitea().then(keep),
    fairleadCrds(),
    buildWith(sabotage, folder.path),
  ]);
  const { address, kube } = cluster;
  const tls = { certificate: await issueCertificate(address.authority), ca: address.ca };
  const proxies = {
    Git: keep(await FaultProxy.start(gitea.url)),
    registry: keep(await FaultProxy.start(gitea.url)),
    'API server': keep(await FaultProxy.start(address.server, tls)),
  };

  const world = new World();
  const git = await new Repository(gitea, 'fleet').create();
  const registry = new Registry(gitea);
  const pushed = [await git.commit(world.files())];
  for (const image of IMAGES) await registry.push(image, FIRST_VERSION);
  const charts = new Registry(gitea, { folder: 'charts' });
  await pushChart(charts, world.chart());
  await installCrds(kube, crds);
  for (const object of controlObjects(git, proxies.Git)) await kube.apply(make.inNamespace(object, CONTROL));

  const disk = keep(await Disk.create(join(folder.path, 'disk')));
  const kubeconfig = join(folder.path, 'kubeconfig');
  await writeFile(kubeconfig, kubeconfigOf({ ...address, server: proxies['API server'].url }));
  const args = [
    `--storage-path=${disk.storage}`,
    `--mirror=${REGISTRY}=${proxies.registry.through(registry.prefix)}`,
    '--max-retry-delay=2s',
  ];
  const { daemon } = keep(await startController({ bin, kubeconfig, args, env: { TMPDIR: disk.scratch } }));
  const supervisor = keep(new Supervisor(daemon));
  return { world, cluster, git, registry, charts, proxies, disk, daemon, supervisor, pushed };
}

/** Only what asks Git or the registry has a short interval. Every other step must be woken, or retry by itself. */
function controlObjects(git: Repository, proxy: FaultProxy): KubeObject[] {
  const polling = { interval: '4s', timeout: '8s' };
  const sourceRef = { kind: 'GitRepository', name: 'fleet' };
  const ref = { semver: '1.x' };
  return [
    make.namespace(CONTROL),
    make.namespace(WORKLOADS),
    make.secret('fleet', git.credentials),
    make.gitRepository('fleet', proxy.through(git.url), { ...polling, secretRef: { name: 'fleet' } }),
    make.ociRepository(RELEASE, `${REGISTRY}/charts/${RELEASE}`, { ...polling, ref }),
    make.imageUpdateAutomation('fleet'),
    ...IMAGES.flatMap((name) => [
      make.kustomization(name, { sourceRef, path: `./${name}` }),
      make.imageRepository(name, `${REGISTRY}/${name}`, polling),
      make.imagePolicy(name, { policy: { semver: { range: '1.x' } } }),
    ]),
  ];
}

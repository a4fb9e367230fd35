/** The steps of docs/migrating.md, with the real programs. Their `kubectl` commands are read from the page. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Daemon } from '../../../lab/daemon.ts';
import type { Target } from '../../../lab/kube-client.ts';
import { currentReady } from '../../../lab/objects.ts';
import { startFlux } from '../../../lab/peers/flux.ts';
import { FLUX_NAMESPACE, followDeployments } from '../../../lab/peers/flux-installation.ts';
import type { FluxController } from '../../../lab/peers/programs.ts';
import { projectRoot } from '../../../lab/tools.ts';
import { IMAGE, podOf, runIn } from '../../cli/install/support.ts';
import { untilStandingBy } from '../../cli/run/support.ts';
import type { Fixtures } from '../../support/fixtures.ts';
import { type Cluster, expect, kustomization, labTest, ref, runCommand } from '../../support/index.ts';

/** Each test needs an empty cluster, and each `labTest` has its own. */
export const onEmptyCluster = () => labTest({ controller: false, privateCluster: { crds: async () => [] } });

export const inFlux = { namespace: FLUX_NAMESPACE };
export const root = kustomization('flux-system', { path: 'cluster' }, inFlux);

export function documentedCommands(heading: string): string {
  const page = readFileSync(join(projectRoot, 'docs', 'migrating.md'), 'utf8');
  const section = page.split(/^#+ /m).find((text) => text.startsWith(`${heading}\n`));
  const commands = section?.match(/(?<=^ *)kubectl .*/gm);
  if (!commands) throw new Error(`docs/migrating.md has no kubectl command under "${heading}"`);
  return commands.join('\n');
}

export function shell({ kubeconfig }: Cluster, folder: string, script: string): Promise<string> {
  return runCommand('sh', ['-ec', script], {
    env: { KUBECONFIG: kubeconfig, HOME: folder, PATH: process.env.PATH ?? '' },
  });
}

/** Flux's controllers and `more` run whenever their Deployments want a replica. */
export async function runPods(
  cluster: Cluster,
  controllers: readonly FluxController[],
  more: [string, Daemon][] = [],
) {
  const flux = await startFlux({
    kubeconfig: cluster.kubeconfig,
    controllers,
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
  return { flux, running: () => [...daemons].flatMap(([name, { pid }]) => (pid ? name : [])) };
}

/** Scales Flux down and installs Fairlead. Returns what `install` printed, and the running controller. */
export async function migrate({
  cluster,
  folder,
  startController,
}: Pick<Fixtures, 'cluster' | 'folder' | 'startController'>) {
  await shell(cluster, folder, documentedCommands('Migrating from Flux, and back'));
  const deployments = await cluster.names('Deployment', FLUX_NAMESPACE);
  for (const name of deployments.filter((one) => one !== 'flux-operator'))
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
export async function survivors(cluster: Cluster): Promise<string[]> {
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
export function untilDone(cluster: Cluster, target: Target) {
  return cluster.until(target, (live) => currentReady(live)?.status === 'True', 'Ready');
}

import { type ClusterAddress, startCluster } from '../../../lab/cluster.ts';
import { fairleadCrds, installCrds, startController } from '../../../lab/controller.ts';
import type { Daemon } from '../../../lab/daemon.ts';
import { eraseFromEtcd } from '../../../lab/etcd.ts';
import type { GiteaAddress } from '../../../lab/gitea.ts';
import { KubeClient } from '../../../lab/kube-client.ts';
import { startFlux } from '../../../lab/peers/flux.ts';
import type { FluxController } from '../../../lab/peers/programs.ts';
import { gateRows } from '../../../src/api/flux-flags/gates.ts';
import { labPart } from '../../support/lab-directory.ts';
import { ClusterMirror } from './mirror.ts';
import type { Scenario } from './scenario.ts';
import { WebhookSink } from './webhook-sink.ts';

/** A cluster with one controller or the other, on which many scenarios run at once. */
export interface Stage {
  cluster: ClusterAddress;
  kube: KubeClient;
  gitea: GiteaAddress;
  mirror: ClusterMirror;
  sink: WebhookSink;
  receiverUrl: string;
  daemons: readonly Daemon[];
  stop(): Promise<void>;
}

/** Which of Flux's controllers take each flag that a scenario may set. */
const controllersWith: Record<string, readonly FluxController[]> = {
  '--no-cross-namespace-refs': [
    'kustomize-controller',
    'helm-controller',
    'notification-controller',
    'image-reflector-controller',
    'image-automation-controller',
    'source-watcher',
  ],
  '--default-service-account': ['kustomize-controller', 'helm-controller'],
  '--override-manager': ['kustomize-controller', 'helm-controller'],
  ...Object.fromEntries(Object.entries(gateRows).map(([name, { on }]) => [`--feature-gates=${name}`, on])),
  '--feature-gates=AdoptLegacyReleases': ['helm-controller'],
  '--feature-gates=CorrectDrift': ['helm-controller'],
  '--feature-gates=DetectDrift': ['helm-controller'],
  '--no-remote-bases': ['kustomize-controller'],
  '--custom-apply-stage-kinds': ['kustomize-controller'],
};

/** Flux can't be limited to some namespaces, so it gets a cluster of its own. */
export async function fluxStage(flags: readonly string[]): Promise<Stage> {
  const args: Partial<Record<FluxController, string[]>> = {};
  for (const flag of flags) {
    const controllers = controllersWith[flag.replace(/=[^=]*$/, '')];
    if (!controllers) throw new Error(`it is not known which of Flux's controllers take ${flag}`);
    for (const controller of controllers) args[controller] = [...(args[controller] ?? []), flag];
  }
  const cluster = await startCluster();
  await installCrds(cluster.kube, await fairleadCrds());
  const flux = await startFlux({ kubeconfig: cluster.address.kubeconfig, args });
  return stageOn(cluster.address, flux.urls.receiver, [...flux.daemons.values()], async () => {
    await flux.stop();
    await cluster.stop();
  });
}

/** `FAIRLEAD_BIN` names the `main.js` of another build. */
export async function fairleadStage(
  flags: readonly string[],
  scenarios: readonly Scenario[],
): Promise<Stage> {
  const cluster = await labPart('cluster');
  // What an interrupted run left in a lab that is kept between runs.
  if (process.env.FAIRLEAD_LAB)
    await eraseFromEtcd(cluster.etcd, `(?:${scenarios.map((one) => one.namespace).join('|')})`);
  const controller = await startController({
    kubeconfig: cluster.kubeconfig,
    bin: process.env.FAIRLEAD_BIN,
    args: [
      `--watch-namespaces=${scenarios.map(({ namespace }) => `${namespace}*`).join(',')}`,
      '--storage-open',
      '--concurrent=32',
      ...flags,
    ],
  });
  return stageOn(cluster, controller.urls.receiver, [controller.daemon], controller.stop);
}

async function stageOn(
  cluster: ClusterAddress,
  receiverUrl: string,
  daemons: readonly Daemon[],
  stopControllers: () => Promise<void>,
): Promise<Stage> {
  const kube = new KubeClient(cluster);
  const [gitea, mirror, sink] = await Promise.all([
    labPart('gitea'),
    ClusterMirror.start(kube),
    WebhookSink.start(),
  ]);
  const stop = async () => {
    mirror.stop();
    sink.stop();
    await stopControllers();
    kube.close();
  };
  return { cluster, kube, gitea, mirror, sink, receiverUrl, daemons, stop };
}

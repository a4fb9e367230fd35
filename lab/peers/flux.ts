import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Daemon, freePort, respondsOk, temporaryFolder } from '../daemon.ts';
import {
  AS_POD,
  type FluxController,
  fluxControllers,
  LOOPBACK_ONLY,
  peerPath,
  requirePeers,
} from './programs.ts';

export interface FluxOptions {
  /** The path of a kubeconfig. */
  kubeconfig: string;
  /** Default: all. */
  controllers?: readonly FluxController[];
  /** More flags, by controller. */
  args?: Partial<Record<FluxController, readonly string[]>>;
  /** More variables, for all controllers. */
  env?: Readonly<Record<string, string>>;
  /** As Flux is installed: each controller holds a Lease in flux-system, which must exist. */
  leaderElection?: boolean;
  /** 0 starts nothing yet. */
  replicas?: 0 | 1;
}

export interface RunningFlux {
  /** A restart keeps the flags, addresses and storage. */
  daemons: ReadonlyMap<FluxController, Daemon>;
  urls: { receiver: string; events: string; metrics: ReadonlyMap<FluxController, string> };
  /** Starts the controllers, or ends them as a kubelet does, so that they release their Leases. */
  scale(replicas: 0 | 1): Promise<void>;
  /** Ends the processes and removes their files. */
  stop(): Promise<void>;
}

const freeAddress = async () => `127.0.0.1:${await freePort()}`;

/** Starts the real Flux controllers, with every listener on loopback, and waits until they are ready. */
export async function startFlux(options: FluxOptions): Promise<RunningFlux> {
  const { kubeconfig, controllers = fluxControllers, args = {}, leaderElection } = options;
  requirePeers(controllers);
  const folder = temporaryFolder('flux');
  const [receiver, events] = [await freeAddress(), await freeAddress()];
  const daemons = new Map<FluxController, Daemon>();
  const metrics = new Map<FluxController, string>();
  for (const controller of controllers) {
    const home = join(folder.path, controller);
    await mkdir(join(home, 'storage'), { recursive: true });
    const [health, metricsAddress] = [await freeAddress(), await freeAddress()];
    const postsEvents =
      controller !== 'notification-controller' && controllers.includes('notification-controller');
    metrics.set(controller, `http://${metricsAddress}`);
    const [program = '', ...wrapped] = [...(leaderElection ? AS_POD : []), peerPath(controller)];
    const daemon = new Daemon({
      program,
      args: [
        ...wrapped,
        `--enable-leader-election=${leaderElection ?? false}`,
        `--health-addr=${health}`,
        `--metrics-addr=${metricsAddress}`,
        '--concurrent=32',
        ...(postsEvents ? [`--events-addr=http://${events}/`] : []),
        ...ownFlags({ storage: await freeAddress(), home, receiver, events })[controller],
        ...(args[controller] ?? []),
      ],
      cwd: home,
      env: {
        ...LOOPBACK_ONLY,
        ...options.env,
        KUBECONFIG: kubeconfig,
        RUNTIME_NAMESPACE: 'flux-system',
        HOME: home,
        TMPDIR: home,
      },
      logFile: join(folder.path, `${controller}.log`),
      isReady: () => respondsOk(`http://${health}/readyz`),
    });
    daemons.set(controller, daemon);
  }
  const stop = async () => {
    await Promise.all([...daemons.values()].map((daemon) => daemon.stop()));
    await folder.remove();
  };
  const scale = async (replicas: 0 | 1) => {
    await Promise.all(
      [...daemons.values()].map((daemon) => (replicas ? daemon.start() : daemon.stop('SIGTERM'))),
    );
  };
  try {
    await scale(options.replicas ?? 1);
    return {
      daemons,
      urls: { receiver: `http://${receiver}`, events: `http://${events}`, metrics },
      scale,
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

function ownFlags({
  storage,
  home,
  receiver,
  events,
}: Record<'storage' | 'home' | 'receiver' | 'events', string>): Record<FluxController, string[]> {
  const storagePath = `--storage-path=${join(home, 'storage')}`;
  const serves = [storagePath, `--storage-addr=${storage}`, `--storage-adv-addr=${storage}`];
  // Flux polls what it waits for, by default every 30 s.
  const polls = '--requeue-dependency=1s';
  const external = '--feature-gates=ExternalArtifact=true';
  return {
    'source-controller': [...serves, polls],
    'source-watcher': [...serves, polls],
    'kustomize-controller': [polls, external],
    'helm-controller': [polls, external],
    'notification-controller': [`--events-addr=${events}`, `--receiverAddr=${receiver}`],
    'image-reflector-controller': [storagePath, polls],
    'image-automation-controller': [],
  };
}

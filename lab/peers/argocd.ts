import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { delimiter, dirname, join } from 'node:path';
import { pipeline } from 'node:stream';
import type { KubeObject } from '../../src/base/objects.ts';
import { applicationSetCrd, argoCrds } from '../argocd.ts';
import type { ClusterAddress } from '../cluster.ts';
import { installCrds } from '../controller.ts';
import { Daemon, temporaryFolder } from '../daemon.ts';
import { randomName } from '../keys.ts';
import { KubeClient, kubeconfigOf } from '../kube-client.ts';
import { projectRoot } from '../tools.ts';
import { argoPrograms, peerPath, requirePeers } from './programs.ts';

export const ARGO_NAMESPACE = 'argocd';

/** The name of a config management plugin, which runs the source's `generate.sh`. */
export const PLUGIN = 'script';

/** The programs that run only on request, and the line that each logs when it is ready. */
const optionalParts = {
  applicationSets: {
    command: `ARGOCD_BINARY_NAME=argocd-applicationset-controller argocd --argocd-repo-server=127.0.0.1:8081 \
      --metrics-addr=127.0.0.1:8090 --probe-addr=127.0.0.1:8091 --webhook-addr=127.0.0.1:8092 \
      --applicationset-namespaces='*' --enable-scm-providers=false`,
    ready: /Starting workers/,
  },
  // It has a socket at a fixed path, so only one can run on a machine.
  hydrator: {
    command: 'ARGOCD_BINARY_NAME=argocd-commit-server argocd --address=127.0.0.1 --metrics-address=127.0.0.1',
    ready: /Commit Server is starting/,
  },
  plugin: {
    command: 'ARGOCD_BINARY_NAME=argocd-cmp-server argocd --config-dir-path="$HOME"',
    ready: /argocd-cmp-server \S+ serving/,
  },
};
export type ArgoPart = keyof typeof optionalParts;

/** `$1` is Node, `$2` the relay and `$3` its arguments. The rest are flags of the application controller. */
const scriptFor = (parts: readonly ArgoPart[]) => `
ip link set lo up
"$1" "$2" "$HOME" $3 &
shift 3
redis-server --bind 127.0.0.1 --port 6379 --save '' --loglevel warning &
ARGOCD_ASK_PASS_SOCK="$HOME/ask" ARGOCD_BINARY_NAME=argocd-repo-server argocd --redis=127.0.0.1:6379 --port=8081 &
${parts.map((part) => `${optionalParts[part].command} &`).join('\n')}
export ARGOCD_BINARY_NAME=argocd-application-controller
exec argocd --redis=127.0.0.1:6379 --repo-server=127.0.0.1:8081 --commit-server=127.0.0.1:8086 "$@"
`;

export interface ArgoOptions {
  cluster: ClusterAddress;
  /** The URLs of the loopback servers that it may reach besides the API server, such as Gitea's. */
  reaches: readonly string[];
  /** More flags of the application controller, such as `--application-namespaces`. */
  args?: readonly string[];
  parts?: readonly ArgoPart[];
}

export interface RunningArgo {
  /** The application controller, with the repo server and Redis. They share its log, and end with it. */
  daemon: Daemon;
  /** Ends the processes and removes their files. */
  stop(): Promise<void>;
}

/**
 * Installs and starts the real Argo CD, without its API server. Its metrics listen on every interface, so it
 * runs in a network namespace that has only loopback. Unix sockets carry its connections to the lab.
 */
export async function startArgoCd(options: ArgoOptions): Promise<RunningArgo> {
  const { cluster, reaches, args = [], parts = [] } = options;
  requirePeers(argoPrograms);
  await install(cluster);
  const folder = temporaryFolder('argocd');
  const kubeconfig = join(folder.path, 'kubeconfig');
  await writeFile(kubeconfig, kubeconfigOf(cluster, { namespace: ARGO_NAMESPACE }), { mode: 0o600 });
  const plugin = {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'ConfigManagementPlugin',
    metadata: { name: PLUGIN },
    spec: { generate: { command: ['sh', 'generate.sh'] } },
  };
  await writeFile(join(folder.path, 'plugin.yaml'), JSON.stringify(plugin));
  await mkdir(join(folder.path, 'plugins'));
  const ports = [...new Set([cluster.server, ...reaches].map((url) => new URL(url).port))];
  const sockets = ports.map((port) =>
    createServer((client) => pipeline(client, connect(Number(port), '127.0.0.1'), client, () => {})).listen(
      join(folder.path, port),
    ),
  );
  await Promise.all(sockets.map((socket) => once(socket, 'listening')));

  const relay = [process.execPath, join(projectRoot, 'lab', 'peers', 'relay.mjs'), ports.join(' ')];
  const daemon: Daemon = new Daemon({
    program: 'unshare',
    args: ['--map-root-user', '--net', 'sh', '-ec', scriptFor(parts), 'sh', ...relay, ...args],
    cwd: folder.path,
    env: {
      PATH: [dirname(peerPath('argocd')), process.env.PATH, '/usr/sbin', '/sbin'].join(delimiter),
      HOME: folder.path,
      TMPDIR: folder.path,
      KUBECONFIG: kubeconfig,
      ARGOCD_FAKE_IN_CLUSTER: 'true',
      ARGOCD_GPG_ENABLED: 'false',
      ARGOCD_HYDRATOR_ENABLED: String(parts.includes('hydrator')),
      ARGOCD_PLUGINSOCKFILEPATH: join(folder.path, 'plugins'),
    },
    logFile: join(folder.path, 'argocd.log'),
    isReady: async () =>
      [
        /argocd-repo-server is listening/,
        /argocd-cm.*synced|secret informer synced/,
        ...parts.map((part) => optionalParts[part].ready),
      ].every((line) => line.test(daemon.log())),
  });
  const stop = async () => {
    await daemon.stop();
    for (const socket of sockets) socket.close();
    await folder.remove();
  };
  try {
    await daemon.start();
    return { daemon, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** The CRDs, the settings, and a project `default` that allows everything. */
async function install(cluster: ClusterAddress): Promise<void> {
  const labels = { 'app.kubernetes.io/part-of': 'argocd' };
  const named = (name: string) => ({ name, namespace: ARGO_NAMESPACE, labels });
  const project = {
    sourceRepos: ['*'],
    sourceNamespaces: ['*'],
    destinations: [{ server: '*', namespace: '*' }],
  };
  const objects: KubeObject[] = [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: ARGO_NAMESPACE } },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: named('argocd-cm') },
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: named('argocd-secret'),
      stringData: { 'server.secretkey': randomName(16) },
    },
    { apiVersion: 'argoproj.io/v1alpha1', kind: 'AppProject', metadata: named('default'), spec: project },
  ];
  const kube = new KubeClient(cluster);
  try {
    await installCrds(kube, [...argoCrds, applicationSetCrd]);
    for (const object of objects) await kube.apply(object);
  } finally {
    kube.close();
  }
}

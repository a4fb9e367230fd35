import { cp, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Daemon, freePort, temporaryFolder } from './daemon.ts';
import { compactEtcd, startEtcd } from './etcd.ts';
import { type Certificate, createAuthority, issueCertificate, randomName } from './keys.ts';
import { type KubeAccess, KubeClient, kubeconfigOf } from './kube-client.ts';
import { simulatePods } from './pods.ts';

/** All that another process needs to use the cluster. */
export interface ClusterAddress extends KubeAccess {
  /** The path of an administrator's kubeconfig. */
  kubeconfig: string;
  /** Signs the server's certificate, and client certificates that the server accepts. */
  authority: Certificate;
  etcd: string;
}

export interface RunningCluster {
  address: ClusterAddress;
  kube: KubeClient;
  apiServer: Daemon;
  /** etcd, the API server and any controller manager. */
  daemons: readonly Daemon[];
  compact(): Promise<void>;
  /** Copies etcd's data. The returned function stops the cluster and restarts it from that copy. */
  snapshot(): Promise<() => Promise<void>>;
  stop(): Promise<void>;
}

export interface ClusterOptions {
  /** Without it the cluster is cheaper, but has no Pods, garbage collection or namespace deletion. */
  controllerManager?: boolean;
  /** Further controllers of the controller manager, which most tests can do without. */
  extraControllers?: readonly string[];
  apiServerArgs?: readonly string[];
}

const controllers = [
  'clusterrole-aggregation',
  'daemonset',
  'deployment',
  'garbagecollector',
  'job',
  'namespace',
  'pvc-protection',
  'replicaset',
  'root-ca-cert-publisher',
  'serviceaccount',
  'serviceaccount-token',
  'statefulset',
];

/** Trades memory for processor time. */
const goEnvironment = { GOGC: '300' };

export async function startCluster(options: ClusterOptions = {}): Promise<RunningCluster> {
  const folder = temporaryFolder('cluster');
  const daemons: Daemon[] = [];
  const stopping = new AbortController();
  const stop = async () => {
    stopping.abort();
    await Promise.all(daemons.map((daemon) => daemon.stop()));
    await folder.remove();
  };
  try {
    const etcd = await startEtcd(folder.path);
    daemons.push(etcd.daemon);
    const address = await writeCredentials(folder.path, etcd.url);
    const kube = new KubeClient(address);
    const apiServer = apiServerDaemon(folder.path, address, kube, options.apiServerArgs);
    daemons.push(apiServer);
    await apiServer.start();
    if (options.controllerManager ?? true) {
      const manager = controllerManagerDaemon(folder.path, kube, options.extraControllers);
      daemons.push(manager);
      await manager.start();
      simulatePods(kube, stopping.signal).catch((error) =>
        console.error('The Pod simulator stopped:', error),
      );
    }
    const snapshot = () => takeSnapshot(join(folder.path, 'etcd'), etcd.daemon, apiServer);
    return { address, kube, apiServer, daemons, compact: () => compactEtcd(etcd.url), snapshot, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function takeSnapshot(data: string, etcd: Daemon, apiServer: Daemon): Promise<() => Promise<void>> {
  const copy = `${data}-${randomName()}`;
  await etcd.stop();
  await cp(data, copy, { recursive: true });
  await etcd.start();
  return async () => {
    await Promise.all([apiServer.stop(), etcd.stop()]);
    await rm(data, { recursive: true });
    await rename(copy, data);
    await etcd.start();
    await apiServer.start();
  };
}

async function writeCredentials(folder: string, etcd: string): Promise<ClusterAddress> {
  const authority = await createAuthority();
  const serving = await issueCertificate(authority);
  const access = {
    server: `https://127.0.0.1:${await freePort()}`,
    ca: authority.cert,
    token: randomName(16),
  };
  const files = {
    'ca.crt': authority.cert,
    'server.crt': serving.cert,
    'server.key': serving.key,
    'tokens.csv': `${access.token},admin,admin,system:masters\n`,
    kubeconfig: kubeconfigOf(access),
  };
  for (const [name, content] of Object.entries(files))
    await writeFile(join(folder, name), content, { mode: 0o600 });
  return { ...access, kubeconfig: join(folder, 'kubeconfig'), authority, etcd };
}

function apiServerDaemon(
  cwd: string,
  address: ClusterAddress,
  kube: KubeClient,
  extra: readonly string[] = [],
) {
  return new Daemon({
    program: 'kube-apiserver',
    args: [
      `--etcd-servers=${address.etcd}`,
      `--secure-port=${new URL(address.server).port}`,
      '--bind-address=127.0.0.1',
      '--advertise-address=127.0.0.1',
      '--endpoint-reconciler-type=none',
      '--service-cluster-ip-range=127.1.0.0/16',
      '--authorization-mode=RBAC',
      '--token-auth-file=tokens.csv',
      '--client-ca-file=ca.crt',
      '--tls-cert-file=server.crt',
      '--tls-private-key-file=server.key',
      `--service-account-issuer=${address.server}`,
      '--service-account-key-file=server.crt',
      '--service-account-signing-key-file=server.key',
      '--profiling=false',
      ...extra,
    ],
    cwd,
    env: goEnvironment,
    logFile: join(cwd, 'kube-apiserver.log'),
    isReady: async () => (await kube.request<string>('GET', '/readyz')) === 'ok',
  });
}

function controllerManagerDaemon(cwd: string, kube: KubeClient, extra: readonly string[] = []): Daemon {
  const defaultServiceAccount = {
    kind: 'ServiceAccount',
    metadata: { namespace: 'default', name: 'default' },
  };
  return new Daemon({
    program: 'kube-controller-manager',
    args: [
      '--kubeconfig=kubeconfig',
      `--controllers=${[...controllers, ...extra].join(',')}`,
      '--service-account-private-key-file=server.key',
      '--root-ca-file=ca.crt',
      '--leader-elect=false',
      '--secure-port=0',
      '--kube-api-qps=1000',
      '--kube-api-burst=2000',
    ],
    cwd,
    env: goEnvironment,
    logFile: join(cwd, 'kube-controller-manager.log'),
    isReady: async () => Boolean(await kube.find(defaultServiceAccount)),
  });
}

// biome-ignore-all lint/correctness/noEmptyPattern: Vitest reads what a fixture needs from this pattern.
import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { test as base } from 'vitest';
import {
  type ClusterAddress,
  type ClusterOptions,
  type RunningCluster,
  startCluster,
} from '../../lab/cluster.ts';
import {
  type Controller,
  type ControllerOptions,
  fairleadCrds,
  installCrds,
  startController,
} from '../../lab/controller.ts';
import { temporaryFolder } from '../../lab/daemon.ts';
import { eraseFromEtcd } from '../../lab/etcd.ts';
import { FaultProxy, type ProxyOptions } from '../../lab/fault-proxy.ts';
import type { GiteaAddress } from '../../lab/gitea.ts';
import { randomName } from '../../lab/keys.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import { namespace as namespaceManifest } from './builders.ts';
import { Cluster } from './cluster.ts';
import { labPart } from './lab-directory.ts';
import { Git, type Remote, TestRegistry } from './remotes.ts';

type Flags = readonly string[];

export interface LabOptions {
  /** More flags for the file's controller. `prefix` starts every namespace of the file. */
  args?: Flags | ((lab: { prefix: string; gitea: GiteaAddress }) => Flags | Promise<Flags>);
  env?: ControllerOptions['env'];
  /** False gives the file no controller. A test may still call `startController`. */
  controller?: boolean;
  /** A cluster for this file alone, whose controller watches every namespace. `crds` replaces Fairlead's. */
  privateCluster?: ClusterOptions & { crds?: () => Promise<KubeObject[]> };
}

interface FileLab {
  prefix: string;
  address: ClusterAddress;
  running?: RunningCluster;
  controller?: Controller;
}

export interface Fixtures {
  /** The test's namespace, which `cluster` creates. */
  namespace: string;
  cluster: Cluster;
  git: Git;
  registry: TestRegistry;
  gitea: GiteaAddress;
  /** The file's controller. */
  controller: Controller;
  /** Starts a controller that ends with the test. In the shared cluster it watches the test's namespaces. */
  startController(options?: Partial<ControllerOptions>): Promise<Controller>;
  /** As `startController`, but the controller reaches the API server through the fault proxy `api`. */
  startProxiedController(
    options?: Partial<ControllerOptions>,
  ): Promise<{ api: FaultProxy; controller: Controller }>;
  /** The file's own cluster, to restart or compact. Needs the option `privateCluster`. */
  privateCluster: RunningCluster;
  /** Puts a fault proxy in front of a server, given any URL of it. */
  proxy(target: string, options?: ProxyOptions): Promise<FaultProxy>;
  /** An empty folder. */
  folder: string;
}

interface Plumbing {
  prefix: string;
  fileFolder: string;
  fileLab: FileLab;
  /** What the fixtures of one test know of each other, without causing each other to start. */
  peers: { cluster?: Cluster; controllers: Controller[] };
  remote: Remote;
}

/** A `test` with the lab's fixtures. Only those that a test names are started. */
export function labTest(options: LabOptions = {}) {
  let tests = 0;
  return base.extend<Fixtures & Plumbing>({
    prefix: [({}, use) => use(`t${randomName(3)}`), { scope: 'file' }],
    fileFolder: [
      async ({}, use) => {
        const folder = temporaryFolder('test');
        await use(folder.path);
        await folder.remove();
      },
      { scope: 'file' },
    ],
    fileLab: [({ prefix }, use) => withFileLab(prefix, options, use), { scope: 'file' }],

    namespace: ({ prefix }, use) => use(`${prefix}-${++tests}`),
    folder: async ({ fileFolder }, use) => use(await mkdtemp(join(fileFolder, 'test-'))),
    peers: ({}, use) => use({ controllers: [] }),
    gitea: async ({}, use) => use(await labPart('gitea')),
    controller: ({ fileLab }, use) => use(required(fileLab.controller, 'controller')),
    privateCluster: ({ fileLab }, use) => use(required(fileLab.running, 'privateCluster')),

    cluster: async ({ fileLab: { address, controller }, namespace, fileFolder, peers }, use) => {
      const logTail = () =>
        [controller, ...peers.controllers].map((one) => one?.daemon.logTail() ?? '').join('\n');
      const cluster = new Cluster({ address, namespace, folder: fileFolder, logTail });
      await controller?.daemon.start();
      await cluster.apply(namespaceManifest(namespace));
      peers.cluster = cluster;
      await use(cluster);
      await eraseFromEtcd(address.etcd, namespace);
      cluster.kube.close();
    },

    startController: async ({ cluster: { kubeconfig, namespace }, peers }, use) => {
      await use(async ({ args = [], ...rest } = {}) => {
        const controller = await startController({
          kubeconfig,
          ...rest,
          args: options.privateCluster ? args : watching(`${namespace},${namespace}-*`, args),
        });
        peers.controllers.push(controller);
        return controller;
      });
      await Promise.all(peers.controllers.map((controller) => controller.stop()));
    },

    startProxiedController: ({ cluster, proxy, startController }, use) =>
      use(async (controllerOptions) => {
        const api = await proxy(cluster.address.server, { ca: cluster.address.ca });
        const kubeconfig = await cluster.kubeconfigThrough(api);
        return { api, controller: await startController({ ...controllerOptions, kubeconfig }) };
      }),

    remote: ({ gitea, namespace, peers }, use) =>
      use({
        gitea,
        namespace,
        notify: async (kinds, path) => peers.cluster && notify(peers.cluster, kinds, path),
      }),
    registry: ({ remote }, use) => use(new TestRegistry(remote)),
    git: async ({ remote }, use) => {
      const git = await new Git(remote, remote.namespace).create();
      await use(git);
      // A lab of our own is about to be thrown away whole.
      if (process.env.FAIRLEAD_LAB) await Promise.all(git.family.map((one) => one.api('DELETE', '')));
    },

    proxy: async ({}, use) => {
      const proxies: FaultProxy[] = [];
      await use(async (target, proxyOptions) => {
        const proxy = await FaultProxy.start(target, proxyOptions);
        proxies.push(proxy);
        return proxy;
      });
      await Promise.all(proxies.map((proxy) => proxy.stop()));
    },
  });
}

async function withFileLab(
  prefix: string,
  options: LabOptions,
  use: (lab: FileLab) => Promise<void>,
): Promise<void> {
  const running = options.privateCluster && (await startCluster(options.privateCluster));
  let controller: Controller | undefined;
  try {
    if (running) await installCrds(running.kube, await (options.privateCluster?.crds ?? fairleadCrds)());
    const address = running?.address ?? (await labPart('cluster'));
    if (options.controller ?? true) {
      const { args = [], env } = options;
      const flags = typeof args === 'function' ? await args({ prefix, gitea: await labPart('gitea') }) : args;
      controller = await startController({
        kubeconfig: address.kubeconfig,
        env,
        args: running ? flags : watching(`${prefix}-*`, flags),
      });
    }
    await use({ prefix, address, running, controller });
    // Stopped first, or it could put back what is erased.
    await controller?.daemon.stop();
    if (!running) await eraseFromEtcd(address.etcd, prefix);
  } finally {
    await controller?.stop();
    await running?.stop();
  }
}

function watching(namespaces: string, args: Flags): Flags {
  return args.some((arg) => arg.startsWith('--watch-namespaces'))
    ? args
    : ['--watch-namespaces', namespaces, ...args];
}

async function notify(cluster: Cluster, kinds: readonly string[], path: string): Promise<void> {
  for (const kind of kinds) {
    if (!(await cluster.kube.serves({ kind }))) continue;
    for (const object of await cluster.kube.list({ kind })) {
      const address = String(object.spec?.url ?? object.spec?.image);
      if (address.endsWith(path)) await cluster.requestReconcile(object);
    }
  }
}

function required<T>(value: T | undefined, option: keyof LabOptions): T {
  if (value === undefined) throw new Error(`this fixture needs labTest's option ${option}`);
  return value;
}

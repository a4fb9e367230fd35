import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { fingerprint } from '../src/base/digest.ts';
import type { KubeObject } from '../src/base/objects.ts';
import { runCommand } from './command.ts';
import { Daemon, freePort, respondsOk, temporaryFolder } from './daemon.ts';
import type { KubeClient, LiveObject } from './kube-client.ts';
import { parseManifests } from './manifests.ts';
import { conditionIn } from './objects.ts';
import { projectRoot } from './tools.ts';

/** The built command line, as users run it. */
export const fairleadBin = join(projectRoot, 'dist', 'cli', 'main.js');

const FINGERPRINT = 'lab.test/fingerprint';

export interface ControllerOptions {
  /** The path of a kubeconfig. */
  kubeconfig: string;
  /** More flags of `fairlead run`. */
  args?: readonly string[];
  env?: Readonly<Record<string, string | undefined>>;
  /** Default: the command line built in this checkout. */
  bin?: string;
  /** Flags of Node itself. */
  nodeArgs?: readonly string[];
}

export interface Controller {
  /** Stops, kills or restarts the process. A restart keeps the flags, addresses and storage. */
  daemon: Daemon;
  storagePath: string;
  urls: Record<'health' | 'metrics' | 'storage' | 'receiver' | 'events', string>;
  /** Ends the process and removes its files. */
  stop(): Promise<void>;
}

/** Starts a real `fairlead run`, and waits until it is ready. */
export async function startController({
  kubeconfig,
  args = [],
  env,
  bin = fairleadBin,
  nodeArgs = [],
}: ControllerOptions): Promise<Controller> {
  const folder = temporaryFolder('controller');
  const storagePath = join(folder.path, 'storage');
  const scratch = join(folder.path, 'tmp');
  await mkdir(scratch);
  const freeUrl = async () => `http://127.0.0.1:${await freePort()}`;
  const urls = {
    health: await freeUrl(),
    metrics: await freeUrl(),
    storage: await freeUrl(),
    receiver: await freeUrl(),
    events: await freeUrl(),
  };
  const addresses = Object.entries(urls).flatMap(([name, url]) => [`--${name}-addr`, new URL(url).host]);
  const daemon = new Daemon({
    program: process.execPath,
    args: [
      ...nodeArgs,
      bin,
      'run',
      '--kubeconfig',
      kubeconfig,
      '--storage-path',
      storagePath,
      ...addresses,
      // Every server of the lab is on loopback. A later flag replaces this one.
      ...(args.includes('--multi-tenant') ? ['--tenant-addresses=127.0.0.0/8,::1'] : []),
      ...args,
    ],
    env: { HOME: folder.path, TMPDIR: scratch, ...env },
    logFile: join(folder.path, 'controller.log'),
    isReady: () => respondsOk(`${urls.health}/readyz`),
  });
  const stop = async () => {
    await daemon.stop();
    await folder.remove();
  };
  try {
    await daemon.start();
    return { daemon, storagePath, urls, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** What `fairlead crds` prints. */
export async function fairleadCrds(): Promise<KubeObject[]> {
  return parseManifests(await runCommand(process.execPath, [fairleadBin, 'crds']));
}

/** Applies the CRDs that the cluster doesn't already have in this form, and waits until they are served. */
export async function installCrds(kube: KubeClient, crds: readonly KubeObject[]): Promise<void> {
  const selection = { kind: 'CustomResourceDefinition' };
  const installed = new Set(
    (await kube.list(selection)).map(({ metadata }) => metadata.annotations?.[FINGERPRINT]),
  );
  const missing = crds.filter((crd) => !installed.has(fingerprint(crd)));
  if (missing.length === 0) return;
  for (const crd of missing) {
    const annotations = { ...crd.metadata.annotations, [FINGERPRINT]: fingerprint(crd) };
    await kube.apply({ ...crd, metadata: { ...crd.metadata, annotations } });
  }
  const names = missing.map((crd) => crd.metadata.name);
  const isWaiting = (crd: LiveObject) =>
    names.includes(crd.metadata.name) && conditionIn(crd, 'Established')?.status !== 'True';
  const served = await kube.waitFor(selection, (all) => !all.some(isWaiting) || undefined);
  if (!served) throw new Error(`the API server did not establish all of ${names.join(', ')}`);
}

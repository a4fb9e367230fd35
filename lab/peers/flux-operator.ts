import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { KubeObject } from '../../src/base/objects.ts';
import { Daemon, freePort, respondsOk, temporaryFolder } from '../daemon.ts';
import { schemalessCrd, toYaml } from '../manifests.ts';
import { FLUX_NAMESPACE, fluxManifests } from './flux-installation.ts';
import { AS_POD, type FluxController, LOOPBACK_ONLY, peerPath } from './programs.ts';

const GROUP = 'fluxcd.controlplane.io';
const DISTRIBUTION = '2.9.0';

export const operatorCrds = ['FluxInstance', 'FluxReport', 'ResourceSet', 'ResourceSetInputProvider'].map(
  (kind) => schemalessCrd(GROUP, 'v1', kind, { status: {} }),
);

/** It names no artifact, so the operator builds it from the manifests on its disk. */
export function fluxInstance(components: readonly FluxController[], spec: object = {}): KubeObject {
  return {
    apiVersion: `${GROUP}/v1`,
    kind: 'FluxInstance',
    metadata: { name: 'flux', namespace: FLUX_NAMESPACE },
    spec: { distribution: { version: DISTRIBUTION, registry: '127.0.0.1:1/fluxcd' }, components, ...spec },
  };
}

export interface FluxOperator {
  /** Not yet started. It needs `operatorCrds` and the namespace flux-system. */
  daemon: Daemon;
  /** Ends the process and removes its files. */
  stop(): Promise<void>;
}

/**
 * The real Flux Operator, with a distribution of Flux that has `fluxManifests` for these controllers.
 * It posts events only with `serviceProxy`, the URL of a loopback proxy that stands in for Services' names.
 */
export async function prepareFluxOperator(
  kubeconfig: string,
  controllers: readonly FluxController[],
  serviceProxy?: string,
): Promise<FluxOperator> {
  const folder = temporaryFolder('flux-operator');
  const distribution = join(folder.path, 'flux', `v${DISTRIBUTION}`);
  await mkdir(distribution, { recursive: true });
  for (const [name, objects] of Object.entries(await fluxManifests(controllers)))
    await writeFile(join(distribution, `${name}.yaml`), toYaml(...objects));

  const health = `127.0.0.1:${await freePort()}`;
  const [program = '', ...wrapped] = [...AS_POD, peerPath('flux-operator')];
  const daemon = new Daemon({
    program,
    args: [
      ...wrapped,
      `--health-addr=${health}`,
      '--metrics-addr=0',
      '--web-server-port=0',
      `--storage-path=${folder.path}`,
    ],
    env: {
      ...LOOPBACK_ONLY,
      KUBECONFIG: kubeconfig,
      RUNTIME_NAMESPACE: FLUX_NAMESPACE,
      HOME: folder.path,
      TMPDIR: folder.path,
      ...(serviceProxy ? { HTTP_PROXY: serviceProxy } : { NOTIFICATIONS_DISABLED: 'true' }),
      // It runs only in FIPS mode, which its released builds have by default.
      GODEBUG: 'fips140=on',
    },
    logFile: join(folder.path, 'flux-operator.log'),
    isReady: () => respondsOk(`http://${health}/readyz`),
  });
  const stop = async () => {
    await daemon.stop();
    await folder.remove();
  };
  return { daemon, stop };
}

import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Failure } from '../../src/base/failure.ts';
import { findTool } from '../../src/clients/exec/tools.ts';

export const fluxControllers = [
  'source-controller',
  'kustomize-controller',
  'helm-controller',
  'notification-controller',
  'image-reflector-controller',
  'image-automation-controller',
  'source-watcher',
] as const;

export type FluxController = (typeof fluxControllers)[number];

/** The script is in the folder `hack` of Argo CD's source. */
export const argoPrograms = ['argocd', 'git-verify-wrapper.sh', 'redis-server'] as const;

export const peerPrograms = [...fluxControllers, 'flux-operator', ...argoPrograms] as const;

export type PeerProgram = (typeof peerPrograms)[number];

/** Go sends loopback requests directly, and all others to a proxy on a closed port. */
export const LOOPBACK_ONLY = {
  HTTP_PROXY: 'http://127.0.0.1:1',
  HTTPS_PROXY: 'http://127.0.0.1:1',
  AWS_EC2_METADATA_DISABLED: 'true',
  GCE_METADATA_HOST: '127.0.0.1:1',
};

const ACCOUNT_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';

/**
 * Put before a command, gives it a Pod's namespace file, in a private mount namespace. A controller has
 * no other way to learn where its Lease belongs.
 */
export const AS_POD = [
  ...['unshare', '--map-root-user', '--mount', 'sh', '-ec'],
  `mount -t tmpfs tmpfs /var/run; mkdir -p ${ACCOUNT_FOLDER}; printf flux-system >${ACCOUNT_FOLDER}/namespace; exec "$@"`,
  'sh',
];

/** Fails with the names of all that are missing from the folder in `FAIRLEAD_PEERS`. */
export function requirePeers(programs: readonly PeerProgram[], folder = process.env.FAIRLEAD_PEERS): void {
  const missing = programs.filter((program) => !folder || !findTool(resolve(folder, program)));
  if (missing.length === 0) return;
  const problem = folder
    ? `${folder} lacks these programs`
    : 'FAIRLEAD_PEERS is not set, and these are needed';
  throw new Failure('MissingTool', `${problem}: ${missing.join(', ')}`, {
    fix: 'Put them in one folder, and name it in FAIRLEAD_PEERS',
  });
}

export function peerPath(program: PeerProgram): string {
  requirePeers([program]);
  return resolve(process.env.FAIRLEAD_PEERS ?? '', program);
}

/** The controllers have no `--version`, but Go lists in each binary the version of its own API module. */
export function fluxVersion(controller: FluxController): string {
  const binary = readFileSync(peerPath(controller));
  const start = binary.indexOf(`dep\tgithub.com/fluxcd/${controller}/api`);
  const version = /^dep\t\S+\tv(\S+)/.exec(binary.toString('latin1', start, start + 200))?.[1];
  if (!version) throw new Error(`${peerPath(controller)} is not Flux's ${controller}`);
  return version;
}

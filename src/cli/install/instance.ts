import { usageError } from '../../base/failure.ts';
import { isDnsLabel, isDnsSubdomain, type KubeObject } from '../../base/objects.ts';
import type { TenancyFlags } from '../../runtime/access/settings.ts';
import { runCommand } from '../commands/run.ts';
import type { ClusterFlags } from '../flags.ts';
import type { RunFlags } from '../run/options.ts';
import { checkLeaseTimes, parseTenancyFlags, runtimeSettings } from '../run/settings.ts';

const DEFAULT_NAMESPACE = 'fairlead-system';
const forwardedFlags = [
  'multiTenant',
  'noCrossNamespaceRefs',
  'noRemoteBases',
  'defaultServiceAccount',
  'adminNamespaces',
  'tenantAddresses',
  'watchNamespaces',
  'ignoreFluxLockdown',
] as const;
/** The manifests' ports, probes and volumes depend on these. */
const fixedFlags = /^--(?:(?:health|metrics|storage|receiver)-addr|storage-path|kubeconfig|context)(?:=|$)/;

export interface InstanceName {
  name: string;
  namespace: string;
}

export interface InstallFlags extends ClusterFlags, TenancyFlags {
  name: string;
  image: string;
  imagePullSecret?: string;
  namespace?: string;
  replicas: number;
  watchNamespaces?: string;
  ignoreFluxLockdown?: boolean;
  url?: string;
  branch?: string;
  path?: string;
  secretRef?: string;
  export?: boolean;
  dryRun?: boolean;
  preview?: boolean;
  json?: boolean;
  force?: boolean;
}

/** One Deployment of Fairlead, as it is to be installed. */
export interface Instance extends InstanceName {
  image: string;
  pullSecrets: readonly string[];
  replicas: number;
  /** The flags of `run` that the user chose. */
  args: readonly string[];
  /** `args`, parsed. */
  flags: RunFlags;
  /** Set if the instance has only Roles, in these namespaces. */
  confinedTo: readonly string[] | undefined;
}

/** Validates the flags of `run` now, since an error in the Pod would show only as a crash loop. */
export function instanceFromFlags(given: InstallFlags, runArgs: readonly string[]): Instance {
  const args = [...forwardedFlags.flatMap((key) => asArgument(key, given[key])), ...runArgs];
  const { operands, unknown } = runCommand.parseOptions(args);
  const [stray] = [...unknown, ...operands, ...runArgs.filter((arg) => fixedFlags.test(arg))];
  if (stray)
    throw usageError(`${stray} can't be passed to an installed "fairlead run"`, 'See docs/operations.md');
  const flags = runCommand.opts<RunFlags>();
  checkLeaseTimes(flags);
  parseTenancyFlags(flags);

  const confinedTo = runtimeSettings(flags, given.namespace ?? DEFAULT_NAMESPACE).namespaces.exactNames;
  if (confinedTo?.length === 0) throw usageError('--watch-namespaces matches nothing', 'Name a namespace');
  const namespace = given.namespace ?? confinedTo?.[0] ?? DEFAULT_NAMESPACE;
  for (const name of [namespace, ...(confinedTo ?? [])]) checkName(name, 63);
  checkName(given.name, 50);
  if (!/^\S+$/.test(given.image)) throw usageError('--image is not an image', 'Write it as host/name:tag');
  const { name, image, replicas } = given;
  const pullSecrets = pullSecretsIn(given.imagePullSecret);
  return { name, namespace, image, pullSecrets, replicas, args, flags, confinedTo };
}

function pullSecretsIn(list: string | undefined): string[] {
  const names = list?.split(',').map((name) => name.trim()) ?? [];
  if (names.every(isDnsSubdomain)) return names;
  throw usageError(
    '--image-pull-secret is not a list of names',
    "Name Secrets in the controller's namespace, with commas between them",
  );
}

function asArgument(key: string, value: string | boolean | undefined): string[] {
  const flag = `--${key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
  if (!value) return [];
  return [value === true ? flag : `${flag}=${value}`];
}

function checkName(name: string, maxLength: number): void {
  if (name.length <= maxLength && isDnsLabel(name)) return;
  throw usageError(
    `${JSON.stringify(name)} is not a valid name`,
    `Use up to ${maxLength} lower-case letters, digits and inner dashes`,
  );
}

/** The labels on every object of an instance. `uninstall` removes the objects that have them. */
export function instanceLabels({ name, namespace }: InstanceName): Record<string, string> {
  return {
    'app.kubernetes.io/name': 'fairlead',
    'app.kubernetes.io/instance': name,
    'fairlead.dev/namespace': namespace,
  };
}

export function withInstanceLabels(instance: InstanceName, object: KubeObject): KubeObject {
  const labels = { ...instanceLabels(instance), ...object.metadata.labels };
  return { ...object, metadata: { ...object.metadata, labels } };
}

import { Failure } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { tenancySettings } from '../../runtime/access/settings.ts';
import { runCommand } from '../commands/run.ts';
import type { RunFlags } from '../run/options.ts';
import { checkLeaseTimes, fromFlag, runtimeSettings } from '../run/settings.ts';
import type { InstallFlags } from './options.ts';

const DEFAULT_NAMESPACE = 'fairlead-system';
const passedOn = [
  'multiTenant',
  'noCrossNamespaceRefs',
  'noRemoteBases',
  'defaultServiceAccount',
  'adminNamespaces',
  'watchNamespaces',
  'ignoreFluxLockdown',
] as const;
/** The manifests' ports, probes and volumes depend on these. */
const fixedFlags = /^--(?:(?:health|metrics|storage|receiver)-addr|storage-path|kubeconfig|context)(?:=|$)/;

export interface InstanceName {
  name: string;
  namespace: string;
}

/** One Deployment of Fairlead, as it is to be installed. */
export interface Instance extends InstanceName {
  image: string;
  pullSecrets: readonly string[];
  replicas: number;
  /** The flags of `run` that the user chose. */
  args: readonly string[];
  /** What `run` makes of them. */
  flags: RunFlags;
  /** Set if it holds Roles in these namespaces and nothing more. */
  confinedTo: readonly string[] | undefined;
}

export function usage(message: string, fix: string): Failure {
  return new Failure('InvalidUsage', message, { fix });
}

/** Refuses now whatever `run` would refuse in a Pod, where it would show only as a crash loop. */
export function instanceOf(given: InstallFlags, runArgs: readonly string[]): Instance {
  const args = [...passedOn.flatMap((key) => asArgument(key, given[key])), ...runArgs];
  const { operands, unknown } = runCommand.parseOptions(args);
  const [stray] = [...unknown, ...operands, ...runArgs.filter((arg) => fixedFlags.test(arg))];
  if (stray) throw usage(`${stray} can't be passed to an installed "fairlead run"`, 'See docs/operations.md');
  const flags = runCommand.opts<RunFlags>();
  checkLeaseTimes(flags);
  fromFlag('--admin-namespaces', () => tenancySettings(flags));

  const confinedTo = runtimeSettings(flags, given.namespace ?? DEFAULT_NAMESPACE).namespaces.exactNames;
  if (confinedTo?.length === 0) throw usage('--watch-namespaces matches nothing', 'Name a namespace');
  const namespace = given.namespace ?? confinedTo?.[0] ?? DEFAULT_NAMESPACE;
  for (const name of [namespace, ...(confinedTo ?? [])]) checkName(name, 63);
  checkName(given.name, 50);
  if (!/^\S+$/.test(given.image)) throw usage('--image is not an image', 'Write it as host/name:tag');
  return {
    name: given.name,
    namespace,
    image: given.image,
    pullSecrets: pullSecretsIn(given.imagePullSecret),
    replicas: given.replicas,
    args,
    flags,
    confinedTo,
  };
}

function pullSecretsIn(list: string | undefined): string[] {
  const names = list?.split(',').map((name) => name.trim()) ?? [];
  if (names.every((name) => /^[a-z\d](?:[a-z\d.-]{0,251}[a-z\d])?$/.test(name))) return names;
  throw usage(
    '--image-pull-secret is not a list of names',
    "Name Secrets in the controller's namespace, with commas between them",
  );
}

function asArgument(key: string, value: string | boolean | undefined): string[] {
  const flag = `--${key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
  if (!value) return [];
  return [value === true ? flag : `${flag}=${value}`];
}

function checkName(name: string, longest: number): void {
  if (name.length <= longest && /^[a-z\d](?:[a-z\d-]*[a-z\d])?$/.test(name)) return;
  throw usage(
    `${JSON.stringify(name)} is not a valid name`,
    `Use up to ${longest} lower-case letters, digits and inner dashes`,
  );
}

/** On all that belongs to one instance, and so on all that `uninstall` removes. */
export function labelsOf({ name, namespace }: InstanceName): Record<string, string> {
  return {
    'app.kubernetes.io/name': 'fairlead',
    'app.kubernetes.io/instance': name,
    'fairlead.dev/namespace': namespace,
  };
}

export function partOf(instance: InstanceName, { metadata, ...object }: KubeObject): KubeObject {
  const { apiVersion, kind, ...fields } = object;
  return {
    apiVersion,
    kind,
    metadata: { ...metadata, labels: { ...labelsOf(instance), ...metadata.labels } },
    ...fields,
  };
}

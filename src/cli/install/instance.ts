import { servesOnlyArgo } from '../../api/argo-kinds.ts';
import { INSTANCE_NAMESPACE } from '../../api/endpoint-slice.ts';
import { usageError } from '../../base/failure.ts';
import { isDnsLabel, isDnsSubdomain, type KubeObject } from '../../base/objects.ts';
import type { Patterns } from '../../dialects/patterns.ts';
import type { TenancySettings } from '../../runtime/access/settings.ts';
import type { RunFlags } from '../run/options.ts';
import { checkLeaseTimes, parseTenancyFlags, runtimeSettings } from '../run/settings.ts';
import { type KeyRef, parseKeyRef } from './file-flags.ts';
import { metricsReaders } from './metrics-access.ts';
import { type MountedFiles, mountedFiles } from './mounted-files.ts';
import { type InstallRequest, parseRunArgs, runArgsOf, type Settings, settingOf } from './settings.ts';

export const DEFAULT_NAME = 'fairlead';
export const DEFAULT_NAMESPACE = 'fairlead-system';

export interface InstanceName {
  name: string;
  namespace: string;
}

/** One Deployment of Fairlead, as it is installed or is to be. */
export interface Instance extends InstanceName {
  /** What the rest is derived from. */
  settings: Settings;
  image: string;
  pullSecrets: readonly string[];
  replicas: number;
  env: Readonly<Record<string, string>>;
  /** The variables that come from a Secret. */
  secretEnv: Readonly<Record<string, KeyRef>>;
  files: MountedFiles;
  accountAnnotations: Readonly<Record<string, string>>;
  /** The flags of `run` that the user chose. */
  args: readonly string[];
  /** `args`, parsed. */
  flags: RunFlags;
  tenancy: TenancySettings;
  watched: Patterns;
  /** Set if the instance has only Roles, in these namespaces. */
  confinedTo: readonly string[] | undefined;
  /** The namespaces that may reach the metrics port. */
  metricsReaders: Patterns;
}

/** Where the given flags alone would put an instance, and what it would watch. */
export function defaultPlacement(request: InstallRequest): InstanceName & { watched: Patterns } {
  const { flags } = parseRunArgs(runArgsOf(request.given));
  const watched = watchedBy(flags, request.namespace ?? DEFAULT_NAMESPACE);
  // In a team's namespace, the team would get the instance's right to read Argo CD's Secrets.
  const withRoles = servesOnlyArgo(flags.controllers) ? flags.argocdNamespace : watched.exactNames?.[0];
  const namespace = request.namespace ?? (watched.exactNames && withRoles) ?? DEFAULT_NAMESPACE;
  const name = request.name ?? DEFAULT_NAME;
  checkName(namespace, 63);
  checkName(name, 50);
  return { name, namespace, watched };
}

/** Validates the flags of `run` now, since an error in the Pod would show only as a crash loop. */
export function instanceFrom({ name, namespace }: InstanceName, settings: Settings): Instance {
  const args = runArgsOf(settings);
  const { flags } = parseRunArgs(args);
  checkLeaseTimes(flags);
  checkName(flags.argocdNamespace, 63);
  const tenancy = parseTenancyFlags(flags);
  const watched = watchedBy(flags, namespace);
  const image = settingOf(settings, 'image');
  if (image === undefined) throw usageError('a new instance needs --image', 'Add --image host/name:tag');
  if (!/^\S+$/.test(image)) throw usageError('--image is not an image', 'Write it as host/name:tag');
  return {
    name,
    namespace,
    settings,
    image,
    pullSecrets: pullSecretsIn(settingOf(settings, 'image-pull-secret')),
    replicas: Number(settingOf(settings, 'replicas') ?? 1),
    ...variablesIn(settings),
    files: mountedFiles(settings),
    accountAnnotations: pairsIn(settings, 'service-account-annotation', /^(?:[a-z\d.-]+\/)?[\w.-]+$/),
    args,
    flags,
    tenancy,
    watched,
    confinedTo: watched.exactNames,
    metricsReaders: metricsReaders(settingOf(settings, 'metrics-namespaces'), tenancy),
  };
}

function watchedBy(flags: RunFlags, ownNamespace: string): Patterns {
  const { namespaces } = runtimeSettings(flags, ownNamespace);
  if (namespaces.exactNames?.length === 0)
    throw usageError('--watch-namespaces matches nothing', 'Name a namespace');
  for (const name of namespaces.exactNames ?? []) checkName(name, 63);
  return namespaces;
}

function pullSecretsIn(list: string | undefined): string[] {
  const names = list?.split(',').map((name) => name.trim()) ?? [];
  if (names.every(isDnsSubdomain)) return names;
  throw usageError(
    '--image-pull-secret is not a list of names',
    "Name Secrets in the controller's namespace, with commas between them",
  );
}

function variablesIn(settings: Settings): Pick<Instance, 'env' | 'secretEnv'> {
  const names = /^(?!POD_IP$)[A-Za-z_]\w*$/;
  const env = pairsIn(settings, 'env', names);
  const fromSecrets = Object.entries(pairsIn(settings, 'env-from-secret', names));
  const [twice] = fromSecrets.find(([name]) => Object.hasOwn(env, name)) ?? [];
  if (twice)
    throw usageError(
      `both --env and --env-from-secret set ${twice}`,
      'Leave one out, or turn it off with --unset',
    );
  const refs = fromSecrets.map(([name, ref]) => [name, parseKeyRef('env-from-secret', ref)]);
  return { env, secretEnv: Object.fromEntries(refs) };
}

/** Sorted by key, as in the chart. */
function pairsIn(settings: Settings, flag: string, keys: RegExp): Record<string, string> {
  const pairs = (settings.get(flag) ?? []).map((pair) => {
    const [, key = '', value = ''] = /^([^=]*)=(.*)$/s.exec(`${pair}`) ?? [];
    if (keys.test(key)) return [key, value] as const;
    throw usageError(`a value of --${flag} has no usable name`, `Write each as --${flag}=NAME=VALUE`);
  });
  return Object.fromEntries(pairs.sort(([a], [b]) => (a < b ? -1 : 1)));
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
    [INSTANCE_NAMESPACE]: namespace,
  };
}

/** The instance whose labels an object has. Anyone can write labels, so they are validated. */
export function instanceNamedBy({ metadata: { labels } }: KubeObject): InstanceName | undefined {
  const [name = '', namespace = ''] = [labels?.['app.kubernetes.io/instance'], labels?.[INSTANCE_NAMESPACE]];
  return isDnsLabel(name) && isDnsLabel(namespace) ? { name, namespace } : undefined;
}

export function withInstanceLabels(instance: InstanceName, object: KubeObject): KubeObject {
  const labels = { ...instanceLabels(instance), ...object.metadata.labels };
  return { ...object, metadata: { ...object.metadata, labels } };
}

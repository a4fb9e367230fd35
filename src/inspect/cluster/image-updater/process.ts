/** Reads what a Deployment of Argo CD Image Updater is set to do, as Kubernetes and then that program would. */
import { controllerContainer, givenFlags, hasUnknownVariable } from '../../../api/flux-flags/process.ts';
import { updaterBooleans, updaterVariables } from '../../../api/image-updater-flags.ts';
import { getOrInsert } from '../../../base/collections.ts';
import { listAt, textAt, valueAt } from '../../../base/json.ts';
import { isDnsSubdomain, type KubeObject } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import { containersOf } from '../../../engine/apply/flux-installation.ts';
import { dataOf } from '../../../runtime/core-kinds.ts';

export const UPDATER_PROGRAM = 'argocd-image-updater';
/** A tenant's imitation may be of any size, and each variable may be used any number of times. */
const MAX_CONFIG_MAPS = 8;
const MAX_KEYS = 200;
const MAX_VALUE_LENGTH = 8 * 1024;
const MAX_ENV_LENGTH = 32 * 1024;
const MAX_TAG_LENGTH = 128;

export interface UpdaterProcess {
  deployment: KubeObject;
  namespace: string;
  container: unknown;
  /** As major, minor and patch. If the image's tag shows none, it is the oldest that fits the Deployment. */
  version: readonly [number, number, number];
  /** Each flag's values, from the arguments or else from its variable. A boolean is `true` or `false`. */
  flags: ReadonlyMap<string, readonly string[]>;
  /** The flags that may be set by something that isn't read, such as a Secret or a shell script. */
  unreadable: ReadonlySet<string>;
}

export function runsImageUpdater(deployment: KubeObject): boolean {
  return containersOf(deployment).some((one) =>
    /(?:^|\/)argocd-image-updater(?:$|[:@])/.test(textAt(one, 'image')),
  );
}

export function flagOf({ flags }: UpdaterProcess, name: string): string | undefined {
  return flags.get(name)?.at(-1);
}

export function isBefore({ version }: UpdaterProcess, major: number, minor = 0): boolean {
  return version[0] < major || (version[0] === major && version[1] < minor);
}

export async function readUpdater(
  kube: Pick<KubeClient, 'get'>,
  deployment: KubeObject,
): Promise<UpdaterProcess> {
  const { namespace = '' } = deployment.metadata;
  const container = controllerContainer(UPDATER_PROGRAM, deployment);
  const args = [...listAt(container, 'command').slice(1), ...listAt(container, 'args')].map(String);
  const known = { deployment, namespace, container, version: versionOf(container, args) };
  const flags = new Map<string, string[]>();
  if (!isLegible(container, args)) {
    const unreadable = new Set([...Object.keys(updaterVariables), 'application-namespace']);
    return { ...known, flags, unreadable };
  }
  const { env, hidden } = await variablesOf(kube, namespace, container);
  const add = (name: string, value: string) =>
    getOrInsert(flags, name, () => []).push(
      updaterBooleans.includes(name) ? `${/^(?:true|t|1)$/i.test(value)}` : value,
    );
  const unreadable = new Set<string>();
  for (const { name, value } of givenFlags({ args, env, namespace }, updaterBooleans)) {
    if (value.length > MAX_VALUE_LENGTH || hasUnknownVariable(value)) unreadable.add(name);
    else add(name, value);
  }
  for (const [name, variable] of Object.entries(updaterVariables)) {
    if (flags.has(name) || unreadable.has(name)) continue;
    if (hidden.has(variable)) unreadable.add(name);
    else if (env[variable]) add(name, env[variable]);
  }
  return { ...known, flags, unreadable };
}

function isLegible(container: unknown, args: readonly string[]): boolean {
  const variables = [valueAt(container, 'env'), valueAt(container, 'envFrom')];
  const isScript = (arg: string) => !arg.startsWith('--') && /\s--\w/.test(arg);
  return (
    args.join(' ').length <= MAX_VALUE_LENGTH &&
    JSON.stringify(variables).length <= MAX_ENV_LENGTH &&
    !args.some(isScript)
  );
}

async function variablesOf(kube: Pick<KubeClient, 'get'>, namespace: string, container: unknown) {
  const configMaps = new Map<string, Promise<Record<string, Buffer> | undefined>>();
  /** Undefined if it can't be read, and empty if it doesn't exist. */
  const dataIn = (name: string) =>
    getOrInsert(configMaps, name, async () => {
      if (configMaps.size >= MAX_CONFIG_MAPS || !isDnsSubdomain(name)) return undefined;
      const reading = kube.get({ apiVersion: 'v1', kind: 'ConfigMap', name, namespace });
      const data = await unlessForbidden(reading.then((object) => (object ? dataOf(object) : {})));
      return Object.keys(data ?? {}).length <= MAX_KEYS ? data : undefined;
    });
  const [env, hidden] = [new Map<string, string>(), new Set<string>()];
  const set = (name: string, value: Buffer | string) =>
    value.length <= MAX_VALUE_LENGTH ? env.set(name, `${value}`) : hidden.add(name);
  for (const source of listAt(container, 'envFrom').slice(0, MAX_CONFIG_MAPS)) {
    const name = textAt(source, 'configMapRef', 'name');
    for (const [key, value] of Object.entries((name && (await dataIn(name))) || {}))
      set(textAt(source, 'prefix') + key, value);
  }
  for (const variable of listAt(container, 'env')) {
    const [name, from] = [textAt(variable, 'name'), valueAt(variable, 'valueFrom')];
    const data = valueAt(from, 'configMapKeyRef') && (await dataIn(textAt(from, 'configMapKeyRef', 'name')));
    if (!from) set(name, textAt(variable, 'value'));
    else if (textAt(from, 'fieldRef', 'fieldPath') === 'metadata.namespace') env.set(name, namespace);
    else if (!data) hidden.add(name);
    else {
      const value = valueAt(data, textAt(from, 'configMapKeyRef', 'key'));
      if (Buffer.isBuffer(value)) set(name, value);
    }
  }
  return { env: Object.fromEntries(env), hidden };
}

function versionOf(container: unknown, args: readonly string[]): UpdaterProcess['version'] {
  const [named = ''] = textAt(container, 'image').split('@', 1);
  const [, major, minor, patch] = /:v?(\d+)\.(\d+)\.(\d+)[^/]*$/.exec(named.slice(-MAX_TAG_LENGTH - 1)) ?? [];
  if (major) return [Number(major), Number(minor), Number(patch)];
  // The upstream manifests and the chart declare each variable that their release reads.
  const declares = (flag: string) =>
    listAt(container, 'env').some((one) => textAt(one, 'name') === updaterVariables[flag]);
  if (declares('watch-namespaces')) return [1, 2, 0];
  const isController =
    declares('max-concurrent-apps') || args.some((arg) => arg.startsWith('--metrics-bind-address'));
  return isController ? [1, 0, 0] : [0, 15, 0];
}

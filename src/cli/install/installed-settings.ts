/** Reads the flags of an earlier `install` back from the objects that it made. */
import { Kustomization } from '../../api/kustomization.ts';
import { Failure, unlessThrows } from '../../base/failure.ts';
import { isRecord, listAt, textAt, valueAt } from '../../base/json.ts';
import { type KubeObject, refTo } from '../../base/objects.ts';
import { containersOf } from '../../engine/apply/flux-installation.ts';
import { runCommand } from '../commands/run.ts';
import { normalizeBooleanFlags } from '../flags.ts';
import type { ClusterReader } from './cluster.ts';
import { formatKeyRef } from './file-flags.ts';
import { type Instance, type InstanceName, instanceFrom } from './instance.ts';
import { ROOT_ACCOUNT, ROOT_NAME } from './manifests.ts';
import { fileArgs, fileSettings, installedFiles } from './mounted-files.ts';
import { rootSourceKinds, sourceFlagsOf, sourceKindFor } from './root-source.ts';
import { parseRunArgs, type Settings } from './settings.ts';
import {
  ACCOUNT_ANNOTATION,
  CONTAINER,
  ENV_ANNOTATION,
  METRICS_ANNOTATION,
  SECRET_ENV_ANNOTATION,
  standardArgs,
} from './workload.ts';

/** Throws if the Deployment's flags can't be known for sure. */
export function installedInstance(name: InstanceName, deployment: KubeObject): Instance {
  const container = containersOf(deployment).find((one) => textAt(one, 'name') === CONTAINER);
  const args = listAt(container, 'args').map(String);
  // A `command` may hold more flags, or be a script that adds some.
  if (args[0] !== 'run' || listAt(container, 'command').length > 1)
    throw new Failure(
      'InvalidDeployment',
      `it has no container ${CONTAINER} with "run" and its flags as args`,
    );
  const files = installedFiles(deployment);
  const standard = [...standardArgs(name), ...fileArgs(files)];
  const chosen = args.filter((arg, at) => at > 0 && !(arg.startsWith('-') && standard.includes(arg)));
  const { spec, metadata } = deployment;
  const pullSecrets = listAt(spec, 'template', 'spec', 'imagePullSecrets').map((one) => textAt(one, 'name'));
  const replicas = Number(valueAt(spec, 'replicas'));
  const own = settingsOf({
    image: textAt(container, 'image'),
    'image-pull-secret': pullSecrets.join(','),
    // An instance that was scaled to zero for this change starts again.
    replicas: replicas > 1 ? `${replicas}` : '',
    'metrics-namespaces': metadata.annotations?.[METRICS_ANNOTATION] ?? '',
  });
  return instanceFrom(
    name,
    new Map([
      ...own,
      ...fileSettings(files),
      ...recordedPairs(deployment, container),
      ...parseRunArgs(withPlainBooleans(chosen)).settings,
    ]),
  );
}

function recordedPairs({ metadata: { annotations = {} } }: KubeObject, container: unknown): Settings {
  const names = annotations[ENV_ANNOTATION]?.split(',') ?? [];
  const env = listAt(container, 'env')
    .filter((one) => names.includes(textAt(one, 'name')) && !valueAt(one, 'valueFrom'))
    .map((one) => `${textAt(one, 'name')}=${textAt(one, 'value')}`);
  const secretNames = annotations[SECRET_ENV_ANNOTATION]?.split(',') ?? [];
  const fromSecrets = listAt(container, 'env').flatMap((one) => {
    const [variable, ref] = [textAt(one, 'name'), valueAt(one, 'valueFrom', 'secretKeyRef')];
    if (!ref || !secretNames.includes(variable)) return [];
    return `${variable}=${formatKeyRef({ name: textAt(ref, 'name'), key: textAt(ref, 'key') })}`;
  });
  const stored: unknown = unlessThrows(() => JSON.parse(annotations[ACCOUNT_ANNOTATION] ?? '{}'));
  if (!isRecord(stored))
    throw new Failure('InvalidDeployment', `its annotation ${ACCOUNT_ANNOTATION} is no JSON object`);
  const account = Object.entries(stored).map(([key, value]) => `${key}=${value}`);
  return new Map(
    Object.entries({ env, 'env-from-secret': fromSecrets, 'service-account-annotation': account }).filter(
      ([, pairs]) => pairs.length > 0,
    ),
  );
}

/** `run` also takes `--flag=true` and `--flag=false`, which a patch may have added. */
function withPlainBooleans(args: readonly string[]): string[] {
  return normalizeBooleanFlags(args, { commands: [runCommand] });
}

/** The root in the first of these namespaces that has one. `url` is the one that it is to get, if that is given. */
export async function installedRoot(
  kube: ClusterReader,
  namespaces: readonly string[],
  url: string | undefined,
): Promise<{ namespace: string; settings: Settings } | undefined> {
  for (const namespace of new Set(namespaces)) {
    const name = { name: ROOT_NAME, namespace };
    const [root, ...sources] = await Promise.all(
      [Kustomization, ...rootSourceKinds].map((kind) => kube.get(refTo(kind, name))),
    );
    if (!root && !sources.some(Boolean)) continue;
    // A branch, or a Secret for Git, means nothing to a registry.
    const kind = url ? sourceKindFor(url).kind : textAt(root?.spec, 'sourceRef', 'kind');
    const source = sources.find((one) => one?.kind === kind);
    const settings = settingsOf({
      ...(source && sourceFlagsOf(source)),
      // Someone else's root is taken over only if its URL is given.
      ...(textAt(root?.spec, 'serviceAccountName') !== ROOT_ACCOUNT && { url: '' }),
      path: textAt(root?.spec, 'path'),
    });
    return { namespace, settings };
  }
  return undefined;
}

function settingsOf(values: Record<string, string>): Settings {
  return new Map(Object.entries(values).flatMap(([name, value]) => (value ? [[name, [value]]] : [])));
}

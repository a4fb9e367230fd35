/** What Flux's controllers get from their Pods and service accounts, beside their flags. */
import { listAt, textAt, valueAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';
import type { FluxControllerName } from './controllers.ts';
import { controllerContainer, hasUnknownVariable } from './process.ts';

export const AZURE_CLIENT_ID = 'azure.workload.identity/client-id';

/** On a service account, each of these gives its Pods an identity in a cloud. */
export const identityAnnotations: readonly string[] = [
  'eks.amazonaws.com/role-arn',
  AZURE_CLIENT_ID,
  'iam.gke.io/gcp-service-account',
];

/** These tune Go or describe Flux's own Pod. */
const PLUMBING = /^(?:RUNTIME_NAMESPACE|POD_\w+|GO(?:MEMLIMIT|MAXPROCS|GC|DEBUG)|TUF_ROOT|OTEL_\w+|TZ)$/;
/** These mean the same to Fairlead, and name no file or credential, unless a URL has a user before an `@`. */
const PORTABLE =
  /^(?:(?:https?|no|all)_proxy|KUBERNETES_SERVICE_(?:HOST|PORT)|AWS_(?:DEFAULT_)?REGION|AZURE_AUTHORITY_HOST)$/i;

/** These are portable too. Only one controller reads each, so the others needn't agree. */
export const variableReaders: ReadonlyMap<string, FluxControllerName> = new Map([
  ['TUF_MIRROR', 'source-controller'],
  ['VAULT_ADDR', 'kustomize-controller'],
  ['VAULT_NAMESPACE', 'kustomize-controller'],
  ['SOPS_HC_VAULT_ALLOWLIST', 'kustomize-controller'],
]);

export function isPlumbingVariable(name: string): boolean {
  return PLUMBING.test(name);
}

export interface PodSettings {
  /** The variables that can be copied. */
  portable: Record<string, string>;
  /** The names of the other variables that may change what a controller does. */
  variables: string[];
  /** Where it has a volume that isn't scratch space. */
  mounts: string[];
  /** What else no flag of Fairlead gives, as in "envFrom". */
  others: string[];
}

/** `program` is what the Deployment runs, such as `source-controller`. */
export function podSettingsOf(deployment: KubeObject, program: string): PodSettings {
  const container = controllerContainer(program, deployment);
  const args = listAt(container, 'args').map(String);
  const env = listAt(container, 'env').map((one) => [textAt(one, 'name'), textAt(one, 'value')] as const);
  const template = valueAt(deployment.spec, 'template');
  const names = env
    .map(([name]) => name)
    .filter((name) => !isPlumbingVariable(name) && !args.some((arg) => arg.includes(`$(${name})`)));
  const portable = Object.fromEntries(
    env.filter(
      ([name, value]) =>
        (PORTABLE.test(name) || variableReaders.has(name)) &&
        /^[^@]+$/.test(value) &&
        !hasUnknownVariable(value),
    ),
  );
  const scratch = listAt(template, 'spec', 'volumes')
    .filter((volume) =>
      ['emptyDir', 'ephemeral', 'persistentVolumeClaim'].some((type) => valueAt(volume, type)),
    )
    .map((volume) => textAt(volume, 'name'));
  const mounts = listAt(container, 'volumeMounts')
    .filter((mount) => !scratch.includes(textAt(mount, 'name')))
    .map((mount) => textAt(mount, 'mountPath').replace(/\/+$/, ''));
  const others = [
    ...(listAt(container, 'envFrom').length > 0 ? ['envFrom'] : []),
    ...(textAt(template, 'metadata', 'labels', 'aadpodidbinding') ? ['the label aadpodidbinding'] : []),
    ...(textAt(template, 'metadata', 'annotations', 'iam.amazonaws.com/role')
      ? ['the annotation iam.amazonaws.com/role']
      : []),
  ];
  return { portable, variables: names.filter((name) => !Object.hasOwn(portable, name)), mounts, others };
}

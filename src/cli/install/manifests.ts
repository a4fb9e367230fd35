import { kindsNeededBy } from '../../api/argo-kinds.ts';
import { crdOf } from '../../api/crd.ts';
import type { Kind } from '../../api/define-kind.ts';
import { Kustomization } from '../../api/kustomization.ts';
import { usageError } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { isTenant } from '../../runtime/access/settings.ts';
import { instanceScope, scopeMatcher } from '../run/instance-scope.ts';
import { checkDryRun, checkIdentityFlags } from '../run/settings.ts';
import { argoConfigRbac } from './argo-rbac.ts';
import { DEFAULT_NAMESPACE, type Instance, withInstanceLabels } from './instance.ts';
import type { FileDigests } from './mounted-files.ts';
import { applyRbac, rbacManifests, serviceAccount } from './rbac.ts';
import { rootSource } from './root-source.ts';
import { ROOT_FLAGS, settingOf } from './settings.ts';
import { workloadManifests } from './workload.ts';

/** The name and the namespace of the source that the Kustomizations in a Flux repository refer to. */
export const ROOT_NAME = 'flux-system';
export const ROOT_ACCOUNT = 'fairlead-root';

interface Rights {
  /** The kinds that Kubernetes' `edit` and `admin` roles get to write. */
  editable: readonly Kind[];
  /** If false, the root's service account keeps the rights that it has. */
  bindsRoot: boolean;
  /** Whether the instance gets a Role in Argo CD's namespace. */
  bindsArgo: boolean;
  /** Whether the CRDs are among the manifests. */
  bringsCrds: boolean;
}

/** All objects of an installation, in apply order. */
export function installManifests(
  instance: Instance,
  rights: Rights,
  digests: FileDigests = new Map(),
): KubeObject[] {
  const { editable, bindsRoot, bindsArgo, bringsCrds } = rights;
  // No earlier, since the gate may be one that is installed or adopted.
  checkIdentityFlags(instance.flags);
  checkDryRun(instance.flags);
  const own = [
    ...rbacManifests(instance, editable),
    ...(bindsArgo ? argoConfigRbac(instance) : []),
    ...workloadManifests(instance, digests),
  ].map((object) => withInstanceLabels(instance, object));
  return [...(bringsCrds ? namespaceAndCrds(instance) : []), ...own, ...rootManifests(instance, bindsRoot)];
}

/** For namespaces and CRDs: if the manifests leave Git, pruning these would delete their contents. */
function neverPruned(object: KubeObject): KubeObject {
  const annotations = {
    ...object.metadata.annotations,
    'kustomize.toolkit.fluxcd.io/prune': 'disabled',
    'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
  };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

function namespaceOf(name: string, labels?: Record<string, string>): KubeObject {
  return neverPruned({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, ...(labels && { labels }) } });
}

function namespaceAndCrds({ namespace, confinedTo, flags }: Instance): KubeObject[] {
  const crds = kindsNeededBy(flags.controllers).map(crdOf).map(neverPruned);
  const isDefault = namespace === DEFAULT_NAMESPACE;
  // The namespace is someone else's.
  if (!isDefault && (confinedTo || namespace === flags.argocdNamespace)) return crds;
  // Any other namespace may have Pods that the `restricted` level would reject.
  const mode = isDefault ? 'enforce' : 'warn';
  return [namespaceOf(namespace, { [`pod-security.kubernetes.io/${mode}`]: 'restricted' }), ...crds];
}

export function rootNamespaceOf({ confinedTo }: Pick<Instance, 'confinedTo'>): string {
  return confinedTo?.[0] ?? ROOT_NAME;
}

/** The root objects don't get the instance's labels, so they survive an uninstall like any Kustomization. */
function rootManifests(instance: Instance, bindsRoot: boolean): KubeObject[] {
  const [url, path] = ['url', 'path'].map((name) => settingOf(instance.settings, name));
  if (!url) {
    const stray = ROOT_FLAGS.find((name) => instance.settings.has(name));
    if (stray) throw usageError(`--${stray} needs --url`, 'Name the repository');
    return [];
  }
  const { confinedTo } = instance;
  // The chart makes the same objects. If Helm deleted them with the instance, the team's workloads would be pruned.
  const kept = confinedTo && { annotations: { 'helm.sh/resource-policy': 'keep' } };
  const metadata = { name: ROOT_NAME, namespace: rootNamespaceOf(instance), ...kept };
  const account = { name: ROOT_ACCOUNT, namespace: metadata.namespace };
  const source = rootSource(url, instance.settings, metadata);
  const root = {
    apiVersion: Kustomization.apiVersion,
    kind: Kustomization.kind,
    metadata,
    spec: {
      interval: '10m',
      sourceRef: { kind: source.kind, name: ROOT_NAME },
      path: path ?? './',
      prune: true,
      serviceAccountName: account.name,
    },
  };
  checkScope(instance, source, root);
  checkProvider(instance, metadata.namespace);
  const hasNamespace = confinedTo || instance.namespace === ROOT_NAME;
  return [
    ...(hasNamespace ? [] : [namespaceOf(ROOT_NAME)]),
    serviceAccount(account),
    ...(bindsRoot ? applyRbac(account, confinedTo) : []),
    source,
    root,
  ];
}

function checkScope({ flags, namespace }: Instance, source: KubeObject, root: KubeObject): void {
  if ([source, root].every(scopeMatcher(instanceScope(flags, namespace)))) return;
  throw usageError(
    `this instance would not handle the objects that --url creates in ${root.metadata.namespace}`,
    'Widen --watch-namespaces, --watch-label-selector or --controllers',
  );
}

/** Such a root could never fetch the commit that would repair it. */
function checkProvider({ settings, tenancy }: Instance, namespace: string): void {
  const provider = settingOf(settings, 'provider') ?? '';
  const needsOwnIdentity =
    ['aws', 'azure', 'gcp'].includes(provider) &&
    !settings.has('secret-ref') &&
    !tenancy.defaultIdentities.cloud;
  if (!needsOwnIdentity || !isTenant(tenancy, namespace)) return;
  throw usageError(
    `--provider=${provider} needs Fairlead's cloud identity, which --multi-tenant keeps from ${namespace}`,
    `Add ${namespace} to --admin-namespaces, or give --secret-ref`,
  );
}

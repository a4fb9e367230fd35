import { crdOf } from '../../api/crd.ts';
import { GitRepository } from '../../api/git-repository.ts';
import { kinds } from '../../api/kinds.ts';
import { Kustomization } from '../../api/kustomization.ts';
import { parseResource } from '../../api/parse.ts';
import { usageError } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { parseGitUrl } from '../../clients/git/remote.ts';
import { instanceScope, scopeMatcher } from '../run/instance-scope.ts';
import { parseFlag } from '../run/settings.ts';
import { type InstallFlags, type Instance, withInstanceLabels } from './instance.ts';
import { applyRbac, rbacManifests, serviceAccount } from './rbac.ts';
import { workloadManifests } from './workload.ts';

/** The name and the namespace of the GitRepository that the Kustomizations in a Flux repository refer to. */
export const ROOT_NAME = 'flux-system';
export const ROOT_ACCOUNT = 'fairlead-root';

/** All objects of an installation, in apply order. */
export function installManifests(instance: Instance, flags: InstallFlags): KubeObject[] {
  const own = [...rbacManifests(instance), ...workloadManifests(instance)].map((object) =>
    withInstanceLabels(instance, object),
  );
  return [...namespaceAndCrds(instance), ...own, ...rootManifests(instance, flags)];
}

/** For namespaces and CRDs: if the manifests leave Git, pruning these would delete their contents. */
function neverPruned(object: KubeObject): KubeObject {
  const annotations = { ...object.metadata.annotations, 'kustomize.toolkit.fluxcd.io/prune': 'disabled' };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

function namespaceOf(name: string, labels?: Record<string, string>): KubeObject {
  return neverPruned({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, ...(labels && { labels }) } });
}

function namespaceAndCrds({ namespace, confinedTo }: Instance): KubeObject[] {
  if (confinedTo) return [];
  // Any other namespace may have Pods that the `restricted` level would reject.
  const mode = namespace === 'fairlead-system' ? 'enforce' : 'warn';
  return [
    namespaceOf(namespace, { [`pod-security.kubernetes.io/${mode}`]: 'restricted' }),
    ...kinds.map(crdOf).map(neverPruned),
  ];
}

/** The root objects don't get the instance's labels, so they survive an uninstall like any Kustomization. */
function rootManifests(instance: Instance, { url, branch, path, secretRef }: InstallFlags): KubeObject[] {
  if (!url) {
    if (branch ?? path ?? secretRef)
      throw usageError('--branch, --path and --secret-ref need --url', 'Name the repository');
    return [];
  }
  const { confinedTo } = instance;
  const metadata = { name: ROOT_NAME, namespace: confinedTo?.[0] ?? ROOT_NAME };
  const account = { name: ROOT_ACCOUNT, namespace: metadata.namespace };
  const source = {
    apiVersion: GitRepository.apiVersion,
    kind: GitRepository.kind,
    metadata,
    spec: {
      interval: '1m',
      url,
      ref: { branch: branch ?? 'main' },
      ...(secretRef && { secretRef: { name: secretRef } }),
    },
  };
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
  checkRoot(instance, source, root);
  const hasNamespace = confinedTo || instance.namespace === ROOT_NAME;
  return [
    ...(hasNamespace ? [] : [namespaceOf(ROOT_NAME)]),
    serviceAccount(account),
    ...applyRbac(account, confinedTo),
    source,
    root,
  ];
}

function checkRoot({ flags, namespace }: Instance, source: KubeObject, root: KubeObject): void {
  const { password } = parseFlag('--url', () => parseGitUrl(parseResource(GitRepository, source).spec.url));
  if (password)
    throw usageError('--url holds a password', 'Put it in a Secret, and name that with --secret-ref');
  if ([source, root].every(scopeMatcher(instanceScope(flags, namespace)))) return;
  throw usageError(
    `this instance would not handle the objects that --url creates in ${root.metadata.namespace}`,
    'Widen --watch-namespaces, --watch-label-selector or --controllers',
  );
}

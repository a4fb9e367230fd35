import { crdOf } from '../../api/crd.ts';
import { GitRepository } from '../../api/git-repository.ts';
import { kinds } from '../../api/kinds.ts';
import { Kustomization } from '../../api/kustomization.ts';
import { parseResource } from '../../api/parse.ts';
import type { KubeObject } from '../../base/objects.ts';
import { parseGitUrl } from '../../clients/git/remote.ts';
import { fromFlag } from '../run/settings.ts';
import { membershipOf, shareOf } from '../run/share.ts';
import { type Instance, partOf, usage } from './instance.ts';
import type { InstallFlags } from './options.ts';
import { rbacOf, rightsToApply, serviceAccount } from './rbac.ts';
import { workloadOf } from './workload.ts';

/** A Flux repository's Kustomizations name their source so, and look for it in that namespace. */
export const ROOT = 'flux-system';
export const ROOT_ACCOUNT = 'fairlead-root';

/** All that an installation consists of, in the order to apply it. */
export function manifestsOf(instance: Instance, flags: InstallFlags): KubeObject[] {
  const own = [...rbacOf(instance), ...workloadOf(instance)].map((object) => partOf(instance, object));
  return [...foundationsOf(instance), ...own, ...rootOf(instance, flags)];
}

/** If the manifests are kept in Git, removing them must not take with it all that lives in these. */
function neverPruned(object: KubeObject): KubeObject {
  const annotations = { ...object.metadata.annotations, 'kustomize.toolkit.fluxcd.io/prune': 'disabled' };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

function namespaceOf(name: string, labels?: Record<string, string>): KubeObject {
  return neverPruned({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, ...(labels && { labels }) } });
}

function foundationsOf({ namespace, confinedTo }: Instance): KubeObject[] {
  if (confinedTo) return [];
  // Another namespace may hold Pods that the level would refuse.
  const mode = namespace === 'fairlead-system' ? 'enforce' : 'warn';
  return [
    namespaceOf(namespace, { [`pod-security.kubernetes.io/${mode}`]: 'restricted' }),
    ...kinds.map(crdOf).map(neverPruned),
  ];
}

/** It doesn't carry the instance's labels: like every other Kustomization, it outlives an uninstall. */
function rootOf(instance: Instance, { url, branch, path, secretRef }: InstallFlags): KubeObject[] {
  if (!url) {
    if (branch ?? path ?? secretRef)
      throw usage('--branch, --path and --secret-ref need --url', 'Name the repository');
    return [];
  }
  const { confinedTo } = instance;
  const metadata = { name: ROOT, namespace: confinedTo?.[0] ?? ROOT };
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
      sourceRef: { kind: source.kind, name: ROOT },
      path: path ?? './',
      prune: true,
      serviceAccountName: account.name,
    },
  };
  checkRoot(instance, source, root);
  const hasNamespace = confinedTo || instance.namespace === ROOT;
  return [
    ...(hasNamespace ? [] : [namespaceOf(ROOT)]),
    serviceAccount(account),
    ...rightsToApply(account, confinedTo),
    source,
    root,
  ];
}

function checkRoot({ flags, namespace }: Instance, source: KubeObject, root: KubeObject): void {
  const { password } = fromFlag('--url', () => parseGitUrl(parseResource(GitRepository, source).spec.url));
  if (password) throw usage('--url holds a password', 'Put it in a Secret, and name that with --secret-ref');
  if ([source, root].every(membershipOf(shareOf(flags, namespace)))) return;
  throw usage(
    `this instance would not handle the objects that --url creates in ${root.metadata.namespace}`,
    'Widen --watch-namespaces, --watch-label-selector or --controllers',
  );
}

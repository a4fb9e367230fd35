/** The rights that the `argocd` controller needs, for an instance that is no cluster admin. */
import { ApplicationReport } from '../../api/application-report.ts';
import { kindsNeededBy, servesOnlyArgo } from '../../api/argo-kinds.ts';
import { ArtifactGenerator } from '../../api/artifact-generator.ts';
import { GitRepository } from '../../api/git-repository.ts';
import { HelmChart } from '../../api/helm-chart.ts';
import { HelmRelease } from '../../api/helm-release.ts';
import { Kustomization } from '../../api/kustomization.ts';
import { Failure } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import type { Instance, InstanceName } from './instance.ts';
import { qualifiedName, READ, roleWithBinding, rulesFor } from './rbac-objects.ts';

const ARGO = ['argoproj.io'];

/** For each watched namespace. */
export const applicationRules: readonly object[] = [
  { apiGroups: ARGO, resources: ['applications'], verbs: [...READ, 'patch'] },
  { apiGroups: ARGO, resources: ['applicationsets', 'appprojects'], verbs: READ },
  ...rulesFor([...READ, 'create', 'delete'], [ApplicationReport]),
  ...rulesFor(['patch'], [ApplicationReport], '/status'),
];

/** These show whether Argo CD Image Updater runs, and for which namespaces. */
const imageUpdaterRules = [
  { apiGroups: ['apps'], resources: ['deployments'], verbs: ['list', 'watch'] },
  {
    apiGroups: [''],
    resources: ['configmaps'],
    resourceNames: ['argocd-image-updater-config'],
    verbs: ['get'],
  },
];

/** The bindings with this name show where an instance that serves only Argo CD has its rights. */
export function argoBindingName(account: InstanceName): string {
  return qualifiedName(account, 'argocd');
}

export function argoConfigRoleName(account: InstanceName): string {
  return qualifiedName(account, 'argocd-config');
}

/** All that an instance that serves only Argo CD may do where it watches. */
export function argoRbac(instance: Instance): KubeObject[] {
  const { confinedTo, flags } = instance;
  const own = kindsNeededBy(flags.controllers).filter((kind) => kind !== ApplicationReport);
  const rules = [
    ...applicationRules,
    ...rulesFor(READ, own),
    // For their finalizers. Whoever could patch a Grant could allow themselves anything.
    ...rulesFor(
      ['patch'],
      own.filter(({ group }) => group !== 'fairlead.dev'),
    ),
    ...rulesFor(
      ['patch'],
      own.filter(({ hasStatus }) => hasStatus),
      '/status',
    ),
    // One of these may undo a write to an Application, and they show what a Grant to push would let its grantee apply.
    ...rulesFor(READ, [GitRepository, HelmChart, ArtifactGenerator, Kustomization, HelmRelease]),
    { apiGroups: [''], resources: ['events'], verbs: ['create'] },
    { apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: ['list', 'watch'] },
    ...imageUpdaterRules,
  ];
  const name = argoBindingName(instance);
  if (confinedTo) {
    const secrets = { apiGroups: [''], resources: ['secrets'], verbs: READ };
    return confinedTo.flatMap((namespace) => roleWithBinding(name, namespace, [...rules, secrets], instance));
  }
  const clusterRules = [
    // An Application in any namespace may name a Secret. A list would hand over all of them at once.
    { apiGroups: [''], resources: ['secrets'], verbs: ['get'] },
    // A Grant may select namespaces by their labels, and by who asked for them.
    { apiGroups: [''], resources: ['namespaces'], verbs: READ },
    { apiGroups: ['fairlead.dev'], resources: ['namespacegrants'], verbs: READ },
    // To tell Image Updater and Flux from a tenant's imitation.
    { apiGroups: ['authorization.k8s.io'], resources: ['subjectaccessreviews'], verbs: ['create'] },
  ];
  return roleWithBinding(name, undefined, [...rules, ...clusterRules], instance);
}

/**
 * Argo CD's Secrets open every repository and cluster, and whoever may edit in an instance's namespace has the
 * instance's rights. So one that may be a team's own gets them only if its flags name Argo CD's namespace.
 */
export function readsArgoConfig({ flags, settings, confinedTo, namespace }: Instance): boolean {
  const isOnlyArgo = servesOnlyArgo(flags.controllers);
  if (!confinedTo) return isOnlyArgo;
  return (
    flags.controllers.includes('argocd') &&
    (settings.has('argocd-namespace') ||
      [namespace, ...confinedTo].includes(flags.argocdNamespace) ||
      (isOnlyArgo && !confinedTo.includes(namespace)))
  );
}

/** What the controller reads in Argo CD's namespace. It finds a repository's Secret by a label, which takes a list. */
export function argoConfigRbac(instance: Instance): KubeObject[] {
  const resourceNames = [
    'argocd-cm',
    'argocd-ssh-known-hosts-cm',
    'argocd-tls-certs-cm',
    'argocd-gpg-keys-cm',
  ];
  const rules = [
    { apiGroups: [''], resources: ['secrets'], verbs: ['get', 'list'] },
    { apiGroups: [''], resources: ['configmaps'], resourceNames, verbs: ['get'] },
    {
      apiGroups: ARGO,
      resources: ['applications', 'applicationsets', 'appprojects'],
      verbs: ['get', 'list'],
    },
    { apiGroups: ['fairlead.dev'], resources: ['grants'], verbs: ['get', 'list'] },
    ...imageUpdaterRules,
  ];
  return roleWithBinding(argoConfigRoleName(instance), instance.flags.argocdNamespace, rules, instance);
}

/** For an instance that gets no such Role. It is silent if nothing shows that the instance is meant for Argo CD. */
export function argoConfigWarnings(instance: Instance): Failure[] {
  const { flags, settings, confinedTo, namespace } = instance;
  const isMeant = settings.has('controllers') || settings.has('argocd-namespace');
  if (!confinedTo || !isMeant || !flags.controllers.includes('argocd')) return [];
  const argo = flags.argocdNamespace;
  const message = `the instance may not read the AppProjects, settings and credentials in ${argo}, so it can't write to Git or render a source`;
  const fix = `Add "-- --argocd-namespace=${argo}" if whoever may edit in ${namespace} may have the Secrets in ${argo}`;
  return [new Failure('ArgoRightsWithheld', message, { fix })];
}

/** Finds the objects that sign in to a cloud, and says whose identity they would get. */
import { featureGates } from '../../../api/flux-flags/gates.ts';
import { identityAnnotations } from '../../../api/flux-flags/pod.ts';
import { groupBy } from '../../../base/collections.ts';
import { failuresOf } from '../../../base/failure.ts';
import type { FieldPath } from '../../../base/field-path.ts';
import { listAt, stringifyJson, textAt, valueAt } from '../../../base/json.ts';
import { ecrRegionOf, isAzureRegistry, isGoogleRegistry } from '../../../clients/cloud/hosts.ts';
import { chooseAccount, GATE } from '../../../engine/credentials/cloud/choose.ts';
import type { IdentityUse } from '../../../runtime/access/settings.ts';
import type { CheckoutIndex } from '../walk/checkout-index.ts';
import type { DeclaredObject } from '../walk/cluster.ts';
import type { FluxPart } from '../walk/installation/installation.ts';
import { hasUnknownValue, isKnownNamespace } from '../walk/placeholders.ts';
import { BOOTSTRAP_SOURCE } from '../walk/sources.ts';
import type { FindingCollector } from './findings.ts';

const CLOUD_NAMES = { aws: 'AWS', azure: 'Azure', gcp: 'Google Cloud' };
export type Cloud = keyof typeof CLOUD_NAMES;

const IS_REGISTRY_OF = { aws: ecrRegionOf, azure: isAzureRegistry, gcp: isGoogleRegistry };

/** The types of Provider that sign in to a cloud if their Secret has no credential. */
const PROVIDER_CLOUDS: Partial<Record<string, Cloud>> = {
  azuredevops: 'azure',
  azureeventhub: 'azure',
  googlepubsub: 'gcp',
};

export interface IdentityUser {
  declared: DeclaredObject;
  at: FieldPath;
  use: IdentityUse;
  /** Undefined for a service account that is named for any cloud. */
  cloud?: Cloud | undefined;
  serviceAccountName?: string | undefined;
}

export function checkIdentities(
  decrypting: readonly IdentityUser[],
  index: CheckoutIndex,
  findings: FindingCollector,
): void {
  const { flux, fairlead } = index.installation;
  const ownNamespace = fairlead?.id.namespace ?? BOOTSTRAP_SOURCE.namespace;
  const rules = {
    tenancy: index.settings,
    objectLevel: featureGates(index.flags.featureGates)[GATE],
    ownNamespace,
  };
  const users = [
    ...index.cluster.declared.flatMap((declared) => identityUserOf(declared, index) ?? []),
    ...decrypting,
  ];
  const usingOwn: IdentityUser[] = [];
  for (const user of users) {
    const { declared, at, use, serviceAccountName } = user;
    const { kind, namespace } = declared.id;
    const question = {
      use,
      namespace,
      serviceAccountName,
      exposed: use === 'cloud' && valueAt(declared.object.spec, 'insecure') === true,
      lacksAccountField: kind === 'HelmRepository',
    };
    const [refusal] = failuresOf(() => chooseAccount(question, rules) ?? usingOwn.push(user));
    const isCertain = refusal?.reason === 'AccessDenied' ? isKnownNamespace(namespace) : index.knowsFlags;
    if (refusal) findings.addAtField(declared, at, isCertain ? 'error' : 'note', refusal);
    checkRegistry(user, findings);
  }
  if (fairlead) return;
  const annotated = flux.flatMap((part) => identityAnnotationsOf(part, index).map((key) => ({ part, key })));
  const fix = (key = 'KEY') =>
    `Let a cloud identity trust Fairlead's service account, and install with --service-account-annotation=${key}=IDENTITY; see docs/clouds.md`;
  for (const [key, [{ part }]] of groupBy(annotated, (one) => one.key)) {
    const message = `Flux gets a cloud identity from ${key}, which install can't adopt`;
    findings.addAtField(part.declared, part.at, 'warning', {
      reason: 'CloudIdentityLost',
      message,
      fix: fix(key),
    });
  }
  // The identity may also come from the node, or from an association that only the cloud has.
  for (const [cloud, [{ declared, at }, other]] of groupBy(usingOwn, (user) => user.cloud)) {
    const users = other ? 'this and other objects use' : 'it uses';
    const message = `${users} the controller's own identity in ${cloud ? CLOUD_NAMES[cloud] : 'a cloud'}`;
    findings.addAtField(declared, at, 'note', {
      reason: 'NeedsCloudIdentity',
      message,
      fix: fix(annotated[0]?.key),
    });
  }
}

/** Only a warning, since a mirror or a private cloud can make it work. */
function checkRegistry({ declared, at, cloud }: IdentityUser, findings: FindingCollector): void {
  const { kind, spec } = declared.object;
  const address =
    kind === 'ImageRepository' ? textAt(spec, 'image') : /^oci:\/\/(.*)/.exec(textAt(spec, 'url'))?.[1];
  const [host] = address?.toLowerCase().split('/') ?? [];
  if (!cloud || !host || hasUnknownValue(host) || IS_REGISTRY_OF[cloud](host)) return;
  findings.addAtField(declared, at, 'warning', {
    reason: 'AuthenticationFailed',
    message: `${host} is not a registry of the provider ${cloud}`,
    fix: 'Set spec.provider to generic',
  });
}

function identityUserOf(declared: DeclaredObject, index: CheckoutIndex): IdentityUser | undefined {
  const { spec, kind } = declared.object;
  if (!declared.resource) return undefined;
  const configMap = textAt(spec, 'kubeConfig', 'configMapRef', 'name');
  if (configMap) {
    const data = index.find({ group: '', kind: 'ConfigMap' }, { ...declared.id, name: configMap })?.object
      .data;
    const [cloud, serviceAccountName] = [
      asCloud(textAt(data, 'provider')),
      textAt(data, 'serviceAccountName'),
    ];
    return cloud && { declared, at: ['spec', 'kubeConfig'], use: 'kubeconfig', cloud, serviceAccountName };
  }
  const field = kind === 'Provider' ? 'type' : 'provider';
  const cloud = kind === 'Provider' ? PROVIDER_CLOUDS[textAt(spec, field)] : asCloud(textAt(spec, field));
  if (!cloud || !signsInToCloud(declared, index)) return undefined;
  return {
    declared,
    at: ['spec', field],
    use: 'cloud',
    cloud,
    serviceAccountName: textAt(spec, 'serviceAccountName'),
  };
}

/** For an object that names a cloud. A Secret may hold the credentials instead, and only the cluster has it. */
function signsInToCloud({ id, object: { kind, spec } }: DeclaredObject, index: CheckoutIndex): boolean {
  if (kind === 'GitRepository') return /^https?:/i.test(textAt(spec, 'url'));
  if (kind === 'Provider' && textAt(spec, 'address').includes('SharedAccessKey')) return false;
  if (kind === 'HelmRepository' && textAt(spec, 'type') !== 'oci') return false;
  const name = textAt(spec, 'serviceAccountName');
  const account = index.find({ group: '', kind: 'ServiceAccount' }, { ...id, name })?.object;
  const hasPullSecret = kind.endsWith('Repository') && listAt(account, 'imagePullSecrets').length > 0;
  return !hasPullSecret && !valueAt(spec, 'secretRef');
}

function asCloud(provider: string): Cloud | undefined {
  return Object.hasOwn(CLOUD_NAMES, provider) ? (provider as Cloud) : undefined;
}

/** On its controllers' service accounts. An operator's or chart's accounts are not rendered, so their text is searched. */
function identityAnnotationsOf(
  { declared, instance, controllers }: FluxPart,
  index: CheckoutIndex,
): string[] {
  const accounts = controllers.map(({ process: { namespace }, deployment }) => {
    const name = textAt(deployment.spec, 'template', 'spec', 'serviceAccountName');
    return index.find({ group: '', kind: 'ServiceAccount' }, { namespace, name })?.object.metadata
      .annotations;
  });
  const text = stringifyJson([
    accounts,
    declared.object.kind !== 'Deployment' && (instance ?? declared.object).spec,
  ]);
  return identityAnnotations.filter((key) => text.includes(key));
}

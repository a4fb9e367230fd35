import { type AddressGuard, type TenantGuard, UNGUARDED } from '../../base/address-guard.ts';
import { Patterns } from '../../dialects/patterns.ts';

export interface TenancyFlags {
  multiTenant?: boolean;
  noCrossNamespaceRefs?: boolean;
  noRemoteBases?: boolean;
  defaultServiceAccount?: string;
  defaultCloudServiceAccount?: string;
  defaultDecryptionServiceAccount?: string;
  defaultKubeconfigServiceAccount?: string;
  adminNamespaces?: string;
  tenantAddresses?: string;
}

/** What an identity outside the cluster is for. `cloud` is for sources, images and notifications. */
export type IdentityUse = 'cloud' | 'decryption' | 'kubeconfig';

export interface TenancySettings {
  multiTenant: boolean;
  /** Cross-namespace references need a Grant, where Flux's `--no-cross-namespace-refs` would deny them. */
  crossNamespaceRefsDisabled: boolean;
  remoteBases: boolean;
  defaultServiceAccount: string | undefined;
  /** The service account whose identity an object gets if it names none. */
  defaultIdentities: Readonly<Record<IdentityUse, string | undefined>>;
  adminNamespaces: Patterns;
  /** The addresses that tenants may reach. */
  tenantGuard: TenantGuard;
}

export function tenancySettings(flags: TenancyFlags = {}): TenancySettings {
  const { multiTenant = false } = flags;
  return {
    multiTenant,
    crossNamespaceRefsDisabled: multiTenant || flags.noCrossNamespaceRefs === true,
    remoteBases: !multiTenant && flags.noRemoteBases !== true,
    defaultServiceAccount: flags.defaultServiceAccount || (multiTenant ? 'default' : undefined),
    defaultIdentities: {
      cloud: flags.defaultCloudServiceAccount || undefined,
      decryption: flags.defaultDecryptionServiceAccount || undefined,
      kubeconfig: flags.defaultKubeconfigServiceAccount || undefined,
    },
    adminNamespaces: Patterns.parse(flags.adminNamespaces ?? ''),
    tenantGuard: { allowed: flags.tenantAddresses ?? '' },
  };
}

/** A tenant's objects get nothing of Fairlead's own, such as its cloud identity. */
export function isTenant(settings: TenancySettings, namespace: string): boolean {
  return settings.multiTenant && !settings.adminNamespaces.matches(namespace);
}

/** The guard for the addresses that an object in `namespace` names, whoever then uses that object. */
export function addressGuardOf(settings: TenancySettings, namespace: string): AddressGuard {
  return isTenant(settings, namespace) ? settings.tenantGuard : UNGUARDED;
}

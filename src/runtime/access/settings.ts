import { Patterns } from '../../dialects/patterns.ts';

export interface TenancyFlags {
  multiTenant?: boolean;
  noCrossNamespaceRefs?: boolean;
  noRemoteBases?: boolean;
  defaultServiceAccount?: string;
  adminNamespaces?: string;
}

export interface TenancySettings {
  /** References that Flux's `--no-cross-namespace-refs` closes need a Grant. */
  referencesClosed: boolean;
  remoteBases: boolean;
  defaultServiceAccount: string | undefined;
  adminNamespaces: Patterns;
  /** The controller's own cloud identity serves the admin namespaces alone. */
  cloudIdentityReserved: boolean;
}

export function tenancySettings(flags: TenancyFlags = {}): TenancySettings {
  const { multiTenant = false } = flags;
  return {
    referencesClosed: multiTenant || flags.noCrossNamespaceRefs === true,
    remoteBases: !multiTenant && flags.noRemoteBases !== true,
    defaultServiceAccount: flags.defaultServiceAccount || (multiTenant ? 'default' : undefined),
    adminNamespaces: Patterns.parse(flags.adminNamespaces ?? ''),
    cloudIdentityReserved: multiTenant,
  };
}

export function mayUseCloudIdentity(settings: TenancySettings, namespace: string): boolean {
  return !settings.cloudIdentityReserved || settings.adminNamespaces.matches(namespace);
}

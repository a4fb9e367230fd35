import { Patterns } from '../../dialects/patterns.ts';

export interface TenancyFlags {
  multiTenant?: boolean;
  noCrossNamespaceRefs?: boolean;
  noRemoteBases?: boolean;
  defaultServiceAccount?: string;
  adminNamespaces?: string;
}

export interface TenancySettings {
  /** Cross-namespace references need a Grant, where Flux's `--no-cross-namespace-refs` would deny them. */
  crossNamespaceRefsDisabled: boolean;
  remoteBases: boolean;
  defaultServiceAccount: string | undefined;
  adminNamespaces: Patterns;
  /** Only admin namespaces may use the controller's own cloud identity. */
  cloudIdentityAdminOnly: boolean;
}

export function tenancySettings(flags: TenancyFlags = {}): TenancySettings {
  const { multiTenant = false } = flags;
  return {
    crossNamespaceRefsDisabled: multiTenant || flags.noCrossNamespaceRefs === true,
    remoteBases: !multiTenant && flags.noRemoteBases !== true,
    defaultServiceAccount: flags.defaultServiceAccount || (multiTenant ? 'default' : undefined),
    adminNamespaces: Patterns.parse(flags.adminNamespaces ?? ''),
    cloudIdentityAdminOnly: multiTenant,
  };
}

export function mayUseCloudIdentity(settings: TenancySettings, namespace: string): boolean {
  return !settings.cloudIdentityAdminOnly || settings.adminNamespaces.matches(namespace);
}

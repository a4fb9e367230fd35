import type { TenancyFlags } from '../../runtime/access/settings.ts';
import type { ClusterFlags } from '../flags.ts';

interface InstanceFlags extends ClusterFlags {
  name: string;
  dryRun?: boolean;
  json?: boolean;
}

export interface UninstallFlags extends InstanceFlags {
  namespace: string;
}

export interface InstallFlags extends InstanceFlags, TenancyFlags {
  image: string;
  imagePullSecret?: string;
  namespace?: string;
  replicas: number;
  watchNamespaces?: string;
  ignoreFluxLockdown?: boolean;
  url?: string;
  branch?: string;
  path?: string;
  secretRef?: string;
  export?: boolean;
  force?: boolean;
}

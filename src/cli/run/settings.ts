import { featureGates } from '../../api/flux-flags/gates.ts';
import { parseSelector } from '../../api/selectors.ts';
import { fingerprint } from '../../base/digest.ts';
import { asFailure, usageError } from '../../base/failure.ts';
import { Patterns } from '../../dialects/patterns.ts';
import { type TenancyFlags, type TenancySettings, tenancySettings } from '../../runtime/access/settings.ts';
import type { RuntimeSettings } from '../../runtime/environment.ts';
import { Standby } from '../../runtime/standby.ts';
import { instanceScope } from './instance-scope.ts';
import { controllerNames, type RunFlags } from './options.ts';

/** Rethrows an error from `parse` as InvalidUsage, prefixed with the flag's name. */
export function parseFlag<T>(flag: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw asFailure(error, 'InvalidUsage').wrap(flag, 'InvalidUsage');
  }
}

export function parseTenancyFlags(flags: TenancyFlags): TenancySettings {
  return parseFlag('--admin-namespaces', () => tenancySettings(flags));
}

export function runtimeSettings(flags: RunFlags, ownNamespace: string): RuntimeSettings {
  const scope = instanceScope(flags, ownNamespace);
  return {
    namespaces: parseFlag('--watch-namespaces', () => Patterns.parse(scope.namespaces)),
    shard: parseFlag('--watch-label-selector', () => parseSelector(scope.selector)),
    standby: new Standby(),
    ownNamespace,
    gates: featureGates(flags.featureGates),
    chartLimits: { indexBytes: flags.helmIndexMaxSize, archiveBytes: flags.helmChartMaxSize },
    kubeconfigs: { exec: flags.insecureKubeconfigExec, skipTlsVerify: flags.insecureKubeconfigTls },
    concurrency: flags.concurrent,
    minRetryMs: flags.minRetryDelay,
    maxRetryMs: flags.maxRetryDelay,
  };
}

export function checkIdentityFlags(flags: RunFlags): void {
  const { defaultIdentities } = parseTenancyFlags(flags);
  const [use] = Object.entries(defaultIdentities).find(([, account]) => account) ?? [];
  if (!use || featureGates(flags.featureGates).ObjectLevelWorkloadIdentity) return;
  throw usageError(
    `--default-${use}-service-account needs the gate ObjectLevelWorkloadIdentity`,
    'Add --feature-gates=ObjectLevelWorkloadIdentity=true',
  );
}

export function checkDryRun({ dryRun, controllers }: RunFlags): void {
  if (!dryRun || controllers.every((name) => name === 'argocd')) return;
  throw usageError(
    '--dry-run covers only Applications, and the other controllers would write',
    'Add --controllers=argocd',
  );
}

/** Replicas with the same `InstanceScope` compete for one Lease. Each scope has its own Lease. */
export function leaseName(flags: RunFlags, { namespaces, shard }: RuntimeSettings): string {
  const controllers = flags.controllers.length < controllerNames.length ? flags.controllers.toSorted() : [];
  const scope = { controllers, shard, namespaces: namespaces.entries.toSorted() };
  const isUnscoped = controllers.length === 0 && !shard.matchExpressions && `${namespaces}` === '*';
  return isUnscoped ? 'fairlead' : `fairlead-${fingerprint(scope).slice(0, 10)}`;
}

export function checkLeaseTimes(flags: RunFlags): void {
  const { leaderElectionLeaseDuration: lease, leaderElectionRenewDeadline: renew } = flags;
  if (flags.leaderElectionRetryPeriod < renew && renew < lease) return;
  throw usageError(
    'with these leader election times two replicas could lead at once',
    'Keep the retry period under the renew deadline, and that under the lease duration',
  );
}

import { parseSelector } from '../../api/selectors.ts';
import { fingerprint } from '../../base/digest.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import { Patterns } from '../../dialects/patterns.ts';
import type { RuntimeSettings } from '../../runtime/environment.ts';
import { controllerNames, type RunFlags } from './options.ts';
import { shareOf } from './share.ts';

/** Reports a fault in a flag's value as bad usage, under the flag's name. */
export function fromFlag<T>(flag: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw asFailure(error, 'InvalidUsage').within(flag, 'InvalidUsage');
  }
}

export function runtimeSettings(flags: RunFlags, ownNamespace: string): RuntimeSettings {
  const share = shareOf(flags, ownNamespace);
  return {
    namespaces: fromFlag('--watch-namespaces', () => Patterns.parse(share.namespaces)),
    shard: fromFlag('--watch-label-selector', () => parseSelector(share.selector)),
    concurrency: flags.concurrent,
    firstRetryMs: flags.minRetryDelay,
    longestRetryMs: flags.maxRetryDelay,
  };
}

/** Replicas with the same share of the work compete for one Lease; each other share has its own. */
export function leaseName(flags: RunFlags, { namespaces, shard }: RuntimeSettings): string {
  const controllers = flags.controllers.length < controllerNames.length ? flags.controllers.toSorted() : [];
  const share = { controllers, shard, namespaces: namespaces.entries.toSorted() };
  const isWhole = controllers.length === 0 && !shard.matchExpressions && `${namespaces}` === '*';
  return isWhole ? 'fairlead' : `fairlead-${fingerprint(share).slice(0, 10)}`;
}

export function checkLeaseTimes(flags: RunFlags): void {
  const { leaderElectionLeaseDuration: lease, leaderElectionRenewDeadline: renew } = flags;
  if (flags.leaderElectionRetryPeriod < renew && renew < lease) return;
  throw new Failure('InvalidUsage', 'with these leader election times two replicas could lead at once', {
    fix: 'Keep the retry period under the renew deadline, and that under the lease duration',
  });
}

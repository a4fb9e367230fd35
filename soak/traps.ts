/** Faults that lie in wait for a request. */
import type { Fault as ProxyFault, SeenRequest } from '../lab/fault-proxy.ts';
import type { Random } from './random.ts';
import type { Replica } from './replica.ts';
import type { Stage } from './stage.ts';

export interface Scene extends Stage {
  random: Random;
  /** Only a fault that calls this is counted: a trap that no request meets proves nothing. */
  struck(): void;
}

export type Server = 'Git' | 'registry' | 'API server';

// The Lease's steady renewals would otherwise spring every trap.
export const READ = /^GET (?!.*(?:\/leases|[?&]watch=))/;
export const WRITE = /^(?:POST|PUT|PATCH|DELETE) (?!.*\/(?:events|leases))/;
export const WATCH = /[?&]watch=/;
export const RENEWAL = /^PATCH .*\/leases\//;

export interface Trap {
  on: RegExp;
  /** Matching requests that pass first, so that each step of an exchange gets its turn. */
  skip?: number;
  times?: number;
  sprung?(): void;
}

/** `fault` is told who asks, which only the API server's proxies know. */
export function setTrap(
  { proxies, replicas }: Stage,
  server: Server,
  fault: ProxyFault | ((sender?: Replica) => ProxyFault),
  { on, skip = 0, times = 1, sprung }: Trap,
): void {
  let seen = 0;
  const when = ({ method, path }: SeenRequest) => {
    if (!on.test(`${method} ${path}`) || seen++ < skip) return false;
    if (seen === skip + 1) sprung?.();
    return seen <= skip + times;
  };
  const faultFor = (sender?: Replica) => (typeof fault === 'function' ? fault(sender) : fault);
  if (server !== 'API server') proxies[server].inject(faultFor(), { when });
  else for (const replica of replicas) replica.link.inject(faultFor(replica), { when });
}

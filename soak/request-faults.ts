/** Faults that are triggered by a matching request. */
import type { Fault as ProxyFault, SeenRequest } from '../lab/fault-proxy.ts';
import type { Random } from './random.ts';
import type { Replica } from './replica.ts';
import type { Testbed } from './testbed.ts';

export interface FaultContext extends Testbed {
  random: Random;
  /** Only a fault that calls this is counted: one that no request triggers proves nothing. */
  struck(): void;
}

export type Server = 'Git' | 'registry' | 'API server';

// The Lease's steady renewals would otherwise trigger every fault.
export const READ = /^GET (?!.*(?:\/leases|[?&]watch=))/;
export const WRITE = /^(?:POST|PUT|PATCH|DELETE) (?!.*\/(?:events|leases))/;
export const WATCH = /[?&]watch=/;
export const RENEWAL = /^PATCH .*\/leases\//;

export interface Trigger {
  on: RegExp;
  /** Matching requests that pass first, so that each step of an exchange gets its turn. */
  skip?: number;
  times?: number;
  onTriggered?(): void;
}

/** `fault` is given the replica that sent the request, which only the API server's proxies know. */
export function injectOnRequest(
  { proxies, replicas }: Testbed,
  server: Server,
  fault: ProxyFault | ((sender?: Replica) => ProxyFault),
  { on, skip = 0, times = 1, onTriggered }: Trigger,
): void {
  let seen = 0;
  const when = ({ method, path }: SeenRequest) => {
    if (!on.test(`${method} ${path}`) || seen++ < skip) return false;
    if (seen === skip + 1) onTriggered?.();
    return seen <= skip + times;
  };
  const faultFor = (sender?: Replica) => (typeof fault === 'function' ? fault(sender) : fault);
  if (server !== 'API server') proxies[server].inject(faultFor(), { when });
  else for (const replica of replicas) replica.apiProxy.inject(faultFor(replica), { when });
}

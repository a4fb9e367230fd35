import { backoffMs, sleep } from '../../base/concurrency.ts';
import { describeError } from '../../base/failure.ts';
import { type Logger, silentLogger } from '../../base/log.ts';
import { type KubeObject, keyOf } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { Informer } from '../../clients/kube/informer.ts';
import { LEASE } from '../../runtime/leader.ts';
import {
  FLUX_NAMESPACE,
  type FluxController,
  findRunningFlux,
  fluxControllerOf,
  holderOf,
  LEASE_LIST,
  type RunningFlux,
  trimLease,
} from './running-flux.ts';

const RETRY_MS = { first: 100, max: 5000 };
/** A tenant can rewrite a Lease with Flux's name at any rate. Only flux-system's cut this pause short. */
const MIN_PAUSE_MS = 1000;

/**
 * Yields Flux's running controllers now, and whenever they may have changed, until the client's signal
 * aborts. Watches and timers only prompt a fresh read, so a stalled watch is never taken for a lapsed Lease.
 */
export async function* watchRunningFlux(
  kube: KubeClient,
  namespaces: readonly string[],
  log: Logger = silentLogger,
): AsyncGenerator<RunningFlux> {
  const watched = new Set<string | undefined>();
  let known: readonly FluxController[] = [];
  let stale = new AbortController();
  let urgent = new AbortController();
  const onChange = (before: KubeObject | undefined, after: KubeObject | undefined) => {
    const lease = after ?? before;
    if (!lease || !fluxControllerOf(lease)) return;
    const [key, holder] = [keyOf(lease.metadata), after && holderOf(after)];
    if (known.some((one) => one.lease === key && one.holder === holder)) return;
    stale.abort();
    if (lease.metadata.namespace === FLUX_NAMESPACE) urgent.abort();
  };
  kube.signal.addEventListener('abort', () => {
    stale.abort();
    urgent.abort();
  });

  for (let failures = 0; !kube.signal.aborted; ) {
    [stale, urgent] = [new AbortController(), new AbortController()];
    const flux = await findRunningFlux(kube, namespaces, known).catch((error: unknown) => {
      if (!kube.signal.aborted) log.warn({ error: describeError(error) }, "Flux's Leases could not be read");
    });
    failures = flux ? 0 : failures + 1;
    if (flux) {
      known = flux.controllers;
      for (const namespace of flux.listed.filter((one) => !watched.has(one))) {
        watched.add(namespace);
        new Informer(kube, LEASE, { ...LEASE_LIST, namespace, trim: trimLease, log }).subscribe(onChange);
      }
      yield flux;
    }
    const waitMs = flux?.lapsesInMs ?? backoffMs(failures, RETRY_MS.first, RETRY_MS.max);
    const waits = [sleep(waitMs, stale.signal), sleep(flux ? MIN_PAUSE_MS : 0, urgent.signal)];
    await Promise.allSettled(waits);
  }
}

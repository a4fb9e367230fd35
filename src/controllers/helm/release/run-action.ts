/** Runs one of Helm's actions on a release, through the proxy. */

import { sleep, withAbort } from '../../../base/concurrency.ts';
import { refOf } from '../../../base/objects.ts';
import { actionTimeoutMs, type HelmVerb } from '../../../engine/render/helm/runner/flags.ts';
import type { HealthWait } from '../../../engine/render/helm/runner/health-wait.ts';
import { withHelmProxy } from '../../../engine/render/helm/runner/proxy.ts';
import type { ProxyFilter } from '../../../engine/render/helm/runner/proxy-filter.ts';
import { type HelmRenderInput, runHelm } from '../../../engine/render/helm/runner/run-helm.ts';
import { Superseded } from '../../../runtime/context.ts';
import { untilWaitIsOutdated } from './cancel-wait.ts';
import type { RevisionProvenance } from './history.ts';
import type { ObservedRelease, WantedRelease } from './observe.ts';
import type { Release } from './release.ts';
import type { ReleaseFacts } from './state.ts';

/** A shorter wait keeps its worker, since Helm is likely to resume soon. */
const SHORT_WAIT_MS = 500;
/** Helm applies the timeout separately to each hook and each wait. */
const MAX_STEPS = 10;
const SLACK_MS = 180_000;
const DELETION_CHECK_MS = 2000;

/** What an action starts from. */
export interface ActionContext {
  release: Release;
  wanted: WantedRelease;
  facts: ReleaseFacts;
  observed: ObservedRelease;
  /** Reads Helm's records again. `provenance` describes a revision that the action created. */
  observe(provenance?: RevisionProvenance): Promise<ObservedRelease>;
}

interface HelmAction {
  verb: HelmVerb;
  flags: readonly string[];
  /** For a rollback. */
  revision?: number;
  filter: ProxyFilter;
  rendering?: HelmRenderInput;
  /** Present if Helm is to be stopped when the wait is for something that is no longer wanted. */
  cancelable?: { wait: HealthWait; wanted: WantedRelease } | undefined;
}

export function runHelmAction(release: Release, action: HelmAction): Promise<void> {
  // Helm's changes are not drift.
  release.state.drift.keepOnly(new Set());
  const { ctx, place, spec, target } = release;
  const { verb, flags, revision, rendering, filter, cancelable } = action;
  return withAbort(ctx.signal, (signal, abort) => {
    let isWaiting = false;
    const onWatch = () => {
      if (isWaiting) return;
      isWaiting = true;
      // Ends when `signal` aborts, which happens when Helm exits.
      idleUntilDeleted(release, signal).then(
        () => abort(new Superseded()),
        () => {},
      );
    };
    // On SIGTERM, Helm stores the revision as failed.
    if (cancelable)
      untilWaitIsOutdated(cancelable.wait, release, cancelable.wanted, signal).then(abort, () => {});
    const operands = revision === undefined ? [place.name] : [place.name, String(revision)];
    const timeoutMs = actionTimeoutMs(verb, spec) * MAX_STEPS + SLACK_MS;
    return withHelmProxy({ ...target, place, filter, onWatch, healthWait: cancelable?.wait }, (server) =>
      runHelm({
        verb,
        operands,
        namespace: place.namespace,
        flags,
        rendering,
        server,
        signal,
        timeoutMs,
        pool: 'waiting',
        tenant: ctx.self.namespace,
        whileQueued: (wait) => ctx.idle(wait),
      }),
    );
  });
}

/** Frees the worker during Helm's wait. Resolves if the HelmRelease is deleted, so that Helm can be stopped. */
async function idleUntilDeleted({ ctx, self }: Release, signal: AbortSignal): Promise<void> {
  const isDeleted = async () => {
    const live = await ctx.kube.get(refOf(self), { metadataOnly: true }).catch(() => undefined);
    return live?.metadata.deletionTimestamp !== undefined;
  };
  await sleep(SHORT_WAIT_MS, signal);
  await ctx.idle(async () => {
    do await sleep(DELETION_CHECK_MS, signal);
    while (self.metadata.deletionTimestamp || !ctx.superseded.aborted || !(await isDeleted()));
  });
}

/** Runs one of Helm's actions on a release, through the proxy. */
import { sleep, withAbort } from '../../../base/concurrency.ts';
import { refOf } from '../../../base/objects.ts';
import { timeoutMsOf, type Verb } from '../../../engine/render/helm/driver/flags.ts';
import { Lens } from '../../../engine/render/helm/driver/lens.ts';
import { withProxy } from '../../../engine/render/helm/driver/proxy.ts';
import { type Rendering, runHelm } from '../../../engine/render/helm/driver/run-helm.ts';
import { Superseded } from '../../../runtime/context.ts';
import { CONTROLLER } from '../services.ts';
import type { Release } from './release.ts';

/** Until a wait has lasted this long, Helm is likely to be at work again soon, and keeps its worker. */
const SHORT_WAIT_MS = 500;
/** Helm allows the timeout for each hook and each wait. */
const MOST_STEPS = 10;
const SLACK_MS = 180_000;
const DELETION_CHECK_MS = 2000;

export interface HelmAction {
  verb: Verb;
  flags: readonly string[];
  /** For a rollback. */
  revision?: number;
  lens?: Lens;
  rendering?: Rendering;
}

export function helm(release: Release, action: HelmAction): Promise<void> {
  // What Helm changes is no drift.
  release.state.drift.keepOnly(new Set());
  const { ctx, place, spec, target } = release;
  const { verb, flags, revision, rendering, lens = new Lens(target.kube) } = action;
  return withAbort(ctx.signal, (signal, abort) => {
    let isWaiting = false;
    const onWatch = () => {
      if (isWaiting) return;
      isWaiting = true;
      // It ends when `signal` aborts, as it does once Helm has.
      whileWaiting(release, signal).then(
        () => abort(new Superseded()),
        () => {},
      );
    };
    const operands = revision === undefined ? [place.name] : [place.name, String(revision)];
    const timeoutMs = timeoutMsOf(verb, spec) * MOST_STEPS + SLACK_MS;
    return withProxy({ ...target, place, fieldManager: CONTROLLER, lens, onWatch }, (server) =>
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

/** Lends the worker to others. Resolves if the HelmRelease is deleted meanwhile, which makes the wait pointless. */
async function whileWaiting({ ctx, self }: Release, signal: AbortSignal): Promise<void> {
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

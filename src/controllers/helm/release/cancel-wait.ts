/** The gate CancelHealthCheckOnNewRevision: a fix need not wait for the timeout of the attempt before it. */
import { FORCE_AT } from '../../../api/annotations.ts';
import { sleep } from '../../../base/concurrency.ts';
import { Failure } from '../../../base/failure.ts';
import { refOf } from '../../../base/objects.ts';
import type { HealthWait } from '../../../engine/render/helm/runner/health-wait.ts';
import type { WantedRelease } from './observe.ts';
import type { Release } from './release.ts';
import type { DeployVerb } from './state.ts';

export const WAIT_CANCELED = 'HealthCheckCanceled';
const CHECK_MS = 2000;

/** As in Flux, a `legacy` wait runs to its end. */
export function mayCancelWait(verb: DeployVerb, { ctx, spec }: Release): boolean {
  const hasWait = !spec[verb]?.disableWait && spec.waitStrategy?.name !== 'legacy';
  return hasWait && ctx.settings.gates.CancelHealthCheckOnNewRevision;
}

/**
 * Resolves with the reason to stop Helm. A queued run alone is none: Helm's own writes can queue one, and each
 * upgrade would then cancel itself.
 */
export async function untilWaitIsOutdated(
  wait: HealthWait,
  release: Release,
  wanted: WantedRelease,
  signal: AbortSignal,
): Promise<Failure> {
  for (;;) {
    await sleep(CHECK_MS, signal);
    if (!release.ctx.superseded.aborted || !wait.isUnderWay) continue;
    // Inputs that can't be read are no fix, and the next run reports them.
    const change = await changeOf(release, wanted).catch(() => undefined);
    if (change && wait.isUnderWay) return new Failure(WAIT_CANCELED, `Health checks canceled: ${change}`);
  }
}

async function changeOf({ ctx, self }: Release, wanted: WantedRelease): Promise<string | undefined> {
  const { metadata } = (await ctx.kube.get(refOf(self), { metadataOnly: true })) ?? self;
  if (metadata.generation !== self.metadata.generation) return 'the spec has changed';
  const forceAt = metadata.annotations?.[FORCE_AT];
  if (forceAt && forceAt !== self.metadata.annotations?.[FORCE_AT]) return 'an upgrade was forced';
  return wanted.changedInput();
}

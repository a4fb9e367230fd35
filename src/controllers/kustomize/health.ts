import { conditionOf } from '../../api/conditions.ts';
import type { Kustomization } from '../../api/kustomization.ts';
import { Failure } from '../../base/failure.ts';
import { type ObjectRef, refOf } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { formatDuration } from '../../dialects/duration.ts';
import { namesFluxController } from '../../engine/apply/flux-installation.ts';
import { type HealthTarget, healthEvaluator, untilHealthy } from '../../engine/apply/health/health.ts';
import { idOf, withoutRefs } from '../../engine/apply/inventory.ts';
import { servedAs } from '../../engine/apply/ssa/served-kinds.ts';
import { timeoutMsOf } from './spec.ts';
import type { Sync } from './sync.ts';

type HealthCheckRef = NonNullable<Kustomization['spec']['healthChecks']>[number];

/** Waits for the objects that `wait` or `healthChecks` selects, and sets the Healthy condition. */
export async function checkHealth(sync: Sync): Promise<void> {
  const { self, ctx, revision } = sync;
  const ownId = sync.applier.target.cluster ? undefined : idOf(refOf(self));
  const selected = await healthTargetsOf(sync);
  if (selected.length === 0) return ctx.clearCondition('Healthy');
  const targets = selected.filter(({ ref }) => idOf(ref) !== ownId);

  const timeoutMs = timeoutMsOf(self.spec);
  const before = conditionOf(self.status, 'Healthy');
  const isNews = before?.status !== 'True' || sync.isRollingOut();
  let needsNewMessage = isNews;
  const onSlow = async () => {
    if (before?.status === 'False' && sync.isRetry()) return;
    needsNewMessage = true;
    const message = `Running health checks for revision ${revision} with a timeout of ${formatDuration(timeoutMs)}`;
    ctx.condition('Healthy', 'Unknown', 'Progressing', message);
    await ctx.progress(message);
  };
  const evaluate = healthEvaluator(self.spec.healthCheckExprs);
  const startedAt = performance.now();
  try {
    await untilHealthy(targets, sync.applier, {
      timeoutMs,
      evaluate,
      onSlow,
      failFast: !ctx.settings.gates.DisableFailFastBehavior,
    });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    ctx.condition('Healthy', 'False', error.reason, ctx.describe(error));
    // Not the time that has passed, or each retry would be a new message, and so a new alert.
    const when = error.code === 'TimedOut' ? formatDuration(timeoutMs) : 'the apply';
    throw error.wrap(`health check failed after ${when}`);
  }
  const passed = `Health check passed in ${formatDuration(Math.round(performance.now() - startedAt))}`;
  ctx.condition('Healthy', 'True', 'Succeeded', needsNewMessage ? passed : (before?.message ?? passed));
  if (isNews) ctx.event('Normal', 'Progressing', passed);
}

async function healthTargetsOf({ self, applier, refs, changes, skippedFlux }: Sync): Promise<HealthTarget[]> {
  const { metadata, spec } = self;
  const fresh = new Map(changes.map(({ ref, live }) => [idOf(ref), live]));
  const checked = spec.wait
    ? refs.filter((ref) => applier.run.record.applied.has(idOf(ref)))
    : await Promise.all(
        (spec.healthChecks ?? []).map((check) => refOfCheck(check, metadata.namespace, applier.target.kube)),
      );
  const awaited = applier.target.cluster ? checked : checked.filter((ref) => !namesFluxController(ref));
  return withoutRefs(awaited, skippedFlux).map((ref) => ({ ref, live: fresh.get(idOf(ref)) }));
}

/** As in Flux, a check with no apiVersion means apps/v1, and the version doesn't matter. */
async function refOfCheck(check: HealthCheckRef, ownNamespace: string, kube: KubeClient): Promise<ObjectRef> {
  const ref = {
    ...check,
    apiVersion: check.apiVersion || 'apps/v1',
    namespace: check.namespace || ownNamespace,
  };
  const resource = await servedAs(ref, kube);
  if (!resource) return ref;
  return {
    ...ref,
    apiVersion: resource.apiVersion,
    namespace: resource.namespaced ? ref.namespace : undefined,
  };
}

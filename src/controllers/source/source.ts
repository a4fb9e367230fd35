import { isSuspended } from '../../api/common-fields.ts';
import { conditionOf } from '../../api/conditions.ts';
import type { Kind, Resource } from '../../api/define-kind.ts';
import type { Artifact } from '../../api/status.ts';
import { describeError, Failure } from '../../base/failure.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import type { GitCache } from '../../clients/git/cache.ts';
import { asStepFailure, type FetchStep } from '../../engine/artifacts/failure-reason.ts';
import type { ArtifactSourceStatus } from '../../engine/artifacts/open.ts';
import { lapsedRight } from '../../engine/artifacts/provenance.ts';
import type { ArtifactStore } from '../../engine/artifacts/store.ts';
import type { RunParts } from '../../runtime/context.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { defineMemory } from '../../runtime/memory.ts';
import type { Outcome } from '../../runtime/outcome.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';
import { defineReconciler, type Reconciler } from '../../runtime/reconciler.ts';
import { type Restorer, restoreArtifact } from './restore.ts';
import { clearFailures, markFailed, publish, type SourceResult } from './source-status.ts';
import { validate } from './validate.ts';

export interface SourceServices {
  store: ArtifactStore;
  git: GitCache;
  mirrors: Mirrors;
}

interface SourceOptions<Spec, Status>
  extends Pick<Reconciler<Spec, Status>, 'interval' | 'needsFinalizer'>,
    Partial<Restorer<Spec, Status>> {
  /** The step in which Flux finds out that a spec is invalid. */
  invalidIn?: FetchStep;
}

/** Defines a source reconciler with Flux's conditions and events. Artifacts are deleted with their source. */
export function defineSource<Spec, Status extends ArtifactSourceStatus>(
  kind: Kind<Spec, Status>,
  store: ArtifactStore,
  produce: (
    source: Resource<Spec, Status>,
    ctx: ReconcileContext<Status>,
    /** The artifact on our disk, if it was built for the current spec, with rights that still hold. */
    current: Artifact | undefined,
  ) => Promise<SourceResult<Status> | Outcome>,
  { refetch, verification, invalidIn, ...options }: SourceOptions<Spec, Status> = {},
): LoopDefinition {
  // Unlike a finalizer, this also runs for a source that is deleted while suspended, or moves to another instance.
  const cleanUp = defineMemory<{ run?: () => void }>(
    () => ({}),
    ({ run }) => run?.(),
  );
  const fetchWith = async (
    fetch: typeof produce,
    source: Resource<Spec, Status>,
    ctx: ReconcileContext<Status>,
  ) => {
    store.onLoss(ctx.self, ctx.wake);
    const stored = await storedArtifact(source.status, ctx, store);
    const builtFor = conditionOf(source.status, 'ArtifactInStorage')?.observedGeneration;
    clearFailures(source.status, ctx);
    ctx.unfinished = { message: 'building artifact' };
    try {
      const hasLapsed = stored && (await lapsedRight(await store.provenanceOf(ctx.self, stored), ctx));
      const isCurrent = builtFor === source.metadata.generation && !hasLapsed;
      const result = await fetch(source, ctx, isCurrent ? stored : undefined);
      return 'state' in result ? result : publish(result, source.status, stored, ctx);
    } catch (error) {
      if (error instanceof Failure) markFailed(error, ctx);
      throw error;
    }
  };
  const loop = defineReconciler(kind, {
    ...options,
    controller: 'source-controller',
    validate,
    reconcile: (source, ctx) => fetchWith(produce, source, ctx),
    whileInvalid: (source, ctx, failure) =>
      fetchWith(() => Promise.reject(invalidIn ? asStepFailure(failure, invalidIn) : failure), source, ctx),
    async finalize(_source, ctx) {
      await store.remove(ctx.self);
      return undefined;
    },
  });
  return {
    ...loop,
    async run(parts) {
      // Not in `reconcile`, which never runs for a source that was already suspended at startup.
      parts.memory.of(cleanUp).run ??= remover(store, parts);
      const restores = refetch && isSuspended(parts.object) && !parts.object.metadata.deletionTimestamp;
      const requeue = await loop.run(parts);
      return restores ? restoreArtifact(kind, store, { refetch, verification }, parts) : requeue;
    },
  };
}

function remover(store: ArtifactStore, { object: { kind, metadata }, env: { log } }: RunParts) {
  const owner = { kind, name: metadata.name, namespace: metadata.namespace ?? '' };
  return () => void store.remove(owner).catch((error: unknown) => log.warn({}, describeError(error)));
}

async function storedArtifact(
  status: ArtifactSourceStatus,
  ctx: ReconcileContext<ArtifactSourceStatus>,
  store: ArtifactStore,
): Promise<Artifact | undefined> {
  const artifact = await store.findOnDisk(ctx.self, status.artifact);
  if (status.artifact && !artifact) {
    // Write the status now, so that the rebuilt artifact wakes its consumers even if it is identical.
    ctx.clearCondition('ArtifactInStorage');
    await ctx.progress('building artifact: disappeared from storage', { artifact: undefined });
  }
  ctx.record({ artifact });
  return artifact;
}

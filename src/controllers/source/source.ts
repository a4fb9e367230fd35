import { conditionOf } from '../../api/conditions.ts';
import type { Kind, Resource } from '../../api/define-kind.ts';
import type { Artifact } from '../../api/status.ts';
import { describeError, Failure } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import type { GitCache } from '../../clients/git/cache.ts';
import type { ArtifactStore } from '../../engine/artifacts/store.ts';
import type { RunParts } from '../../runtime/context.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { type Outcome, ready } from '../../runtime/outcome.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';
import { defineReconciler, type Reconciler } from '../../runtime/reconciler.ts';
import { type Refetch, restoreArtifact, type StatusWithArtifact } from './restore.ts';
import { Unverified } from './unverified.ts';
import { validate } from './validate.ts';

export interface SourceServices {
  store: ArtifactStore;
  git: GitCache;
  mirrors: Mirrors;
}

/** What a source has on our disk from earlier runs. */
export interface StoredArtifacts {
  artifact: Artifact | undefined;
  /** The same artifact, but only if it was built for the current spec. */
  current: Artifact | undefined;
}

export interface SourceResult<Status> {
  artifact: Artifact;
  /** The other fields of the status. They are recorded with the artifact, or not at all. */
  status?: Partial<Status>;
  /** For the event of a new artifact. */
  announcement?: string;
  /** What spec.verify found, if there is one. */
  verified?: string;
  /** Ready's reason and message, if the kind has its own. */
  success?: { reason: string; message: string };
}

interface SourceOptions<Spec, Status> extends Pick<Reconciler<Spec, Status>, 'interval' | 'needsFinalizer'> {
  refetch?: Refetch<Spec, Status>;
}

const FAILURE_CONDITIONS = [
  'FetchFailed',
  'StorageOperationFailed',
  'IncludeUnavailable',
  'ArtifactOutdated',
];

/** Defines a source reconciler with Flux's conditions and events. Artifacts are deleted with their source. */
export function defineSource<Spec, Status extends StatusWithArtifact>(
  kind: Kind<Spec, Status>,
  store: ArtifactStore,
  produce: (
    source: Resource<Spec, Status>,
    ctx: ReconcileContext<Status>,
    stored: StoredArtifacts,
  ) => Promise<SourceResult<Status> | Outcome>,
  { refetch, ...options }: SourceOptions<Spec, Status> = {},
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
    const stored = await storedArtifact(source, ctx, store);
    ctx.clearCondition(...FAILURE_CONDITIONS);
    try {
      const result = await fetch(source, ctx, stored);
      return 'state' in result ? result : publish(result, stored.artifact, ctx);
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
    whileInvalid: (source, ctx, failure) => fetchWith(() => Promise.reject(failure), source, ctx),
    async finalize(_source, ctx) {
      await store.remove(ctx.self);
      return undefined;
    },
  });
  return {
    ...loop,
    run(parts) {
      // Not in `reconcile`, which never runs for a source that was already suspended at startup.
      parts.memory.of(cleanUp).run ??= remover(store, parts);
      const { spec, metadata } = parts.object;
      const isSuspended = valueAt(spec, 'suspend') === true && !metadata.deletionTimestamp;
      return isSuspended && refetch ? restoreArtifact(kind, store, refetch, parts) : loop.run(parts);
    },
  };
}

function remover(store: ArtifactStore, { object: { kind, metadata }, env: { log } }: RunParts) {
  const owner = { kind, name: metadata.name, namespace: metadata.namespace ?? '' };
  return () => void store.remove(owner).catch((error: unknown) => log.warn({}, describeError(error)));
}

async function storedArtifact(
  { metadata, status }: Resource<unknown, StatusWithArtifact>,
  ctx: ReconcileContext<StatusWithArtifact>,
  store: ArtifactStore,
): Promise<StoredArtifacts> {
  const artifact = await store.findOnDisk(ctx.self, status.artifact);
  if (status.artifact && !artifact) {
    // Write the status now, so that the rebuilt artifact wakes its consumers even if it is identical.
    ctx.clearCondition('ArtifactInStorage');
    await ctx.progress('building artifact: disappeared from storage', { artifact: undefined });
  }
  ctx.record({ artifact });
  const madeFor = conditionOf(status, 'ArtifactInStorage')?.observedGeneration;
  return { artifact, current: madeFor === metadata.generation ? artifact : undefined };
}

function publish(
  produced: SourceResult<object>,
  before: Artifact | undefined,
  ctx: ReconcileContext<StatusWithArtifact>,
) {
  const { artifact, status, verified, announcement } = produced;
  const { revision, digest } = artifact;
  const isNew = before?.revision !== revision || before.digest !== digest;
  const { reason = 'Succeeded', message = `stored artifact for revision '${revision}'` } =
    produced.success ?? {};
  ctx.record({ ...status, artifact: isNew ? artifact : before });
  ctx.condition('ArtifactInStorage', 'True', reason, message);
  if (verified) ctx.condition('SourceVerified', 'True', 'Succeeded', verified);
  else ctx.clearCondition('SourceVerified');
  Object.assign(ctx.eventMetadata, { revision, digest });
  if (isNew) ctx.event('Normal', 'NewArtifact', announcement ?? message);
  return ready(message, { reason, quiet: isNew });
}

function markFailed(failure: Failure, ctx: ReconcileContext<StatusWithArtifact>): void {
  const { reason } = failure;
  const message = ctx.describe(failure);
  if (failure instanceof Unverified) ctx.condition('SourceVerified', 'False', reason, message);
  else ctx.condition(reason === 'StorageOperationFailed' ? reason : 'FetchFailed', 'True', reason, message);
}

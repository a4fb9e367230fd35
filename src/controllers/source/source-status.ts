/** The conditions and events that all kinds of source share, as Flux writes them. */

import { conditionOf } from '../../api/conditions.ts';
import type { Artifact } from '../../api/status.ts';
import type { Failure } from '../../base/failure.ts';
import type { ArtifactSourceStatus } from '../../engine/artifacts/open.ts';
import { type Outcome, ready } from '../../runtime/outcome.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';
import { CHART_UNVERIFIED, Unverified } from './unverified.ts';

type SourceContext = ReconcileContext<ArtifactSourceStatus>;

export interface SourceResult<Status> {
  artifact: Artifact;
  /** The other fields of the status. They are recorded with the artifact, or not at all. */
  status?: Partial<Status>;
  /** For Ready and ArtifactInStorage. */
  message: string;
  /** For the conditions and the event. Default: `Succeeded`, and `NewArtifact` for the event of new content. */
  reason?: string;
  /** For the event of new content or of a recovery. Default: `message`. */
  announcement?: string;
  /** Whether the content is new. Default: whether the archive's digest is. */
  isNew?: boolean;
  /** What spec.verify found, if there is one. */
  verified?: string;
}

const FAILURE_CONDITIONS = ['FetchFailed', 'BuildFailed', 'StorageOperationFailed', 'IncludeUnavailable'];

/** Any other reason sets FetchFailed. */
const conditionByReason: Readonly<Record<string, string>> = {
  StorageOperationFailed: 'StorageOperationFailed',
  CopyFailure: 'StorageOperationFailed',
  ValuesFilesError: 'BuildFailed',
  DependencyBuildError: 'BuildFailed',
  ChartPackageError: 'BuildFailed',
};

export function clearFailures(status: ArtifactSourceStatus, ctx: SourceContext): void {
  ctx.clearCondition(...FAILURE_CONDITIONS, 'ArtifactOutdated');
  if (conditionOf(status, 'SourceVerified')?.status === 'False') ctx.clearCondition('SourceVerified');
}

/** Call on finding `revision`. The condition stays only if the run then fails to store it. */
export function markOutdated({ artifact }: ArtifactSourceStatus, revision: string, ctx: SourceContext): void {
  if (artifact && artifact.revision !== revision)
    ctx.condition('ArtifactOutdated', 'True', 'NewRevision', `new revision '${revision}'`);
}

/** For an artifact with the files of an unverified source, which must no longer be deployed. */
export function withdrawArtifact(ctx: SourceContext): void {
  ctx.record({ artifact: undefined });
  ctx.clearCondition('ArtifactInStorage');
}

export function markFailed(failure: Failure, ctx: SourceContext): void {
  const { reason } = failure;
  const message = ctx.describe(failure);
  if (failure.eventReason === CHART_UNVERIFIED)
    ctx.condition('BuildFailed', 'True', CHART_UNVERIFIED, message);
  if (failure instanceof Unverified) ctx.condition('SourceVerified', 'False', reason, message);
  else ctx.condition(conditionByReason[reason] ?? 'FetchFailed', 'True', reason, message);
}

/** `before` is the status that the run began with, and `stored` its artifact if that is on our disk. */
export function publish(
  result: SourceResult<object>,
  before: ArtifactSourceStatus,
  stored: Artifact | undefined,
  ctx: SourceContext,
): Outcome {
  const { artifact, status, verified, message, announcement = message, reason = 'Succeeded' } = result;
  const { revision, digest } = artifact;
  const isStored = stored?.revision === revision && stored.digest === digest;
  ctx.record({ ...status, artifact: isStored ? stored : artifact });
  ctx.clearCondition('ArtifactOutdated');
  ctx.condition('ArtifactInStorage', 'True', reason, message);
  if (verified) ctx.condition('SourceVerified', 'True', 'Succeeded', verified);
  else ctx.clearCondition('SourceVerified');

  // A lost archive may have been Flux's, which has another digest for the same files.
  const isRebuilt = !stored && before.artifact?.revision === revision;
  const { isNew = !isRebuilt && before.artifact?.digest !== digest } = result;
  if (isNew || FAILURE_CONDITIONS.some((type) => conditionOf(before, type)))
    ctx.event(
      'Normal',
      result.reason ?? (isNew ? 'NewArtifact' : reason),
      announcement,
      { revision, digest },
      { summary: `stored artifact for revision '${revision}'` },
    );
  return ready(message, { reason, quiet: true });
}

/** Fetches a suspended source's recorded revision again when its artifact is missing from disk, or unverified. */

import { conditionOf } from '../../api/conditions.ts';
import type { Kind, Resource } from '../../api/define-kind.ts';
import type { Artifact } from '../../api/status.ts';
import { canonicalJson } from '../../base/digest.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import { timestamp } from '../../base/objects.ts';
import type { ArtifactSourceStatus } from '../../engine/artifacts/open.ts';
import type { ArtifactStore } from '../../engine/artifacts/store.ts';
import { VERIFICATION_ERROR } from '../../engine/verify/signature-policy.ts';
import { RunContext, type RunParts, Superseded } from '../../runtime/context.ts';
import type { Requeue } from '../../runtime/loop.ts';
import { parseCached } from '../../runtime/observations.ts';
import { StatusDraft } from '../../runtime/status.ts';
import type { Verification } from './oci-verification.ts';
import { Unverified } from './unverified.ts';

export interface Restorer<Spec, Status> {
  /** Stores the artifact `lost` again. Throws if it can't get exactly the same files, or they fail `verification`. */
  refetch(
    source: Resource<Spec, Status>,
    lost: Artifact,
    ctx: RunContext,
    verification: Verification | undefined,
  ): Promise<Artifact>;
  /** For a kind whose artifact is verified again while it is suspended, when the policy changes. */
  verification?: {
    of(source: Resource<Spec, Status>, ctx: RunContext): Promise<Verification | undefined>;
    /** For SourceVerified. */
    message(revision: string): string;
  };
}

export function cannotRestore(why: string): Failure {
  return new Failure('RestoreFailed', why, { terminal: true });
}

/** Refuses a spec that would pick other files from the revision than those that `status` records. */
export function requireSameFilters(status: object, observed: object): void {
  const normalized = (value: unknown) => (value && canonicalJson(value) !== '[]' ? canonicalJson(value) : '');
  for (const [field, value] of Object.entries(observed)) {
    if (normalized(value) !== normalized(valueAt(status, field)))
      throw cannotRestore('the spec now selects different files');
  }
}

/** Always a later time, so that a restored artifact is a change that wakes its consumers. */
export function laterThan({ lastUpdateTime }: Artifact): string {
  return timestamp(new Date(Math.max(Date.now(), (Date.parse(lastUpdateTime) || 0) + 1000)));
}

/** Sends no event, since a source is often suspended to silence it. Its consumers quote the condition. */
export async function restoreArtifact<Spec, Status extends ArtifactSourceStatus>(
  kind: Kind<Spec, Status>,
  store: ArtifactStore,
  restorer: Restorer<Spec, Status>,
  parts: RunParts,
): Promise<Requeue> {
  const { env, object, controller } = parts;
  const ctx = new RunContext(parts);
  // An invalid spec is not reported while the object is suspended.
  if (!kind.spec.safeParse(object.spec).success) return {};
  const source = parseCached(kind, object);
  const lost = source.status.artifact;
  store.onLoss(ctx.self, ctx.wake);
  if (!lost) return {};
  const isOnDisk = (await store.findOnDisk(ctx.self, lost)) !== undefined;
  const verifier = valueAt(source.spec, 'verify') ? restorer.verification : undefined;
  if (isOnDisk && !verifier) return {};

  const draft = new StatusDraft(env.kube, env.caches.of(kind), object, controller);
  let next: Requeue = {};
  let verification: Verification | undefined;
  try {
    verification = await verifier?.of(source, ctx);
    if (!isOnDisk || !verification?.covers(lost)) {
      const artifact = await restorer.refetch(source, lost, ctx, verification);
      draft.set({ artifact: { ...lost, ...artifact, lastUpdateTime: laterThan(lost) } });
      const ready = conditionOf(source.status, 'Ready');
      const { reason, message } =
        ready?.status === 'True'
          ? ready
          : { reason: 'Succeeded', message: `stored artifact for revision '${lost.revision}'` };
      draft.setCondition('ArtifactInStorage', { status: 'True', reason, message });
    }
    const message = verifier?.message(lost.revision);
    if (message) draft.setCondition('SourceVerified', { status: 'True', reason: 'Succeeded', message });
  } catch (error) {
    ctx.signal.throwIfAborted();
    if (error instanceof Superseded) throw error;
    const failure = asFailure(error, 'RestoreFailed');
    const cause = ctx.describe(failure);
    const message = `cannot fetch ${lost.revision} again: ${cause}`;
    if (!isOnDisk)
      draft.setCondition('ArtifactInStorage', { status: 'False', reason: 'RestoreFailed', message });
    if (failure instanceof Unverified || verification?.hasPassed === false)
      draft.setCondition('SourceVerified', { status: 'False', reason: VERIFICATION_ERROR, message: cause });
    if (!failure.terminal) next = { failed: true, atLeastMs: failure.retryAfterMs };
  }
  await draft.write();
  return next;
}

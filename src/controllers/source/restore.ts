/** A suspended source keeps its revision, but its users still need the files once the disk has lost them. */
import type { CommonStatus } from '../../api/conditions.ts';
import type { Kind, Resource } from '../../api/kind.ts';
import type { Artifact } from '../../api/status.ts';
import { canonicalJson } from '../../base/digest.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import { timestamp } from '../../base/objects.ts';
import type { ArtifactStore } from '../../engine/artifacts/store.ts';
import { RunContext, type RunParts } from '../../runtime/context.ts';
import type { Next } from '../../runtime/loop.ts';
import { parseCached } from '../../runtime/observations.ts';
import { StatusDraft } from '../../runtime/status.ts';

export type SourceStatus = CommonStatus & { artifact?: Artifact };

/** Stores the files of `lost` again. It throws rather than store any others. */
export type Refetch<Spec, Status> = (
  source: Resource<Spec, Status>,
  lost: Artifact,
  ctx: RunContext,
) => Promise<Artifact>;

export function cannotRestore(why: string): Failure {
  return new Failure('RestoreFailed', why, { terminal: true });
}

/** Refuses a spec that would pick other files from the revision than those that `status` records. */
export function requireSameFilters(status: object, observed: object): void {
  const meaning = (value: unknown) => (value && canonicalJson(value) !== '[]' ? canonicalJson(value) : '');
  if (
    Object.entries(observed).some(([field, value]) => meaning(value) !== meaning(Reflect.get(status, field)))
  )
    throw cannotRestore('the spec now chooses other files');
}

/** It sends no event, since a source is often suspended to silence it. Its users quote the condition. */
export async function restore<Spec, Status extends SourceStatus>(
  kind: Kind<Spec, Status>,
  store: ArtifactStore,
  refetch: Refetch<Spec, Status>,
  parts: RunParts,
): Promise<Next> {
  const { env, object, controller } = parts;
  const ctx = new RunContext(parts);
  // A suspended object is never judged.
  if (!kind.spec.safeParse(object.spec).success) return {};
  const source = parseCached(kind, object);
  const lost = source.status.artifact;
  store.onLoss(ctx.self, ctx.wake);
  if (!lost || (await store.held(ctx.self, lost))) return {};

  const draft = new StatusDraft(env.kube, env.caches.of(kind), object, controller);
  let next: Next = {};
  try {
    const artifact = await refetch(source, lost, ctx);
    // Always later, so that the artifact's return is a change that wakes its users.
    const later = Math.max(Date.now(), (Date.parse(lost.lastUpdateTime) || 0) + 1000);
    draft.set({ artifact: { ...lost, ...artifact, lastUpdateTime: timestamp(new Date(later)) } });
    const message = `stored artifact for revision '${lost.revision}'`;
    draft.setCondition('ArtifactInStorage', { status: 'True', reason: 'Succeeded', message });
  } catch (error) {
    ctx.signal.throwIfAborted();
    const failure = asFailure(error, 'RestoreFailed');
    const message = `cannot fetch ${lost.revision} again: ${ctx.describe(failure)}`;
    draft.setCondition('ArtifactInStorage', { status: 'False', reason: 'RestoreFailed', message });
    if (!failure.terminal) next = { failed: true, atLeastMs: failure.retryAfterMs };
  }
  await draft.write();
  return next;
}

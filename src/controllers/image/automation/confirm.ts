import { ownAnnotationsOf } from '../../../api/annotations.ts';
import { GitRepository } from '../../../api/git-repository.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { type KubeObject, type ObjectName, type ObjectRef, refOf, refTo } from '../../../base/objects.ts';
import { type RunContext, Superseded } from '../../../runtime/context.ts';

/** Changes when an object is edited, suspended or deleted, but not when it is asked to reconcile. */
export function termsOf({ metadata }: Pick<KubeObject, 'metadata'>): string {
  const { uid, generation, deletionTimestamp } = metadata;
  return canonicalJson({ uid, generation, deletionTimestamp, annotations: ownAnnotationsOf({ metadata }) });
}

/**
 * Ends the run unless the automation, its GitRepository and the Grants still are what the write was planned
 * with. The next run plans with the new ones, and reports a refusal if there is one.
 */
export async function confirmWrite(source: ObjectName, sourceTerms: string, ctx: RunContext): Promise<void> {
  const confirmTerms = async (ref: ObjectRef, terms: string) => {
    const live = await ctx.kube.get(ref, { metadataOnly: true });
    if (!live || termsOf(live) !== terms) throw new Superseded();
  };
  await Promise.all([
    confirmTerms(refOf(ctx.object), termsOf(ctx.object)),
    confirmTerms(refTo(GitRepository, source), sourceTerms),
    ctx.confirmAccess(),
  ]);
}

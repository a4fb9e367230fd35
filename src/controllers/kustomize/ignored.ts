import { some } from '../../base/text.ts';
import type { Desired } from '../../engine/apply/ssa/prepare.ts';
import type { Build } from '../../engine/render/kustomize/build.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';

const IGNORED = 'ContentIgnored';
const MAX_NAMED = 20;

/** Says what in the source is not applied. As a condition, it makes one event, and none again after a restart. */
export function reportIgnored(
  build: Build,
  objects: readonly Desired[],
  ctx: Pick<ReconcileContext, 'condition' | 'clearCondition'>,
): void {
  const warnings = [build, ...objects].flatMap(({ warnings = [] }) => warnings);
  if (warnings.length === 0) ctx.clearCondition(IGNORED);
  else ctx.condition(IGNORED, 'True', IGNORED, some(warnings, MAX_NAMED, '\n'), { warn: true });
}

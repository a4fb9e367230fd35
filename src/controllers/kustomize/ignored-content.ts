import { shortList } from '../../base/text.ts';
import type { DesiredObject } from '../../engine/apply/ssa/prepare.ts';
import type { BuildResult } from '../../engine/render/kustomize/build.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';

const IGNORED = 'ContentIgnored';
const MAX_NAMED = 20;

/** Reports source content that is not applied. A condition gives one event, and none after a restart. */
export function reportIgnored(
  build: BuildResult,
  objects: readonly DesiredObject[],
  ctx: Pick<ReconcileContext, 'condition' | 'clearCondition'>,
): void {
  const warnings = [build, ...objects].flatMap(({ warnings = [] }) => warnings);
  if (warnings.length === 0) ctx.clearCondition(IGNORED);
  else ctx.condition(IGNORED, 'True', IGNORED, shortList(warnings, MAX_NAMED, '\n'), { warn: true });
}

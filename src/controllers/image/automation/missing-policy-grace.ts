/** A commit that adds a marker often adds its policy too, and the automation may see the commit first. */
import { conditionOf } from '../../../api/conditions.ts';
import { GitRepository } from '../../../api/git-repository.ts';
import { ImagePolicy } from '../../../api/image-policy.ts';
import type { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { keyOf, type ObjectName } from '../../../base/objects.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import { type MarkerProblem, policyKey } from '../../../engine/images/fields/policy-claims.ts';
import { PolicyNotFound } from '../../../engine/images/fields/policy-index.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { defineMemory } from '../../../runtime/memory.ts';

const GRACE_PERIOD_MS = 5 * 60_000;

/** When each missing policy's grace period ends. */
const waits = defineMemory(() => ({ deadlines: new Map<string, number>() }));

/** The problems that are still in their grace period, and the time until the first of these ends. */
export async function missingPolicyGrace(
  faults: readonly MarkerProblem[],
  { status }: ImageUpdateAutomation,
  checkout: { source: ObjectName; revision: string },
  ctx: RunContext,
) {
  const memory = ctx.memory(waits);
  const reported = conditionOf(status, 'MarkersResolved');
  const now = performance.now();
  const deadlines = new Map<string, number>();
  let isApplying: boolean | undefined;
  for (const { failure } of faults) {
    if (!(failure instanceof PolicyNotFound) || deadlines.has(policyKey(failure.policy))) continue;
    const key = policyKey(failure.policy);
    const wasReported = reported?.status === 'False' && reported.message.includes(`${failure.message}. `);
    let deadline = memory.deadlines.get(key) ?? (wasReported ? 0 : now + GRACE_PERIOD_MS);
    if (deadline > now) {
      isApplying ??= await isBeingApplied(checkout, ctx);
      // The run read its policies before the checkout, and this one may have been applied since.
      if (!isApplying && !(await exists(failure.policy, ctx))) deadline = 0;
    }
    deadlines.set(key, deadline);
  }
  memory.deadlines = deadlines;
  const isInGrace = ({ failure }: MarkerProblem) =>
    failure instanceof PolicyNotFound && (deadlines.get(policyKey(failure.policy)) ?? 0) > now;
  const [first] = [...deadlines.values()].filter((deadline) => deadline > now).sort((a, b) => a - b);
  return { faults: new Set(faults.filter(isInGrace)), waitMs: first && first - now };
}

async function exists(name: ObjectName, { kube }: RunContext): Promise<boolean> {
  const { apiVersion, kind } = ImagePolicy;
  return Boolean(await unlessForbidden(kube.get({ ...name, apiVersion, kind }, { metadataOnly: true })));
}

async function isBeingApplied(
  { source, revision }: { source: ObjectName; revision: string },
  ctx: RunContext,
): Promise<boolean> {
  const behind = await unlessForbidden(ctx.observeAll(Kustomization, behindView(keyOf(source), revision)));
  return Boolean(behind?.length);
}

function behindView(source: string, revision: string) {
  return ({ metadata, spec: { sourceRef, suspend }, status }: Kustomization) => {
    const used = keyOf({ name: sourceRef.name, namespace: sourceRef.namespace || metadata.namespace });
    const isUser = sourceRef.kind === GitRepository.kind && used === source && !suspend;
    return isUser && status.lastAppliedRevision !== revision ? true : undefined;
  };
}

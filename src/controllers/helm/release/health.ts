/** Helm waits with kstatus only, so the proxy shows it the results of `healthCheckExprs` as statuses. */

import { messageOf } from '../../../base/failure.ts';
import { isRecord } from '../../../base/json.ts';
import { groupOf, type KubeObject, type ObjectRef, type ObjectType } from '../../../base/objects.ts';
import { healthEvaluator } from '../../../engine/apply/health/health.ts';
import { servedAs } from '../../../engine/apply/ssa/served-kinds.ts';
import type { ProxyFilter } from '../../../engine/render/helm/runner/proxy-filter.ts';
import type { Release } from './release.ts';

/** The first is what kstatus reads of any kind. The others are for its own checks of built-in kinds. */
const CONDITIONS_BY_HEALTH: Readonly<Record<string, readonly string[]>> = {
  Current: ['Ready', 'Available', 'Complete', 'Established'],
  Failed: ['Stalled', 'Failed'],
};

/** Leaves kstatus nothing to wait for in a workload or a Service. */
const NOTHING_TO_AWAIT = {
  replicas: 0,
  progressDeadlineSeconds: undefined,
  updateStrategy: { type: 'OnDelete' },
  type: undefined,
};

/** The object, changed so that kstatus finds this health whatever its kind. */
function withHealth(object: KubeObject, kind: string, health: string, message: string): KubeObject {
  const types = CONDITIONS_BY_HEALTH[health] ?? ['Reconciling'];
  const phases: Record<string, string> = {
    Current: kind === 'Pod' ? 'Succeeded' : 'Bound',
    Failed: 'Failed',
  };
  const status = {
    observedGeneration: object.metadata.generation,
    desiredNumberScheduled: 0,
    phase: phases[health] ?? 'Pending',
    conditions: types.map((type) => ({ type, status: 'True', reason: 'HealthCheckExprs', message })),
  };
  return { ...object, spec: { ...(isRecord(object.spec) && object.spec), ...NOTHING_TO_AWAIT }, status };
}

export async function injectHealth(
  filter: ProxyFilter,
  refs: readonly ObjectRef[],
  { spec, target }: Release,
): Promise<void> {
  const rules = spec.healthCheckExprs ?? [];
  if (spec.waitStrategy?.name === 'legacy') return;
  const healthOf = healthEvaluator(rules);
  const asEvaluated =
    ({ apiVersion, kind }: ObjectType) =>
    (object: KubeObject) => {
      try {
        const { status } = healthOf({ ...object, apiVersion, kind });
        return withHealth(object, kind, status, `${status} by spec.healthCheckExprs`);
      } catch (error) {
        return withHealth(object, kind, 'Unknown', messageOf(error));
      }
    };
  for (const ref of refs) {
    const covered = rules.some(
      (rule) =>
        groupOf(rule.apiVersion) === groupOf(ref.apiVersion) && (!rule.kind || rule.kind === ref.kind),
    );
    const resource = covered && (await servedAs(ref, target.kube));
    if (resource) await filter.transform(resource, asEvaluated(ref));
  }
}

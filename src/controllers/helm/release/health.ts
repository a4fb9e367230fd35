/** Helm waits with kstatus only, so the proxy turns the results of `healthCheckExprs` into conditions. */

import { messageOf } from '../../../base/failure.ts';
import { isRecord, listAt, valueAt } from '../../../base/json.ts';
import { groupOf, type KubeObject, type ObjectRef, type ObjectType } from '../../../base/objects.ts';
import { healthEvaluator } from '../../../engine/apply/health/health.ts';
import { servedAs } from '../../../engine/apply/ssa/served-kinds.ts';
import type { ProxyFilter } from '../../../engine/render/helm/runner/proxy-filter.ts';
import type { Release } from './release.ts';

const CONDITION_BY_HEALTH: Readonly<Record<string, string>> = { Current: 'Ready', Failed: 'Stalled' };
const KSTATUS_CONDITIONS: readonly unknown[] = ['Ready', 'Stalled', 'Reconciling'];
const isKstatusCondition = (condition: unknown) => KSTATUS_CONDITIONS.includes(valueAt(condition, 'type'));

export async function injectHealthConditions(
  filter: ProxyFilter,
  refs: readonly ObjectRef[],
  { spec, target }: Release,
): Promise<void> {
  const rules = spec.healthCheckExprs ?? [];
  if (spec.waitStrategy?.name === 'legacy') return;
  const healthOf = healthEvaluator(rules);
  const withHealthCondition =
    ({ apiVersion, kind }: ObjectType) =>
    (object: KubeObject) => {
      const status = isRecord(object.status) ? object.status : {};
      const condition = { type: 'Reconciling', status: 'True', reason: 'HealthCheckExprs', message: '' };
      try {
        const health = healthOf({ ...object, apiVersion, kind }).status;
        condition.type = CONDITION_BY_HEALTH[health] ?? condition.type;
        condition.message = `${health} by spec.healthCheckExprs`;
      } catch (error) {
        condition.message = messageOf(error);
      }
      const others = listAt(status, 'conditions').filter((entry) => !isKstatusCondition(entry));
      return { ...object, status: { ...status, conditions: [condition, ...others] } };
    };
  for (const ref of refs) {
    const covered = rules.some(
      (rule) =>
        groupOf(rule.apiVersion) === groupOf(ref.apiVersion) && (!rule.kind || rule.kind === ref.kind),
    );
    const resource = covered && (await servedAs(ref, target.kube));
    if (resource) await filter.transform(resource, withHealthCondition(ref));
  }
}

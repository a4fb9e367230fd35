/** Helm waits by kstatus alone, so `healthCheckExprs` reach it as the conditions that kstatus reads. */

import { messageOf } from '../../../base/failure.ts';
import { isRecord, valueAt } from '../../../base/json.ts';
import { groupOf, type KubeObject, type ObjectRef, type ObjectType } from '../../../base/objects.ts';
import { judgeBy } from '../../../engine/apply/health/health.ts';
import { servedAs } from '../../../engine/apply/ssa/served.ts';
import type { Lens } from '../../../engine/render/helm/driver/lens.ts';
import type { Release } from './release.ts';

const SAYING: Readonly<Record<string, string>> = { Current: 'Ready', Failed: 'Stalled' };
const OWN_TYPES: readonly unknown[] = ['Ready', 'Stalled', 'Reconciling'];

export async function judgeThrough(
  lens: Lens,
  refs: readonly ObjectRef[],
  { spec, target }: Release,
): Promise<void> {
  const rules = spec.healthCheckExprs ?? [];
  if (spec.waitStrategy?.name === 'legacy') return;
  const judge = judgeBy(rules);
  const judged =
    ({ apiVersion, kind }: ObjectType) =>
    (object: KubeObject) => {
      const status = isRecord(object.status) ? object.status : {};
      const verdict = { type: 'Reconciling', status: 'True', reason: 'HealthCheckExprs', message: '' };
      try {
        const health = judge({ ...object, apiVersion, kind }).status;
        Object.assign(verdict, {
          type: SAYING[health] ?? verdict.type,
          message: `${health} by spec.healthCheckExprs`,
        });
      } catch (error) {
        verdict.message = messageOf(error);
      }
      const others = Array.isArray(status.conditions)
        ? status.conditions.filter((entry) => !OWN_TYPES.includes(valueAt(entry, 'type')))
        : [];
      return { ...object, status: { ...status, conditions: [verdict, ...others] } };
    };
  for (const ref of refs) {
    const covered = rules.some(
      (rule) =>
        groupOf(rule.apiVersion) === groupOf(ref.apiVersion) && (!rule.kind || rule.kind === ref.kind),
    );
    const resource = covered && (await servedAs(ref, target.kube));
    if (resource) await lens.alter(resource, judged(ref));
  }
}

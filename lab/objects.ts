import type { Condition } from '../src/api/conditions.ts';
import type { KubeObject } from '../src/base/objects.ts';
import type { LiveObject } from './kube-client.ts';

export function conditionIn(object: LiveObject, type: string): Condition | undefined {
  return object.status?.conditions?.find((condition) => condition.type === type);
}

/** The Ready condition, if it was observed at the current generation. */
export function currentReady(object: LiveObject): Condition | undefined {
  const ready = conditionIn(object, 'Ready');
  const generation = ready?.observedGeneration ?? object.status?.observedGeneration;
  return generation === object.metadata.generation ? ready : undefined;
}

/** The image of a workload's first container. */
export function imageOf(workload: KubeObject): string | undefined {
  const spec = workload.spec as { template?: { spec?: { containers?: { image?: string }[] } } } | undefined;
  return spec?.template?.spec?.containers?.[0]?.image;
}

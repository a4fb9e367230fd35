import { z } from 'zod';
import { choice, int64, list, text, time } from './fields.ts';

// Only the API server checks these patterns, so that stored conditions aren't validated again on every read.
export const condition = z.object({
  type: text('The aspect that this reports on, such as Ready.').max(316).meta({
    pattern:
      '^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$',
  }),
  status: choice(['True', 'False', 'Unknown'], 'Whether the condition holds.'),
  reason: text('Why, as one CamelCase word for programs.')
    .min(1)
    .max(1024)
    .meta({ pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$' }),
  message: text('Why, for people. A failure gives its cause and its fix.').max(32768),
  lastTransitionTime: time('When the condition last changed.'),
  observedGeneration: int64('The generation of the spec that this is about.').min(0).optional(),
});
export type Condition = z.infer<typeof condition>;

export const conditions = list('The current state, one entry per aspect.', condition);

/** The part of a status that the runtime writes. */
export interface CommonStatus {
  conditions?: Condition[];
  observedGeneration?: number;
  lastHandledReconcileAt?: string;
}

export function conditionOf(status: CommonStatus | undefined, type: string): Condition | undefined {
  return status?.conditions?.find((entry) => entry.type === type);
}

/** Whether the object is Ready for its current spec, not for an earlier one. */
export function isReady(object: { metadata: { generation?: number }; status: CommonStatus }): boolean {
  const ready = conditionOf(object.status, 'Ready');
  const generation = ready?.observedGeneration ?? object.status.observedGeneration;
  return ready?.status === 'True' && (generation === undefined || generation === object.metadata.generation);
}

/** The reason of Ready=False when everything was applied, but another writer keeps reverting part of it. */
export const REVERTED = 'Reverted';

/** Whether the current spec was applied and is healthy. `Reverted` counts, so it doesn't block dependents. */
export function isDeployed(object: { metadata: { generation?: number }; status: CommonStatus }): boolean {
  const ready = conditionOf(object.status, 'Ready');
  return (
    isReady(object) || (ready?.reason === REVERTED && ready.observedGeneration === object.metadata.generation)
  );
}

import { z } from 'zod';

export const condition = z.object({
  lastTransitionTime: z.string().meta({ format: 'date-time' }),
  message: z.string().max(32768),
  observedGeneration: z.number().int().min(0).meta({ format: 'int64' }).optional(),
  reason: z
    .string()
    .min(1)
    .max(1024)
    .regex(/^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$/),
  status: z.enum(['True', 'False', 'Unknown']),
  type: z.string().max(316),
});
export type Condition = z.infer<typeof condition>;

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

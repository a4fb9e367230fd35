import type { KubeObject } from '../base/objects.ts';
import { storedCondition } from './status.ts';

/** What a suspended object's status says of its latest generation. The controller does no work for it. */
export interface Suspension {
  /** A parent's health check waits until the generation is observed. */
  observed: boolean;
  /** The conditions that move to the generation, otherwise unchanged. */
  restated: readonly string[];
  acknowledgesRequest: boolean;
}

/** Flux's controllers each have their own rule, and health checks and scripts have come to rely on them. */
export function suspensionOf(object: KubeObject, controller: string): Suspension {
  const ready = storedCondition(object, 'Ready')?.status;
  const usual = { observed: ready === 'True', restated: [], acknowledgesRequest: true };
  switch (controller) {
    case 'source-controller':
      return { ...usual, observed: ready !== undefined, restated: ['Ready', 'Reconciling'] };
    case 'helm-controller':
      return { ...usual, observed: true };
    case 'kustomize-controller':
    case 'notification-controller':
      return { ...usual, restated: ready === 'False' ? ['Reconciling'] : [] };
    default:
      return {
        ...usual,
        observed: usual.observed || storedCondition(object, 'Stalled') !== undefined,
        acknowledgesRequest: controller !== 'image-automation-controller',
      };
  }
}

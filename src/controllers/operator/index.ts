import { FLUX_INSTANCE, INSTANCE_NAME, isPaused } from '../../api/flux-operator.ts';
import { Kustomization } from '../../api/kustomization.ts';
import { type KubeObject, refOf } from '../../base/objects.ts';
import type { Environment } from '../../runtime/environment.ts';
import { type LoopDefinition, userFieldsOf } from '../../runtime/loop.ts';
import { storedCondition } from '../../runtime/status.ts';
import type { OperatorFlags } from './flux-instance.ts';

/** Does what is left to do for a paused FluxInstance, which the Flux Operator no longer reads. */
export function loops({ env, flags }: { env: Environment; flags: OperatorFlags }): LoopDefinition[] {
  if (!flags.controllers.includes('kustomize')) return [];
  const { namespaces, standby } = env.settings;
  // An instance for some teams' namespaces has no FluxInstance among them, and no right to list any.
  if (namespaces.exactNames?.includes('flux-system') === false) return [];
  standby.subscribe(() => {
    for (const object of env.caches.of(FLUX_INSTANCE).list()) env.queues.wake(refOf(object));
  });
  return [
    {
      type: FLUX_INSTANCE,
      controller: 'fairlead',
      optional: true,
      handles: (object) =>
        object.metadata.name === INSTANCE_NAME && isPaused(object) && !isFluxRunning(object, env),
      // The operator writes Ready once, when it first sees the object.
      trigger: (object) => [userFieldsOf(object), storedCondition(object, 'Ready')?.reason],
      run: async (parts) => (await import('./flux-instance.ts')).reconcileInstance(parts, flags),
    },
  ];
}

function isFluxRunning({ metadata }: KubeObject, { settings }: Environment): boolean {
  return settings.standby.covers({
    apiVersion: Kustomization.apiVersion,
    kind: Kustomization.kind,
    metadata,
  });
}

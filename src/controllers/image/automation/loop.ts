import { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { timestamp } from '../../../base/objects.ts';
import type { LoopDefinition } from '../../../runtime/loop.ts';
import { defineReconciler } from '../../../runtime/reconciler.ts';
import { validate } from '../validate.ts';
import type { AutomationServices } from './automation.ts';
import { CONTROLLER } from './stages.ts';

/** The reconciler loads with the first automation, since many clusters have none. */
export function imageUpdateAutomations(services: AutomationServices): LoopDefinition {
  const load = async () => (await import('./automation.ts')).automationReconciler(services);
  let reconciler: ReturnType<typeof load> | undefined;
  return defineReconciler(ImageUpdateAutomation, {
    controller: CONTROLLER,
    validate,

    async whileInvalid(_, ctx, failure) {
      if (!ctx.routine) ctx.record({ lastAutomationRunTime: timestamp() });
      throw failure;
    },

    async reconcile(automation, ctx) {
      reconciler ??= load();
      return (await reconciler)(automation, ctx);
    },
  });
}

import { FINALIZER } from '../../api/annotations.ts';
import { isSuspended } from '../../api/common-fields.ts';
import type { Kind, Resource } from '../../api/define-kind.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { RunContext, Superseded } from '../../runtime/context.ts';
import { REPEAT_WARNING_MS } from '../../runtime/events.ts';
import { guardedPatch } from '../../runtime/guarded-write.ts';
import type { LoopDefinition, Requeue } from '../../runtime/loop.ts';
import { parseCached } from '../../runtime/observations.ts';
import { specErrorsOf } from '../../runtime/validation.ts';
import { validate } from './validate.ts';
import { NOTIFICATION_CONTROLLER, recordWarning } from './warnings.ts';

/** A loop for a kind that has no status: what would be Ready=False is a Warning event. */
export function defineStatuslessLoop<Spec, Status>(
  kind: Kind<Spec, Status>,
  work: (self: Resource<Spec, Status>, ctx: RunContext) => Promise<Requeue>,
): LoopDefinition {
  return {
    type: kind,
    controller: NOTIFICATION_CONTROLLER,
    async run(parts) {
      const { object } = parts;
      const ctx = new RunContext(parts);
      if (object.metadata.deletionTimestamp) return removeFinalizer(object, ctx);
      if (isSuspended(object)) return {};
      try {
        const errors = specErrorsOf(kind, object, validate);
        for (const { failure, blocking } of errors) {
          if (blocking) throw failure;
          recordWarning(ctx, failure);
        }
        const next = await work(parseCached(kind, object), ctx);
        return errors.length > 0 ? { afterMs: REPEAT_WARNING_MS, ...next } : next;
      } catch (error) {
        ctx.signal.throwIfAborted();
        if (error instanceof Superseded) throw error;
        recordWarning(ctx, asFailure(error, 'InvalidConfig'));
        return error instanceof Failure && error.terminal ? { afterMs: REPEAT_WARNING_MS } : { failed: true };
      }
    },
  };
}

/** Fairlead adds no finalizer to these kinds, but Flux does. */
async function removeFinalizer(object: KubeObject, { kube }: RunContext): Promise<Requeue> {
  const change = ({ metadata: { finalizers = [] } }: KubeObject) =>
    finalizers.includes(FINALIZER)
      ? { metadata: { finalizers: finalizers.filter((name) => name !== FINALIZER) } }
      : undefined;
  await guardedPatch(kube, object, change, { fieldManager: NOTIFICATION_CONTROLLER });
  return {};
}

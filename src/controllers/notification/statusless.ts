import { checkAnnotations, FINALIZER } from '../../api/annotations.ts';
import type { Kind, Resource } from '../../api/kind.ts';
import { unknownFields } from '../../api/parse.ts';
import { Failure, unsupported } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';
import { some } from '../../base/text.ts';
import { RunContext } from '../../runtime/context.ts';
import { guardedPatch } from '../../runtime/guarded-write.ts';
import type { LoopDefinition, Next } from '../../runtime/loop.ts';
import { parseCached } from '../../runtime/observations.ts';
import { CONTROLLER, REPEAT_WARNING_MS, warn } from './warnings.ts';

/** A loop for a kind that has no status: what would be Ready=False is a Warning event. */
export function defineStatusless<Spec, Status>(
  kind: Kind<Spec, Status>,
  work: (self: Resource<Spec, Status>, ctx: RunContext) => Promise<Next>,
): LoopDefinition {
  return {
    type: kind,
    controller: CONTROLLER,
    async run(parts) {
      const { object } = parts;
      const ctx = new RunContext(parts);
      if (object.metadata.deletionTimestamp) return releaseFinalizer(object, ctx);
      if (valueAt(object, 'spec', 'suspend') === true) return {};
      try {
        checkAnnotations(object);
        const unknown = unknownFields(kind, object);
        if (unknown.length > 0) throw unsupported(some(unknown));
        return await work(parseCached(kind, object), ctx);
      } catch (error) {
        ctx.signal.throwIfAborted();
        warn(ctx, error, 'InvalidConfig');
        return error instanceof Failure && error.terminal ? { afterMs: REPEAT_WARNING_MS } : { failed: true };
      }
    },
  };
}

/** We add none, but Flux does. */
async function releaseFinalizer(object: KubeObject, { kube }: RunContext): Promise<Next> {
  const change = ({ metadata: { finalizers = [] } }: KubeObject) =>
    finalizers.includes(FINALIZER)
      ? { metadata: { finalizers: finalizers.filter((name) => name !== FINALIZER) } }
      : undefined;
  await guardedPatch(kube, object, change, { fieldManager: CONTROLLER });
  return {};
}

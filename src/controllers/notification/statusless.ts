import { CONDITIONS, FINALIZER } from '../../api/annotations.ts';
import { isSuspended } from '../../api/common-fields.ts';
import type { Kind, Resource } from '../../api/define-kind.ts';
import { Provider } from '../../api/provider.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { RunContext, Superseded } from '../../runtime/context.ts';
import { REPEAT_WARNING_MS } from '../../runtime/events.ts';
import { guardedPatch } from '../../runtime/guarded-write.ts';
import { type LoopDefinition, type Requeue, userFieldsOf } from '../../runtime/loop.ts';
import { parseCached } from '../../runtime/observations.ts';
import { specErrorsOf } from '../../runtime/validation.ts';
import { storeFailures } from './stored-failure.ts';
import { validate } from './validate.ts';
import { NOTIFICATION_CONTROLLER, recordWarning } from './warnings.ts';

export interface StatuslessResult {
  /** When to run again. */
  afterMs?: number | undefined;
  /** What doesn't work, though the run came to its end. The run has warned of each. */
  failures?: readonly Failure[];
}

/** A loop for a kind that has no status: what would be Ready=False is a Warning event, and an annotation. */
export function defineStatuslessLoop<Spec, Status>(
  kind: Kind<Spec, Status>,
  work: (self: Resource<Spec, Status>, ctx: RunContext) => Promise<StatuslessResult>,
): LoopDefinition {
  const attempt = async (object: KubeObject, ctx: RunContext): Promise<[Requeue, Failure[]]> => {
    try {
      const errors = specErrorsOf(kind, object, validate);
      for (const { failure, blocking } of errors) {
        if (blocking) throw failure;
        recordWarning(ctx, failure);
      }
      const { afterMs, failures = [] } = await work(parseCached(kind, object), ctx);
      const all = [...failures, ...errors.map(({ failure }) => failure)];
      return [{ afterMs: afterMs ?? (all.length > 0 ? REPEAT_WARNING_MS : undefined) }, all];
    } catch (error) {
      ctx.signal.throwIfAborted();
      if (error instanceof Superseded) throw error;
      const failure = asFailure(error, 'InvalidConfig');
      recordWarning(ctx, failure);
      const isTerminal = error instanceof Failure && error.terminal;
      return [isTerminal ? { afterMs: REPEAT_WARNING_MS } : { failed: true }, [failure]];
    }
  };
  return {
    type: kind,
    controller: NOTIFICATION_CONTROLLER,
    trigger(object) {
      const { [CONDITIONS]: _own, ...annotations } = object.metadata.annotations ?? {};
      return userFieldsOf({ ...object, metadata: { ...object.metadata, annotations } });
    },
    async run(parts) {
      const { object, env } = parts;
      const ctx = new RunContext(parts);
      if (object.metadata.deletionTimestamp) return removeFinalizer(object, ctx);
      if (isSuspended(object)) return {};
      const [next, failures] = await attempt(object, ctx);
      // Flux's controller sends for the same Alert, with its own identity and network, and may well succeed.
      const isFluxs = env.settings.standby.covers(asProvider(object));
      await storeFailures(isFluxs ? [] : failures, env.caches.of(kind), ctx);
      return next;
    },
  };
}

/** Fairlead never stands by for an Alert, so it asks whether it would for a Provider in its place. */
export const asProvider = (object: KubeObject): KubeObject => ({ ...object, kind: Provider.kind });

/** Fairlead adds no finalizer to these kinds, but Flux does. */
async function removeFinalizer(object: KubeObject, { kube }: RunContext): Promise<Requeue> {
  const change = ({ metadata: { finalizers = [] } }: KubeObject) =>
    finalizers.includes(FINALIZER)
      ? { metadata: { finalizers: finalizers.filter((name) => name !== FINALIZER) } }
      : undefined;
  await guardedPatch(kube, object, change, { fieldManager: NOTIFICATION_CONTROLLER });
  return {};
}

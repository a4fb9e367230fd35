import { REQUESTED_AT } from '../../../api/annotations.ts';
import { findKind } from '../../../api/kinds.ts';
import type { Receiver } from '../../../api/receiver.ts';
import { matchesSelector } from '../../../api/selectors.ts';
import { createYielder, mapLimited } from '../../../base/concurrency.ts';
import { Failure, unsupported } from '../../../base/failure.ts';
import { formatRef, type KubeObject, type ObjectRef, refOf } from '../../../base/objects.ts';
import { type CelExpression, compileCel } from '../../../dialects/cel.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { NOTIFICATION_CONTROLLER } from '../warnings.ts';

const MAX_CONCURRENT_WRITES = 8;

/** One entry of `spec.resources`. Its name may be `*`. */
export interface ReceiverTarget {
  ref: ObjectRef;
  matchLabels?: Record<string, string>;
  filters: readonly CelExpression[];
}

/** Throws for an entry of `spec.resources` that is invalid. */
export function parseTarget(
  entry: Receiver['spec']['resources'][number],
  index: number,
  { spec, metadata }: Receiver,
): ReceiverTarget {
  const { kind, name, namespace, matchLabels, filter } = entry;
  const apiVersion = findKind(kind)?.apiVersion;
  if (!apiVersion) throw unsupported(`spec.resources[${index}].kind ${kind}`, 'Remove that entry');
  if (name === '*' && !matchLabels) {
    throw new Failure('InvalidSpec', `spec.resources[${index}] has the name * and no matchLabels`, {
      fix: 'Set matchLabels; {} selects every object of the kind',
      terminal: true,
    });
  }
  const filters = [spec.resourceFilter, filter].flatMap((source) => (source ? [compileFilter(source)] : []));
  return {
    ref: { apiVersion, kind, name, namespace: namespace || metadata.namespace },
    matchLabels,
    filters,
  };
}

export function compileFilter(source: string): CelExpression {
  return compileCel(source, ['res', 'req']);
}

/** Throws unless the Receiver has access to every target. */
export async function receiverTargets(self: Receiver, ctx: RunContext): Promise<ReceiverTarget[]> {
  const targets = self.spec.resources.map((entry, index) => parseTarget(entry, index, self));
  for (const { ref } of targets) await ctx.access(ref);
  return targets;
}

/** Requests a reconcile of the target's objects. The payload only filters them, and is never written to one. */
export async function triggerTarget(
  target: ReceiverTarget,
  payload: unknown,
  ctx: RunContext,
): Promise<number> {
  const maybeYield = createYielder();
  const chosen: KubeObject[] = [];
  for (const res of await candidatesOf(target, ctx)) {
    await maybeYield();
    const { allowed } = await ctx.decide(refOf(res));
    if (allowed && target.filters.every((filter) => filter.evaluateBoolean({ res, req: payload })))
      chosen.push(res);
  }
  const request = { metadata: { annotations: { [REQUESTED_AT]: new Date().toISOString() } } };
  await mapLimited(chosen, MAX_CONCURRENT_WRITES, (object) =>
    ctx.kube.patch(refOf(object), 'merge', request, { fieldManager: NOTIFICATION_CONTROLLER }),
  );
  return chosen.length;
}

async function candidatesOf(
  { ref, matchLabels }: ReceiverTarget,
  { kube }: RunContext,
): Promise<KubeObject[]> {
  if (ref.name === '*') {
    const all = await kube.list(ref, { namespace: ref.namespace, metadataOnly: true });
    return all.filter(({ metadata }) => matchesSelector(metadata.labels, { matchLabels }));
  }
  const object = await kube.get(ref, { metadataOnly: true });
  if (object) return [object];
  throw new Failure('ResourceNotFound', `a webhook came for ${formatRef(ref)}, which doesn't exist`, {
    fix: 'Create it, or correct spec.resources',
  });
}

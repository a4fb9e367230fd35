import { REQUESTED_AT } from '../../../api/annotations.ts';
import { OPERATOR_API } from '../../../api/flux-operator.ts';
import { findKind } from '../../../api/kinds.ts';
import type { Receiver } from '../../../api/receiver.ts';
import { matchesSelector } from '../../../api/selectors.ts';
import { createYielder, mapLimited } from '../../../base/concurrency.ts';
import { Failure, orFailure } from '../../../base/failure.ts';
import { formatRef, type KubeObject, type ObjectRef, refOf } from '../../../base/objects.ts';
import { partialValue, withheldField } from '../../../dialects/cel/partial.ts';
import { type CelExpression, compileCel } from '../../../dialects/cel.ts';
import { STATUS_FIELDS } from '../../../runtime/access/visible-fields.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { NOTIFICATION_CONTROLLER } from '../warnings.ts';

const MAX_CONCURRENT_WRITES = 8;

/** One entry of `spec.resources`. Its name may be `*`. */
export interface ReceiverTarget {
  ref: ObjectRef;
  matchLabels?: Record<string, string>;
  filters: readonly CelExpression[];
}

export function receiverTargets({ spec, metadata }: Receiver): ReceiverTarget[] {
  return spec.resources.map(({ kind, name, namespace, matchLabels, filter }) => ({
    ref: {
      apiVersion: findKind(kind)?.apiVersion ?? OPERATOR_API,
      kind,
      name,
      namespace: namespace || metadata.namespace,
    },
    matchLabels,
    filters: [spec.resourceFilter, filter].flatMap((source) => compileFilter(source, spec) ?? []),
  }));
}

export function compileFilter(source: string | undefined, { type }: Receiver['spec']) {
  const variables = ['res', 'req', ...(type === 'generic-oidc' ? ['claims'] : [])];
  return source ? compileCel(source, variables, { numbers: 'double', gives: 'bool' }) : undefined;
}

export function checkSelection({
  kind,
  name,
  matchLabels,
}: {
  kind: string;
  name: string;
  matchLabels?: object;
}) {
  if (name !== '*' || matchLabels) return;
  throw new Failure('InvalidSpec', `spec.resources has ${kind} with the name * and no matchLabels`, {
    fix: 'Set matchLabels; {} selects every object of the kind',
    terminal: true,
  });
}

/** Throws if the Receiver can't trigger this target. Its other targets still work. */
export async function checkTarget({ ref, matchLabels }: ReceiverTarget, ctx: RunContext): Promise<void> {
  checkSelection({ ...ref, matchLabels });
  await ctx.access(ref, { use: 'status' });
}

/** Requests a reconcile of the target's objects. The webhook only filters them, and is never written to one. */
export async function triggerTarget(
  target: ReceiverTarget,
  webhook: { req: unknown; claims?: unknown },
  ctx: RunContext,
): Promise<{ triggered: number; failure?: Failure }> {
  await checkTarget(target, ctx);
  const maybeYield = createYielder();
  const chosen: KubeObject[] = [];
  let failure: Failure | undefined;
  for (const res of await candidatesOf(target, ctx)) {
    await maybeYield();
    if (!(await ctx.decide(refOf(res), { use: 'status' })).allowed) continue;
    // One object that lacks a field which a filter reads must not hold back the others.
    const passes = await orFailure(() => passesFilters(res, target, webhook, ctx));
    if (passes instanceof Failure) failure ??= passes.wrap(formatRef(refOf(res)));
    else if (passes) chosen.push(res);
  }
  const request = { metadata: { annotations: { [REQUESTED_AT]: new Date().toISOString() } } };
  await mapLimited(chosen, MAX_CONCURRENT_WRITES, (object) =>
    ctx.kube.patch(refOf(object), 'merge', request, { fieldManager: NOTIFICATION_CONTROLLER }),
  );
  return { triggered: chosen.length, failure };
}

/** The filters see only as much of the object as is granted. */
async function passesFilters(
  object: KubeObject,
  { filters }: ReceiverTarget,
  webhook: object,
  ctx: RunContext,
): Promise<boolean> {
  const mayRead = (await ctx.decide(refOf(object))).allowed;
  const res = mayRead ? object : partialValue(object, STATUS_FIELDS, 'res', 'double');
  try {
    return filters.every((filter) => filter.evaluateBoolean({ res, ...webhook }));
  } catch (error) {
    const field = withheldField(error);
    if (!field) throw error;
    throw new Failure('AccessDenied', `a filter reads ${field}, which access: status doesn't show`, {
      // `access: read` would show it, and with it the object's files.
      fix: 'Filter by name or labels',
    });
  }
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

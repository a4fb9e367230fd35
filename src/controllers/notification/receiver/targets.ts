import { REQUESTED_AT } from '../../../api/annotations.ts';
import { findKind } from '../../../api/kinds.ts';
import type { Receiver } from '../../../api/receiver.ts';
import { matchesSelector } from '../../../api/selectors.ts';
import { mapLimited, pacer } from '../../../base/concurrency.ts';
import { Failure, unsupported } from '../../../base/failure.ts';
import { type KubeObject, labelOf, type ObjectRef, refOf } from '../../../base/objects.ts';
import { type CelExpression, compileCel } from '../../../dialects/cel.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { CONTROLLER } from '../warnings.ts';

const WRITES_AT_ONCE = 8;

/** One entry of `spec.resources`. Its name may be `*`. */
export interface Target {
  ref: ObjectRef;
  matchLabels?: Record<string, string>;
  filters: readonly CelExpression[];
}

export function apiVersionOf(kind: string, index: number): string {
  const known = findKind(kind);
  if (known) return known.apiVersion;
  throw unsupported(`spec.resources[${index}].kind ${kind}`, 'Remove that entry');
}

/** Throws unless the Receiver may use them all. */
export async function targetsOf({ spec }: Receiver, ctx: RunContext): Promise<Target[]> {
  const targets: Target[] = [];
  for (const [index, { kind, name, namespace, matchLabels, filter }] of spec.resources.entries()) {
    const apiVersion = apiVersionOf(kind, index);
    if (name === '*' && !matchLabels) {
      throw new Failure('InvalidSpec', `spec.resources[${index}] has the name * and no matchLabels`, {
        fix: 'Set matchLabels; {} selects every object of the kind',
        terminal: true,
      });
    }
    const filters = [spec.resourceFilter, filter].flatMap((source) =>
      source ? [compileCel(source, ['res', 'req'])] : [],
    );
    const access = await ctx.access({ kind, name, namespace });
    targets.push({ ref: { apiVersion, kind, name, namespace: access.namespace }, matchLabels, filters });
  }
  return targets;
}

/** Asks for a reconcile of what a target selects. The payload can narrow that, and reaches no object. */
export async function prompt(target: Target, payload: unknown, ctx: RunContext): Promise<number> {
  const pace = pacer();
  const chosen: KubeObject[] = [];
  for (const res of await candidatesOf(target, ctx)) {
    await pace();
    const { allowed } = await ctx.decide(refOf(res));
    if (allowed && target.filters.every((filter) => filter.evaluateBoolean({ res, req: payload })))
      chosen.push(res);
  }
  const request = { metadata: { annotations: { [REQUESTED_AT]: new Date().toISOString() } } };
  await mapLimited(chosen, WRITES_AT_ONCE, (object) =>
    ctx.kube.patch(refOf(object), 'merge', request, { fieldManager: CONTROLLER }),
  );
  return chosen.length;
}

async function candidatesOf({ ref, matchLabels }: Target, { kube }: RunContext): Promise<KubeObject[]> {
  if (ref.name === '*') {
    const all = await kube.list(ref, { namespace: ref.namespace, metadataOnly: true });
    return all.filter(({ metadata }) => matchesSelector(metadata.labels, { matchLabels }));
  }
  const object = await kube.get(ref, { metadataOnly: true });
  if (object) return [object];
  throw new Failure('ResourceNotFound', `a webhook came for ${labelOf(ref)}, which doesn't exist`, {
    fix: 'Create it, or correct spec.resources',
  });
}

import type { Kind, Resource } from '../../../api/define-kind.ts';
import { Failure, messageOf, orFailure } from '../../../base/failure.ts';
import { formatRef } from '../../../base/objects.ts';
import { partialValue, type VisibleFields, withheldField } from '../../../dialects/cel/partial.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';
import { mayReadMessages } from '../../../runtime/access/messages.ts';
import { FIELDS_WITHOUT_MESSAGES, STATUS_FIELDS } from '../../../runtime/access/visible-fields.ts';
import type { RunContext } from '../../../runtime/context.ts';
import type { Predicate } from './expression.ts';

export const NOT_FOUND = 'not found. Create it, or remove it from spec.dependsOn';

/** Why the dependency doesn't pass its `readyExpr`, if it doesn't. The expression sees only what is granted. */
export async function unmetReadyExpr(
  kind: Kind,
  ref: ObjectId,
  holds: Predicate,
  self: Resource,
  ctx: RunContext,
): Promise<string | undefined> {
  const view = evaluation(holds, self, await visibleFields(kind, ref, ctx));
  const { problem, withheld } = await ctx.observe(kind, ref, view, { use: 'status' });
  if (!withheld) return problem;
  const subject = `a readyExpr reads ${withheld}`;
  const isMessage = withheld === 'dep.status.conditions[].message';
  const refusal = isMessage ? undefined : await orFailure(() => ctx.access(ref));
  if (refusal instanceof Failure) throw refusal.wrap(`${subject}, which access: status doesn't show`);
  throw new Failure('AccessDenied', `${subject}, which can quote the files of ${formatRef(ref)}`, {
    fix: "Test the condition's type, status or reason instead",
    terminal: true,
  });
}

async function visibleFields(kind: Kind, ref: ObjectId, ctx: RunContext): Promise<VisibleFields> {
  const reading = await ctx.decide(ref);
  if (!reading.allowed) return STATUS_FIELDS;
  if (reading.by !== 'Grant') return true;
  return (await mayReadMessages(ref, await ctx.observe(kind, ref, specOf), ctx)) || FIELDS_WITHOUT_MESSAGES;
}

// These views outlive the run. They are defined here so that they can't capture its context.

function specOf(object: Resource | undefined): unknown {
  return object?.spec;
}

function evaluation(holds: Predicate, self: Resource, fields: VisibleFields) {
  return (dependency: Resource | undefined): { problem?: string; withheld?: string | undefined } => {
    if (!dependency) return { problem: NOT_FOUND };
    try {
      const dep = fields === true ? dependency : partialValue(dependency, fields, 'dep', 'int');
      return holds({ self, dep }) ? {} : { problem: 'is not ready according to readyExpr eval' };
    } catch (error) {
      return { problem: `can't be checked yet: ${messageOf(error)}`, withheld: withheldField(error) };
    }
  };
}

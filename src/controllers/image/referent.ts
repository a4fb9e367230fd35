import { Failure } from '../../base/failure.ts';
import { formatRef, type ObjectName } from '../../base/objects.ts';
import { waitOrContinue } from '../../engine/apply/wait.ts';
import type { RunContext } from '../../runtime/context.ts';

/** Objects that are applied together arrive one by one, and that must raise no alert. */
const ARRIVAL_MS = 2000;

/** The failure for an observed object that doesn't exist. Throws Superseded if it appears soon after a change. */
export async function missingReferent(
  ctx: RunContext,
  reason: string,
  field: string,
  ref: ObjectName & { kind: string },
): Promise<Failure> {
  if (!ctx.routine) await waitOrContinue(ctx, ARRIVAL_MS);
  const name = formatRef({ ...ref, namespace: ref.namespace || ctx.self.namespace });
  return new Failure(reason, `${name} doesn't exist`, { fix: `Create it, or correct ${field}` });
}

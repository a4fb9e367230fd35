/** An Application gets events but no status. */
import type { Fault } from '../../api/application-report.ts';
import { fingerprint } from '../../base/digest.ts';
import { shortList } from '../../base/text.ts';
import { withGrantHint } from '../../runtime/access/access-denied.ts';
import {
  REFUSAL_ENDED,
  REFUSAL_FIX,
  REFUSAL_GRANT,
  REFUSAL_ID,
} from '../../runtime/access/refusal-events.ts';
import type { RunContext } from '../../runtime/context.ts';
import { REPEAT_WARNING_MS } from '../../runtime/events.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { describeChange, type UpdateResult } from './update-result.ts';

interface SentEvents {
  /** The messages of the last run. */
  messages: ReadonlySet<string>;
  /** When each refusal that hasn't ended was last sent, by its message. */
  refusals: Map<string, number>;
}

const sentEvents = defineMemory<SentEvents>(() => ({ messages: new Set(), refusals: new Map() }));

/** A problem is reported again only if it changes or recurs, or if it is a refusal. */
export function emitEvents({ updates, deployed, problems, skipped }: UpdateResult, ctx: RunContext): void {
  const sent = ctx.memory(sentEvents);
  if (updates.length > 0)
    ctx.event('Normal', 'ImagesWritten', `Set ${updates.map(describeChange).join('; ')}`);
  if (deployed.length > 0)
    ctx.event('Normal', 'ImagesUpdated', `Argo CD has deployed ${deployed.join('; ')}`);
  const described = problems
    .map(withGrantHint)
    .map((problem) => ({
      reason: problem.reason,
      message: ctx.describe(problem),
      fix: problem.fix && ctx.describe(problem.fix),
      grant: problem.grant,
    }))
    .sort((a, b) => a.message.localeCompare(b.message));
  for (const problem of described) {
    const { reason, message } = problem;
    if (reason === 'AccessDenied') emitRefusal(problem, ctx);
    else if (!sent.messages.has(message)) ctx.event('Warning', reason, message);
  }
  const skip = `Skipped ${shortList(skipped)}, which Argo CD does not report among the Application's images. Set force-update if no Pod shows it, as for a CronJob`;
  if (skipped.length > 0 && !sent.messages.has(skip)) ctx.event('Normal', 'ImageNotInUse', skip);
  sent.messages = new Set([skip, ...described.map(({ message }) => message)]);
  // A run that a passing fault has stopped may not have come as far as the refusal.
  if (problems.every(({ terminal }) => terminal)) endRefusals(ctx, sent.messages);
}

/** `trace` and `access` read the refusal from its event, so it is sent again before Kubernetes deletes that. */
function emitRefusal({ reason, message, fix, grant }: Omit<Fault, 'step'>, ctx: RunContext): void {
  const { refusals } = ctx.memory(sentEvents);
  if (performance.now() - (refusals.get(message) ?? -Infinity) < REPEAT_WARNING_MS) return;
  refusals.set(message, performance.now());
  ctx.event('Warning', reason, message, {
    [REFUSAL_ID]: fingerprint(message),
    ...(fix && { [REFUSAL_FIX]: fix }),
    ...(grant && { [REFUSAL_GRANT]: JSON.stringify(grant) }),
  });
}

/** Reports the end of each refusal whose message isn't in `current`. */
function endRefusals(ctx: RunContext, current: ReadonlySet<string>): void {
  const { refusals } = ctx.memory(sentEvents);
  for (const message of refusals.keys()) {
    if (current.has(message)) continue;
    refusals.delete(message);
    ctx.event('Normal', REFUSAL_ENDED, 'An earlier refusal no longer applies', {
      [REFUSAL_ID]: fingerprint(message),
    });
  }
}

/** For an Application that is no longer followed. Nothing is written to it, not even an event. */
export function forgetEvents(ctx: RunContext): void {
  Object.assign(ctx.memory(sentEvents), { messages: new Set(), refusals: new Map() });
}

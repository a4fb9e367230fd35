/** An Application's events say what has changed in its report. */
import { describeFault, faultsOf, RECOVERED, type ReportStatus } from '../../api/application-report.ts';
import { conditionOf } from '../../api/conditions.ts';
import { shortList } from '../../base/text.ts';
import type { RunContext } from '../../runtime/context.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { withoutVarying } from './steady-texts.ts';
import { describeChange, type UpdateResult } from './update-result.ts';

const sentEvents = defineMemory(() => ({ notices: new Set<string>() }));

/** A rollout can lie between the end of a fault and Ready. */
const recovery = defineMemory(() => ({ isDue: false }));

/** As for other kinds, a fault is stored as an event once, and repeated only to the Providers that need that. */
export function emitEvents(
  { updates, deployed, notices }: UpdateResult,
  status: ReportStatus,
  previous: ReportStatus | undefined,
  ctx: RunContext,
): void {
  if (updates.length > 0)
    ctx.event('Normal', 'ImagesWritten', `Set ${updates.map(describeChange).join('; ')}`);
  if (deployed.length > 0)
    ctx.event('Normal', 'ImagesUpdated', `Argo CD has deployed ${deployed.join('; ')}`);
  const sent = ctx.memory(sentEvents);
  for (const { reason, message } of notices)
    if (!sent.notices.has(withoutVarying(message))) ctx.event('Normal', reason, message);
  sent.notices = new Set(notices.map(({ message }) => withoutVarying(message)));

  const [skipped, skippedBefore] = [skippedIn(status), skippedIn(previous)];
  if (skipped.some((image) => !skippedBefore.includes(image))) {
    const message = `Skipped ${shortList(skipped)}, which Argo CD does not report among the Application's images. Set force-update if no Pod shows it, as for a CronJob`;
    ctx.event('Normal', 'ImageNotInUse', message);
  }

  const known = new Set(faultsOf(previous ?? {}).map(describeFault));
  for (const fault of faultsOf(status)) {
    const message = describeFault(fault);
    ctx.event('Warning', fault.reason, message, {}, { repeat: known.has(message) });
  }

  const state = ctx.memory(recovery);
  const ready = conditionOf(status, 'Ready');
  state.isDue ||= known.size > 0;
  if (!state.isDue || ready?.status !== 'True') return;
  state.isDue = false;
  ctx.event('Normal', RECOVERED, `The faults have ended. ${ready.message}`);
}

function skippedIn(status: ReportStatus | undefined): string[] {
  return (status?.images ?? []).flatMap(({ phase, image }) => (phase === 'Skipped' ? image : []));
}

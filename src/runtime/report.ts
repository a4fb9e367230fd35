/** Decides what a run's result says in the status and in events. `Reporter` writes it. */
import { type Failure, withFix } from '../base/failure.ts';
import { withGrantHint } from './access/access-denied.ts';
import type { ObjectEvent } from './events.ts';
import type { Outcome } from './outcome.ts';
import type { ReconcileContext } from './reconcile-context.ts';
import { type ConditionState, grantsCondition, storedCondition } from './status.ts';

/** Each condition that is absent here is removed from the status. */
export interface Report {
  ready: ConditionState;
  stalled?: ConditionState | undefined;
  reconciling?: ConditionState | undefined;
  fixSuggested?: ConditionState | undefined;
  grantSuggested?: ConditionState | undefined;
  /** As in Flux, a generation counts as observed once nothing more will be tried for it. */
  observed: boolean;
  /** Has Ready's reason by default. */
  event?: (Pick<ObjectEvent, 'type' | 'message' | 'summary'> & { reason?: string | undefined }) | undefined;
}

type ReportContext = Pick<
  ReconcileContext,
  'object' | 'unfinished' | 'suggestedGrants' | 'describe' | 'redactInfo'
>;

const readyStatuses = { ready: 'True', waiting: 'False', progressing: 'Unknown' } as const;

/** Undefined for an object that has no conditions. */
export function outcomeReport(outcome: Outcome, ctx: ReportContext): Report | undefined {
  const { state, reason, fix } = outcome;
  if (state === 'inert') return undefined;
  const message =
    state === 'ready' ? ctx.redactInfo(outcome.message) : ctx.describe(withFix(outcome.message, fix));
  const observed = state === 'ready' || outcome.final === true;
  const isIdle = outcome.beforeWork && !storedCondition(ctx.object, 'Reconciling');
  const progress = state === 'waiting' ? 'ProgressingWithRetry' : 'Progressing';
  const event = {
    type: outcome.eventType ?? 'Normal',
    message: outcome.eventMessage ?? message,
    summary: outcome.summary,
  };
  return {
    ready: { status: readyStatuses[state], reason, message },
    reconciling: observed || isIdle ? undefined : { ...isTrue(progress, message), ...ctx.unfinished },
    fixSuggested: fix ? isTrue(reason, ctx.describe(fix)) : undefined,
    grantSuggested: suggesting(undefined, ctx),
    observed,
    event: outcome.quiet ? undefined : event,
  };
}

export function failureReport(failure: Failure, ctx: ReportContext): Report {
  const { reason, terminal, stalledReason, stalledMessage } = failure;
  const { fix } = withGrantHint(failure);
  const message = ctx.describe(failure);
  return {
    ready: { status: 'False', reason, message },
    stalled: terminal ? isTrue(stalledReason ?? reason, stalledMessage ?? message) : undefined,
    reconciling: terminal ? undefined : { ...isTrue('ProgressingWithRetry', message), ...ctx.unfinished },
    fixSuggested: fix ? isTrue(reason, ctx.describe(fix)) : undefined,
    grantSuggested: suggesting(failure, ctx),
    observed: terminal,
    event: failure.quiet
      ? undefined
      : { type: 'Warning', reason: failure.eventReason, message, summary: failure.summary },
  };
}

/** A Grant is built from no Secret, and is not masked: a mask in it would be a pattern that matches every name. */
function suggesting(failure: Failure | undefined, ctx: ReportContext): ConditionState | undefined {
  const grants = [failure?.grant ?? [], ctx.suggestedGrants].flat();
  return grantsCondition(
    failure?.grant ? failure.reason : 'PartlyDenied',
    grants.map((grant) => JSON.stringify(grant)),
  );
}

function isTrue(reason: string, message: string): ConditionState {
  return { status: 'True', reason, message };
}

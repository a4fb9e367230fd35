import { asFailure } from '../../../base/failure.ts';
import { UNREACHABLE } from '../../../clients/kube/errors.ts';
import { Superseded } from '../../../runtime/context.ts';

export const CONTROLLER = 'image-automation-controller';

/** Flux reports a failure by the stage that it ended, and Alerts filter on these reasons and words. */
const stages = {
  configure: { reason: 'SourceManagerFailed', subject: 'failed configuring source manager' },
  checkout: { reason: 'GitOperationFailed', subject: 'failed to checkout source' },
  edit: { reason: 'UpdateFailed', subject: 'failed to apply policies' },
  push: { reason: 'GitOperationFailed', subject: 'failed to update source' },
};

export type AutomationStage = keyof typeof stages;

/** Neither the API server nor the forge belongs to a stage. */
const OWN_REASONS = [UNREACHABLE, 'PullRequestFailed'];

/** Throws `error` as a failure of that stage. A failure that stalls the automation keeps its own reason. */
export function failIn(stage: AutomationStage, error: unknown): never {
  if (error instanceof Superseded) throw error;
  const { reason, subject } = stages[stage];
  const failure = asFailure(error, reason);
  throw failure.terminal || OWN_REASONS.includes(failure.reason) ? failure : failure.wrap(subject, reason);
}

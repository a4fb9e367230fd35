import { causeAndFix, Failure, type FailureCode } from '../../base/failure.ts';
import { UNREACHABLE } from '../../clients/kube/errors.ts';

/** A step of fetching a source, as Flux reports its failure. */
export interface FetchStep {
  reason: string;
  /** Flux's first words, which Alerts filter on. */
  opening?: string;
  /** Default: as the cause says. */
  terminal?: boolean;
}

/** Faults of the object's settings or of Fairlead's surroundings, whichever step runs into them. */
const OWN_REASONS = [
  'AccessDenied',
  'ArtifactFailed',
  'FeatureGateDisabled',
  'InvalidProviderConfiguration',
  'LimitExceeded',
  'NotSimulated',
  'StorageOperationFailed',
  'Unsupported',
  'URLInvalid',
  UNREACHABLE,
];

/** Flux keeps AuthenticationFailed for a Secret that it can't use. A server's refusal fails the step. */
const REFUSALS: ReadonlyArray<FailureCode | undefined> = [
  'CredentialsRefused',
  'HostKeyChanged',
  'HostKeyUnknown',
];

/** `failure` as that of the step which has its reason, or else of the first step. */
export function asStepFailure(failure: Failure, first: FetchStep, ...others: readonly FetchStep[]): Failure {
  if (failure.reason === 'SecretNotFound') return failure.with({ reason: 'AuthenticationFailed' });
  const isBadSecret = failure.reason === 'AuthenticationFailed' && !REFUSALS.includes(failure.code);
  if (isBadSecret || OWN_REASONS.includes(failure.reason)) return failure;
  const step = others.find(({ reason }) => reason === failure.reason) ?? first;
  const { reason, opening, terminal = failure.terminal } = step;
  return (opening ? failure.wrap(opening) : failure).with({ reason, terminal });
}

export async function inStep<T>(
  steps: FetchStep | readonly [FetchStep, ...FetchStep[]],
  action: () => Promise<T>,
): Promise<T> {
  try {
    return await action();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw 'reason' in steps ? asStepFailure(error, steps) : asStepFailure(error, ...steps);
  }
}

/** For a step that comes before any file or commit is read. Whoever may see the source's status may hear why it failed. */
export async function beforeAnyFile<T>(step: Promise<T>): Promise<T> {
  try {
    return await step;
  } catch (error) {
    throw error instanceof Failure ? error.with({ summary: causeAndFix(error) }) : error;
  }
}

export const SIGN_IN: FetchStep = { reason: 'AuthenticationFailed' };

import { Failure } from '../../base/failure.ts';
import { UNREACHABLE } from '../../clients/kube/errors.ts';

/** Gives Flux's `reason` to a Failure from `action`, unless it is terminal or has one of the `kept` reasons. */
export async function withFailureReason<T>(reason: string, action: () => Promise<T>): Promise<T> {
  const kept = [
    'AuthenticationFailed',
    'InvalidProviderConfiguration',
    'StorageOperationFailed',
    UNREACHABLE,
  ];
  try {
    return await action();
  } catch (error) {
    if (!(error instanceof Failure) || error.terminal || kept.includes(error.reason)) throw error;
    throw error.with({ reason });
  }
}

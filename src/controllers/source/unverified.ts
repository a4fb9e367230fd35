import { Failure, unsupportedSignature } from '../../base/failure.ts';

/** The source's spec.verify was not met, or could not be checked. */
export class Unverified extends Failure {}

/** Fairlead can't check cosign or notation signatures, so a source that requires one must fail. */
export function refuseVerification({ verify }: { verify?: { provider: string } | undefined }): void {
  if (!verify) return;
  const failure = unsupportedSignature(['spec', 'verify'], verify.provider);
  throw new Unverified(failure.reason, failure.message, failure);
}

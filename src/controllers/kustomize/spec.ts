import type { Kustomization } from '../../api/kustomization.ts';
import { type Failure, unsupported } from '../../base/failure.ts';
import { parseDuration } from '../../dialects/duration.ts';
import { unsupportedIdentityFields } from '../../engine/credentials/cluster.ts';

type KustomizationSpec = Kustomization['spec'];

const MIN_DEFAULT_TIMEOUT_MS = 30_000;

/** What a spec asks for that Fairlead doesn't do. It needs no cluster. */
export function unsupportedFields(spec: KustomizationSpec): Failure[] {
  const refusals = unsupportedIdentityFields(spec);
  if (!spec.decryption?.serviceAccountName) return refusals;
  return [
    ...refusals,
    unsupported('spec.decryption.serviceAccountName', 'Put age or PGP keys in spec.decryption.secretRef'),
  ];
}

export function timeoutMsOf({ timeout, interval }: KustomizationSpec): number {
  if (timeout) return parseDuration(timeout);
  return Math.max(parseDuration(interval) - MIN_DEFAULT_TIMEOUT_MS, MIN_DEFAULT_TIMEOUT_MS);
}

import { Failure } from '../../base/failure.ts';

/** Begins the message of a failed build with Flux's words for that step, which Alerts' filters match. */
export function inFluxWords(error: unknown): unknown {
  if (!(error instanceof Failure)) return error;
  const { reason, code } = error;
  if (reason === 'ArtifactFailed' && code === 'NotInSource')
    return error.wrap('kustomization path not found');
  if (reason === 'SecretNotFound') return error.wrap('decryption failed', 'BuildFailed');
  if (reason !== 'BuildFailed') return error;
  if (code === 'Substitution') return error.wrap('post build failed');
  return error.wrap(code === 'Decryption' ? 'decryption failed' : 'kustomize build failed');
}

/** Flux has no reason of its own for a kubeconfig that is missing or invalid. */
export function asReconciliationFailed(error: unknown): never {
  throw error instanceof Failure && !error.terminal ? error.with({ reason: 'ReconciliationFailed' }) : error;
}

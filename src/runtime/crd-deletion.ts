import { crdRefOf } from '../api/crd.ts';
import type { Kind } from '../api/define-kind.ts';
import type { KubeClient } from '../clients/kube/client.ts';
import { hasStatus } from '../clients/kube/errors.ts';
import type { Environment } from './environment.ts';

/** Asks the API server whether a kind's CRD is being deleted, which deletes every object of that kind. */
export async function isCrdBeingDeleted(kind: Kind, kube: KubeClient): Promise<boolean> {
  try {
    const crd = await kube.get(crdRefOf(kind), { metadataOnly: true });
    return !crd || crd.metadata.deletionTimestamp !== undefined;
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    // Roles can't allow reading a CRD. Discovery is open to all, and drops this verb while the CRD terminates.
    const served = (await kube.discover(kind.group)).find((resource) => resource.kind === kind.kind);
    return !served?.verbs.includes('create');
  }
}

export function crdDeletionNotice(kind: Kind): string {
  return `The CRD ${crdRefOf(kind).name} is being deleted, so its objects go and nothing that they deployed is removed. To go on using Fairlead, install it again`;
}

/** Logs why objects with stripped finalizers vanished without a run. They go together, so it checks once. */
export function crdDeletionReporter(kind: Kind): (env: Environment) => Promise<void> {
  let isAsking = false;
  return async ({ kube, log }) => {
    if (isAsking) return;
    isAsking = true;
    if (await isCrdBeingDeleted(kind, kube).catch(() => false))
      log.warn({ kind: kind.kind }, crdDeletionNotice(kind));
    isAsking = false;
  };
}

import { FORCE_AT, REQUESTED_AT, RESET_AT } from '../../api/annotations.ts';
import type { Kind } from '../../api/define-kind.ts';
import { openApiOf } from '../../api/openapi.ts';
import { Failure } from '../../base/failure.ts';
import { formatRef, type KubeObject, type ObjectName, type ObjectRef } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { hasStatus } from '../../clients/kube/errors.ts';

/** The Flux CLI's field manager. The controller leaves this manager's fields alone. */
const FIELD_MANAGER = 'flux';

export interface ReconcileOptions {
  /** For a HelmRelease: upgrade even if nothing changed. */
  force?: boolean | undefined;
  /** For a HelmRelease: reset its failure counts. */
  reset?: boolean | undefined;
}

export function canSuspend(kind: Kind): boolean {
  return openApiOf(kind.spec).properties?.suspend !== undefined;
}

/** Whether the kind's status records that a reconcile request was handled. */
export function acknowledgesRequests(kind: Kind): boolean {
  return openApiOf(kind.status).properties?.lastHandledReconcileAt !== undefined;
}

/** Returns the patched object, for `waitForReconcile`. */
export function requestReconcile(
  kube: KubeClient,
  ref: ObjectRef,
  options: ReconcileOptions = {},
): Promise<KubeObject> {
  const keys = [REQUESTED_AT, ...(options.force ? [FORCE_AT] : []), ...(options.reset ? [RESET_AT] : [])];
  const now = new Date().toISOString();
  return patch(kube, ref, { metadata: { annotations: Object.fromEntries(keys.map((key) => [key, now])) } });
}

/** Resuming removes the field, so that the value in Git applies again. */
export function setSuspended(kube: KubeClient, ref: ObjectRef, suspended: boolean): Promise<KubeObject> {
  return patch(kube, ref, { spec: { suspend: suspended || null } });
}

async function patch(kube: KubeClient, ref: ObjectRef, body: object): Promise<KubeObject> {
  try {
    return await kube.patch(ref, 'merge', body, { fieldManager: FIELD_MANAGER });
  } catch (error) {
    if (hasStatus(error, 404)) throw notFound(ref);
    if (!hasStatus(error, 403)) throw error;
    throw new Failure('Forbidden', `you may not change ${formatRef(ref)}`, {
      fix: 'Ask for the right to patch it',
      cause: error,
    });
  }
}

export function notFound(ref: ObjectName & { kind: string }): Failure {
  return new Failure('NotFound', `${formatRef(ref)} doesn't exist`, {
    fix: `Check the name and the namespace with: fairlead get ${ref.kind.toLowerCase()} -A`,
  });
}

import { annotationKey, FORCE_AT, REQUESTED_AT, RESET_AT } from '../../api/annotations.ts';
import { ImageUpdater } from '../../api/image-updater.ts';
import { kindOf } from '../../api/kinds.ts';
import { openApiOf } from '../../api/openapi.ts';
import { Failure } from '../../base/failure.ts';
import {
  formatRef,
  type KubeObject,
  type ObjectName,
  type ObjectRef,
  type ObjectType,
} from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { hasStatus } from '../../clients/kube/errors.ts';
import { isApplication } from './applications/argo-status.ts';

/** The Flux CLI's field manager. The controller leaves this manager's fields alone. */
const FIELD_MANAGER = 'flux';

export interface ReconcileOptions {
  /** For a HelmRelease: upgrade even if nothing changed. */
  force?: boolean | undefined;
  /** For a HelmRelease: reset its failure counts. */
  reset?: boolean | undefined;
}

/** Other projects define these two kinds, so they take requests as annotations and acknowledge them in their own ways. */
export function updatesImages(type: ObjectType): boolean {
  return isApplication(type) || kindOf(type) === ImageUpdater;
}

export function canSuspend(type: ObjectType): boolean {
  const kind = kindOf(type);
  return updatesImages(type) || (kind && openApiOf(kind.spec).properties?.suspend) !== undefined;
}

/** Whether something records that a reconcile request was handled. */
export function acknowledgesRequests(type: ObjectType): boolean {
  const kind = kindOf(type);
  return (
    updatesImages(type) || (kind && openApiOf(kind.status).properties?.lastHandledReconcileAt) !== undefined
  );
}

/** Returns the patched object, for `waitForReconcile`. */
export function requestReconcile(
  kube: KubeClient,
  ref: ObjectRef,
  options: ReconcileOptions = {},
): Promise<KubeObject> {
  const keys = [REQUESTED_AT, ...(options.force ? [FORCE_AT] : []), ...(options.reset ? [RESET_AT] : [])];
  const now = new Date().toISOString();
  return annotate(kube, ref, Object.fromEntries(keys.map((key) => [key, now])));
}

/** Resuming removes the field, so that the value in Git applies again. */
export function setSuspended(kube: KubeClient, ref: ObjectRef, suspended: boolean): Promise<KubeObject> {
  if (kindOf(ref) === ImageUpdater)
    return annotate(kube, ref, { [annotationKey('suspend')]: suspended ? 'true' : null });
  return patch(kube, ref, { spec: { suspend: suspended || null } });
}

/** Null removes an annotation. */
export function annotate(
  kube: KubeClient,
  ref: ObjectRef,
  annotations: Record<string, string | null>,
): Promise<KubeObject> {
  return patch(kube, ref, { metadata: { annotations } });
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

import { Application } from '../../../api/application.ts';
import { hasSuspendAnnotation, updaterVersionOf } from '../../../api/application-requests.ts';
import { CHECKED, IMAGES_CURRENT } from '../../../api/updater-conditions.ts';
import { formatRef, type KubeObject } from '../../../base/objects.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';
import { storedCondition } from '../../../runtime/status.ts';
import type { Readiness } from '../readiness.ts';
import type { ClusterSnapshot } from '../snapshot.ts';
import { updatesOf } from './updates.ts';

/** The Applications that an ImageUpdater handles, among those that the user may see. */
export function applicationsOf(updater: ObjectId, snapshot: ClusterSnapshot): KubeObject[] {
  return snapshot.list(Application).filter((application) => {
    const handler = updatesOf(application, snapshot)?.updater;
    return handler && formatRef(handler) === formatRef(updater);
  });
}

/** Whether its status is about its present spec, suspension and reconcile request. */
export function isChecked(updater: KubeObject): boolean {
  return storedCondition(updater, CHECKED)?.message === updaterVersionOf(updater);
}

/** An ImageUpdater's Ready says that nothing fails. `ready` is that condition, and the result also needs the images to run. */
export function updaterReadiness(updater: KubeObject, ready: Readiness): Readiness {
  if (ready.ready !== 'True') return ready;
  if (hasSuspendAnnotation(updater))
    return { ready: 'Unknown', reason: 'Suspended', message: 'its image updates are suspended' };
  if (storedCondition(updater, CHECKED) && !isChecked(updater))
    return { ready: 'Unknown', reason: 'Progressing', message: 'it has not been checked since it changed' };
  const { status, reason = '', message = '' } = storedCondition(updater, IMAGES_CURRENT) ?? {};
  return status === 'False' ? { ready: 'Unknown', reason, message } : ready;
}

/** An Argo CD Application has no status of ours, so its refusals are read from its events. */
import { z } from 'zod';
import { Application } from '../../api/application.ts';
import { groupBy } from '../../base/collections.ts';
import { unlessThrows } from '../../base/failure.ts';
import { textAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';
import { redact } from '../../base/redact.ts';
import type { AccessRequest, ObjectId } from '../../runtime/access/decide.ts';
import { isValuesFile, REFUSAL_FIX, REFUSAL_GRANT, REFUSAL_ID } from '../../runtime/access/refusal-events.ts';
import { requestOf } from '../../runtime/access/stored-grants.ts';
import { suggestedGrant } from '../../runtime/access/suggested-grant.ts';
import type { Denial } from './denials.ts';
import { type ClusterSnapshot, objectIdOf } from './snapshot.ts';
import { isApplication } from './summary.ts';

/** Argo CD's own events are numerous, and are left out. */
export const ApplicationEvents = {
  apiVersion: 'v1',
  kind: 'Event',
  namespaced: true,
  fieldSelector: `involvedObject.kind=${Application.kind},source=argocd-image-updater`,
};

const grantText = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.object({ name: z.string(), namespace: z.string() }),
});

/** The refusals that have not ended. Empty for any other kind. */
export function applicationDenialsOf(object: KubeObject | undefined, snapshot: ClusterSnapshot): Denial[] {
  if (!object || !isApplication(object)) return [];
  const from = objectIdOf(object);
  // An event's name starts with its time, and the snapshot is sorted by name.
  const events = snapshot
    .list({ kind: ApplicationEvents.kind, namespace: from.namespace })
    .filter((event) => textAt(event, 'involvedObject', 'uid') === object.metadata.uid);
  return [...groupBy(events, ({ metadata }) => metadata.annotations?.[REFUSAL_ID])].flatMap(([id, same]) => {
    const last = same.at(-1);
    if (!id || !last || textAt(last, 'reason') !== 'AccessDenied') return [];
    const { [REFUSAL_FIX]: fix, [REFUSAL_GRANT]: grant } = last.metadata.annotations ?? {};
    const request = grant ? requestIn(grant, from) : undefined;
    return {
      message: redact(textAt(last, 'message')),
      fix,
      grant: request && suggestedGrant(request),
      ...(request && { to: request.to, use: request.use }),
    };
  });
}

/** A tenant may create events, so only a request that its Application could have made counts. */
function requestIn(text: string, from: ObjectId): AccessRequest | undefined {
  const grant = grantText.safeParse(unlessThrows(() => JSON.parse(text))).data;
  const request = grant && requestOf(grant, from);
  if (request?.from.namespace !== from.namespace) return undefined;
  const { to, use, paths = [] } = request;
  const isPossible =
    to.kind === 'AppProject'
      ? use === 'write' && paths.every(isValuesFile)
      : to.kind === 'Secret' && use === 'read';
  return isPossible ? request : undefined;
}

import { mayReadMessages } from '../../../runtime/access/messages.ts';
import type { RunContext } from '../../../runtime/context.ts';
import { commitIn, type TimedEvent } from '../notification.ts';

/** The keys that hold no text from a file, a commit or an OCI annotation. `token` is never sent. */
const summaryKeys = new Set(['revision', 'commit_status', 'token']);
const COMMIT_ANNOTATION = 'event.toolkit.fluxcd.io/commit';

/**
 * As much of an event as the Alert's namespace may see now, if any. Filters, de-duplication and Providers all
 * get only this, so none of them can be used to test the rest.
 */
export async function visibleEvent(
  event: TimedEvent,
  ctx: Pick<RunContext, 'decide'>,
): Promise<TimedEvent | undefined> {
  const { kind, name, namespace = '' } = event.object;
  const object = { kind, name, namespace };
  if (!(await ctx.decide(object, { use: 'status' })).allowed) return undefined;
  return (await mayReadMessages(object, event.spec, ctx)) ? event : summarized(event);
}

/** Built from a list of fields, so that a field which events gain later is left out. */
function summarized(event: TimedEvent): TimedEvent {
  const { type, reason, controller, repeat, timestamp, summary, metadata } = event;
  const { apiVersion, kind, name, namespace, uid, resourceVersion, annotations } = event.object;
  const at = metadata.revision ? ` at revision ${metadata.revision}` : '';
  // Without these, a commit status would be set on an artifact's digest.
  const [commit, originRevision] = [annotations?.[COMMIT_ANNOTATION], metadata.originRevision].map((text) =>
    commitIn(text),
  );
  return {
    object: {
      apiVersion,
      kind,
      name,
      namespace,
      uid,
      resourceVersion,
      ...(commit && { annotations: { [COMMIT_ANNOTATION]: commit } }),
    },
    type,
    reason,
    message: summary ?? `${reason}${at}. The details need read access to all of the files behind it`,
    metadata: {
      ...Object.fromEntries(Object.entries(metadata).filter(([key]) => summaryKeys.has(key))),
      ...(originRevision && { originRevision }),
    },
    controller,
    repeat,
    timestamp,
  };
}

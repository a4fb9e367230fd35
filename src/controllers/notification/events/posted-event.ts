/** Reads an event that another controller posts, in Flux's format. Anyone who reaches the port can write one. */
import { z } from 'zod';
import { isOperatorKind, OPERATOR_GROUP } from '../../../api/flux-operator.ts';
import { unlessThrows } from '../../../base/failure.ts';
import { isDnsLabel, isDnsSubdomain, type KubeObject, refOf } from '../../../base/objects.ts';
import { truncateMiddle } from '../../../base/text.ts';
import type { ObjectEvent } from '../../../runtime/events.ts';

const EVENT_GROUP = 'event.toolkit.fluxcd.io/';
const MAX_MESSAGE_LENGTH = 16_000;
const MAX_METADATA_LENGTH = 8000;
/** These choose the commit or pull request that a Provider writes to, so only the live object may set them. */
const steeringKeys = ['commit', 'change_request', 'commit_status'].map((key) => EVENT_GROUP + key);

const word = z.string().max(253);

const postedEvent = z.object({
  involvedObject: z.object({
    apiVersion: word,
    kind: word,
    name: word.refine(isDnsSubdomain),
    namespace: word.refine(isDnsLabel),
    uid: word.optional(),
  }),
  severity: z.enum(['info', 'error', 'trace']),
  reason: word,
  message: z.string(),
  metadata: z
    .record(z.string(), z.string())
    .refine((all) => JSON.stringify(all).length <= MAX_METADATA_LENGTH)
    .nullish(),
  reportingController: word,
});
export type PostedEvent = z.infer<typeof postedEvent>;

/** Flux's senders repeat a request after a 5xx, and after no other status. */
export interface Reply {
  status: number;
  text: string;
}

export function parsePostedEvent(body: string): PostedEvent | Reply {
  const { data, error } = postedEvent.safeParse(unlessThrows((): unknown => JSON.parse(body)));
  if (!data) {
    const field = error?.issues[0]?.path.slice(0, 2).join('.');
    return { status: 400, text: field ? `the event has no valid ${field}` : 'the body is not a JSON object' };
  }
  if (isOperatorKind(data.involvedObject)) return data;
  return { status: 403, text: "only events about the Flux Operator's kinds are taken" };
}

/** The labels and annotations that choose an Alert, a commit or a pull request are those of `live`. */
export function eventOf(posted: PostedEvent, live: KubeObject): ObjectEvent {
  const { uid, resourceVersion, labels, annotations } = live.metadata;
  const metadata = posted.metadata ?? {};
  const added = Object.entries(metadata).filter(
    ([key]) => key.startsWith(EVENT_GROUP) && !steeringKeys.includes(key),
  );
  const own = ['revision', 'token'].map((key) => [key, metadata[`${OPERATOR_GROUP}/${key}`]]);
  return {
    object: {
      ...refOf(live),
      uid,
      resourceVersion,
      labels,
      annotations: { ...Object.fromEntries(added), ...annotations },
    },
    type: ({ info: 'Normal', error: 'Warning', trace: 'Trace' } as const)[posted.severity],
    reason: posted.reason,
    message: truncateMiddle(posted.message, MAX_MESSAGE_LENGTH),
    metadata: Object.fromEntries(own.filter(([, value]) => value)),
    controller: posted.reportingController,
  };
}

import type { Alert } from '../../api/alert.ts';
import { type ObjectRef, timestamp } from '../../base/objects.ts';
import { truncateMiddle } from '../../base/text.ts';
import type { ObjectEvent } from '../../runtime/events.ts';

const ANNOTATION_PREFIX = 'event.toolkit.fluxcd.io/';
const MAX_MESSAGE_LENGTH = 16_000;
/** Metadata that is only for controllers. Flux doesn't forward it either. */
const internalKeys = new Set(['checksum', 'digest', 'token']);

/** An event in Flux's format, which a generic Provider receives as it is. */
export interface Notification {
  involvedObject: ObjectRef & { uid?: string };
  severity: 'info' | 'error';
  timestamp: string;
  message: string;
  reason: string;
  metadata: Readonly<Record<string, string>>;
  reportingController: string;
}

export function notificationOf(event: ObjectEvent, { spec }: Alert): Notification {
  const { apiVersion, kind, name, namespace, uid, annotations = {} } = event.object;
  const annotated = Object.entries(annotations)
    .filter(([key]) => key.startsWith(ANNOTATION_PREFIX))
    .map(([key, value]) => [key.slice(ANNOTATION_PREFIX.length), value]);
  const reported = Object.entries(event.metadata).filter(([key, value]) => value && !internalKeys.has(key));
  return {
    involvedObject: { apiVersion, kind, name, namespace, uid },
    severity: event.type === 'Warning' ? 'error' : 'info',
    timestamp: timestamp(),
    message: truncateMiddle(event.message, MAX_MESSAGE_LENGTH),
    reason: event.reason,
    metadata: {
      ...Object.fromEntries(annotated),
      ...spec.eventMetadata,
      ...(spec.summary && { summary: spec.summary }),
      ...Object.fromEntries(reported),
    },
    reportingController: event.controller,
  };
}

/** Whether the event only marks a revision as applied. Commit statuses need it, but chats don't. */
export function isStatusUpdate({ metadata }: Notification): boolean {
  return metadata.commit_status === 'update';
}

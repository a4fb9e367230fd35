import { hostname } from 'node:os';
import type { Alert } from '../../api/alert.ts';
import { getOrInsert } from '../../base/collections.ts';
import { Failure } from '../../base/failure.ts';
import type { ObjectRef } from '../../base/objects.ts';
import { truncateMiddle } from '../../base/text.ts';
import { annotatedMetadata, type ObjectEvent } from '../../runtime/events.ts';

const MAX_MESSAGE_LENGTH = 16_000;
/** Metadata that is only for controllers. Flux doesn't forward it either. */
const internalKeys = new Set(['checksum', 'digest', 'token']);

/** An event, and when it happened. */
export type TimedEvent = ObjectEvent & { timestamp: string };

/** An event in Flux's format, which a generic Provider receives as it is. */
export interface Notification {
  involvedObject: ObjectRef & { uid?: string; resourceVersion?: string };
  severity: 'info' | 'error';
  timestamp: string;
  message: string;
  reason: string;
  metadata?: Readonly<Record<string, string>>;
  reportingController: string;
  reportingInstance?: string;
}

/** One event lacks what the Provider needs, such as a commit. That says nothing against the Provider. */
export class UnsendableEvent extends Failure {}

/** By Flux's name for it, each source of metadata. Later ones take precedence. */
function metadataSources(event: ObjectEvent, { spec }: Alert): Record<string, [string, string][]> {
  return {
    'involved object annotations': annotatedMetadata(event),
    'Alert object .spec.eventMetadata': Object.entries(spec.eventMetadata ?? {}),
    'Alert object .spec.summary': spec.summary ? [['summary', spec.summary]] : [],
    'involved object controller metadata': Object.entries(event.metadata).filter(
      ([key, value]) => value && !internalKeys.has(key),
    ),
  };
}

export function notificationOf(event: TimedEvent, alert: Alert): Notification {
  const { apiVersion, kind, name, namespace, uid, resourceVersion } = event.object;
  const metadata = Object.values(metadataSources(event, alert)).flat();
  return {
    involvedObject: { apiVersion, kind, name, namespace, uid, resourceVersion },
    severity: event.type === 'Warning' ? 'error' : 'info',
    timestamp: event.timestamp,
    message: truncateMiddle(event.message, MAX_MESSAGE_LENGTH),
    reason: event.reason,
    ...(metadata.length > 0 && { metadata: Object.fromEntries(metadata) }),
    reportingController: event.controller,
    reportingInstance: hostname(),
  };
}

/** For each key of the metadata that is set in several places, those places. */
export function metadataConflicts(event: ObjectEvent, alert: Alert): Record<string, string> {
  const places = new Map<string, string[]>();
  for (const [place, entries] of Object.entries(metadataSources(event, alert)))
    for (const [key] of entries) getOrInsert(places, key, () => []).push(place);
  return Object.fromEntries(
    [...places].filter(([, all]) => all.length > 1).map(([key, all]) => [key, all.join(', ')]),
  );
}

/** The Git commit at the end of a revision. */
export function commitIn(revision = ''): string | undefined {
  return /(?<=^|[:/])(?:[\da-f]{40}|[\da-f]{64})$/.exec(revision)?.[0];
}

/** Whether the event only marks a revision as applied. Commit statuses need it, but chats don't. */
export function isStatusUpdate({ metadata }: Notification): boolean {
  return metadata?.commit_status === 'update';
}

/** Small pieces that several views share. */
import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Item, ItemState, LinkAccess } from '../protocol.ts';
import { requestRefresh } from './api.ts';

const CIRCLE = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5z';

/** Each state has a shape of its own, so that colour is never the only sign. */
const icons = {
  ready: `${CIRCLE}M5.4 8.2l1.8 1.8 3.4-3.8`,
  failed: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.01',
  missing: `${CIRCLE}M5.9 5.9l4.2 4.2M10.1 5.9l-4.2 4.2`,
  progressing: `${CIRCLE}M8 4.8V8l2.2 1.4`,
  suspended: `${CIRCLE}M6.5 5.8v4.4M9.5 5.8v4.4`,
  unseen: 'M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5',
  external: 'M8 1.8l5.5 3v6.4l-5.5 3-5.5-3V4.8zM2.5 4.8L8 8l5.5-3.2M8 8v6.2',
  grant: 'M5 8a2.8 2.8 0 1 0 0 5.6A2.8 2.8 0 0 0 5 8zM7 8.8l6-6M11 4.8l2 2',
  refused: `${CIRCLE}M3.6 3.6l8.8 8.8`,
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.4 10.4l3.4 3.4',
  close: 'M4 4l8 8M12 4l-8 8',
  reconcile: 'M13.3 8.5a5.3 5.3 0 1 1-1.7-4.4l1.7 1.6M13.5 2.5v3.3h-3.3',
  suspend: 'M5.5 3.5v9M10.5 3.5v9',
  resume: 'M5 3l8 5-8 5z',
  path: 'M2 4h4l4 8h4M12 10l2 2-2 2',
};

export function Icon({ name }: { name: keyof typeof icons }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={icons[name]} />
    </svg>
  );
}

export const stateLabels: Record<ItemState, string> = {
  failed: 'Failing',
  missing: 'Missing',
  progressing: 'Progressing',
  suspended: 'Suspended',
  ready: 'Ready',
  unseen: 'Not visible',
  external: 'External',
};

/** Reasons for which an Application or an ImageUpdater isn't Ready, although nothing is in progress. */
const standstills = new Map([
  ['WouldUpdate', 'Dry run'],
  ['Proposed', 'Proposed'],
  ['ImageNotInUse', 'Not in use'],
  ['OutOfSync', 'Out of sync'],
  ['ReportMissing', 'No report'],
  ['ReportCRDMissing', 'No report'],
  ['ReportUnreadable', 'Unknown'],
]);

export function stateLabelOf({ state, reason }: Pick<Item, 'state' | 'reason'>): string {
  return (state === 'progressing' && standstills.get(reason)) || stateLabels[state];
}

export function StateLabel({ state, label }: { state: ItemState; label: string }) {
  return (
    <span class={`state ${state}`}>
      <Icon name={state} />
      {label}
    </span>
  );
}

export function describeAccess(access: LinkAccess): string {
  if (access.state !== 'allowed') {
    const sentences = {
      refused: 'Refused: it needs a Grant',
      ungranted: 'Crosses namespaces with no Grant',
      unknown: 'Crosses into a namespace whose Grants you may not read',
    };
    return sentences[access.state];
  }
  const paths = access.paths === 'all' ? '' : `, for ${access.paths.join(', ')}`;
  return `Allowed by ${[access.by, access.grants.join(', ')].join(' ').trim()}${paths}`;
}

/** `main@sha1:<40 digits>` reads as `main@1a2b3c4`. */
export function shortRevision(revision: string): string {
  return revision.replace(/(?:sha\d+:)?([\da-f]{7})[\da-f]{33,}/g, '$1');
}

const units = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
] as const;

export function TimeAgo({ time }: { time: string | undefined }) {
  const [, redraw] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => redraw(Date.now()), 20_000);
    return () => clearInterval(timer);
  }, []);
  if (!time) return null;
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  const [unit, length] = units.find(([, length]) => seconds >= length) ?? [];
  return (
    <time dateTime={time} title={new Date(time).toLocaleString()}>
      {length ? `${Math.floor(seconds / length)} ${unit} ago` : 'just now'}
    </time>
  );
}

interface EmptyStateProps {
  icon: keyof typeof icons;
  title: string;
  children?: ComponentChildren;
}

/** Replaces a view that can't be shown, and says why. */
export function EmptyState({ icon, title, children }: EmptyStateProps) {
  return (
    <div class="empty-state" role="status">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function CheckAgain() {
  // Errors are ignored: if this call fails the feed has failed too, and the page shows that.
  return (
    <button type="button" class="button" onClick={() => requestRefresh().catch(() => {})}>
      Check again
    </button>
  );
}

/** Messages start in lower case, since they usually follow an object's name. */
export function toSentence(text: string): string {
  return `${text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/\.$/, '')}.`;
}

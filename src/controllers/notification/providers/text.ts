import type { Alert } from '../../../api/alert.ts';
import { compareText, truncateMiddle } from '../../../base/text.ts';
import type { Notification } from '../notification.ts';

/** Messages quote commits and manifests, whose authors must not be able to ping a channel or disguise a link. */
export type EscapeText = (text: string) => string;

const entities: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

export const escapeHtml: EscapeText = (text) => text.replace(/[&<>]/g, (sign) => entities[sign] ?? sign);

/** With a zero-width space. Discord finds its two mentions even inside a word. */
export const escapeMentions: EscapeText = (text) =>
  text.replace(/(?<!\w)@(?=\w)|@(?=everyone|here)/g, '@\u200b');

/** GitLab would run a line that starts with a slash, such as /merge, as a command of the token's owner. */
export const escapeMarkdown: EscapeText = (text) =>
  escapeMentions(text.replace(/[\\*_~`|[\]<>#]/g, '\\$&').replace(/^([ \t]*)\//gm, '$1\\/'));

/** Escapes the text, and cuts out its middle if the result would be longer than `max`. */
export function escapeWithin(text: string, escapeText: EscapeText, max: number): string {
  for (let length = Math.min(text.length, max); ; length = Math.floor(length * 0.8)) {
    const escaped = escapeText(truncateMiddle(text, length));
    if (escaped.length <= max) return escaped;
  }
}

export function subjectOf({ involvedObject: { kind, name, namespace } }: Notification): string {
  return `${kind.toLowerCase()}/${name}.${namespace}`;
}

/** `BuildFailed` as `build failed`. */
export function reasonInWords({ reason }: Notification): string {
  return reason.replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, ' ').toLowerCase();
}

export interface Field {
  title: string;
  value: string;
}

/**
 * The event's metadata, sorted by name with `summary` first. What the Alert itself sets isn't escaped: its author
 * owns the channel, and may want a mention or a link.
 */
export function fieldsOf({ metadata = {} }: Notification, { spec }: Alert, escapeText: EscapeText): Field[] {
  const own: Record<string, string> = {
    ...spec.eventMetadata,
    ...(spec.summary && { summary: spec.summary }),
  };
  return Object.entries(metadata)
    .sort(([a], [b]) => Number(b === 'summary') - Number(a === 'summary') || compareText(a, b))
    .map(([title, value]) => ({ title, value: own[title] === value ? value : escapeText(value) }));
}

/** The text of a comment on a pull request, or of a message in Zulip. */
export function markdownPost(notification: Notification, alert: Alert): string {
  const { involvedObject, severity, message } = notification;
  const { kind, namespace, name } = involvedObject;
  const lines = fieldsOf(notification, alert, escapeMarkdown)
    .filter(({ title }) => title !== 'change_request')
    .sort((a, b) => compareText(a.title, b.title))
    .map(({ title, value }) => `* \`${title}\`: ${value}\n`);
  return [
    '## Flux Status',
    `${severity === 'error' ? '⚠️' : 'ℹ️'} ${kind}/${namespace}/${name}`,
    escapeMarkdown(message),
    `Metadata:\n${lines.join('')}`,
  ].join('\n\n');
}

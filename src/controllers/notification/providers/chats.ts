import { Failure } from '../../../base/failure.ts';
import { valueAt } from '../../../base/json.ts';
import { truncateMiddle } from '../../../base/text.ts';
import { parseJsonBody } from '../../../clients/http/response.ts';
import type { Notification } from '../notification.ts';
import type { ProviderEndpoint, SendNotification } from './endpoint.ts';

// Messages quote commits and manifests, whose authors must not be able to ping a channel or disguise a link.
const entities: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };
const escapeHtml = (text: string) => text.replace(/[&<>]/g, (sign) => entities[sign] ?? sign);
const escapeMarkdown = (text: string) => text.replace(/[\\*_~`|[\]<>#]/g, '\\$&');

/** With every character escaped, a message still fits the 6,000 that Discord allows. */
const MAX_MESSAGE_LENGTH = 1500;
const MAX_FIELDS_LENGTH = 1200;
const MAX_FIELDS = 20;

type EscapeText = (text: string) => string;

function subjectOf({ involvedObject: { kind, name, namespace } }: Notification): string {
  return `${kind.toLowerCase()}/${name}.${namespace}`;
}

/** The event's metadata as fields, sorted by name with `summary` first. */
function fieldsOf({ metadata }: Notification, escapeText: EscapeText) {
  const entries = Object.entries(metadata)
    .filter(([, value]) => value !== '')
    .sort(([a], [b]) => (a === 'summary' || (b !== 'summary' && a < b) ? -1 : 1))
    .slice(0, MAX_FIELDS);
  const total = entries.flat().join('').length;
  const max = total <= MAX_FIELDS_LENGTH ? 500 : Math.min(500, MAX_FIELDS_LENGTH / entries.length / 2);
  return entries.map(([title, value]) => ({
    title: escapeText(truncateMiddle(title, Math.min(max, 100))),
    value: escapeText(truncateMiddle(value, max)),
  }));
}

function slackMessage(notification: Notification, endpoint: ProviderEndpoint, escapeText: EscapeText) {
  const { message, severity, reportingController } = notification;
  const subject = subjectOf(notification);
  const attachment = {
    fallback: escapeText(truncateMiddle(`${subject}: ${message.split('\n')[0]}`, 300)),
    color: severity === 'error' ? 'danger' : 'good',
    author_name: subject,
    text: escapeText(truncateMiddle(message, MAX_MESSAGE_LENGTH)),
    mrkdwn_in: [],
    fields: fieldsOf(notification, escapeText).map((fact) => ({ ...fact, short: false })),
  };
  const username =
    endpoint.secretValue('username') ?? (endpoint.provider.spec.username || reportingController);
  return { username, attachments: [attachment] };
}

export function slack(endpoint: ProviderEndpoint): SendNotification {
  const url = endpoint.url();
  const { channel } = endpoint.provider.spec;
  return async (notification) => {
    const body = { channel, ...slackMessage(notification, endpoint, escapeHtml) };
    const response = await endpoint.call(url, endpoint.bearer(), body);
    // Unlike an incoming webhook, chat.postMessage responds with 200 even when it fails.
    if (!url.pathname.endsWith('/chat.postMessage') || valueAt(parseJsonBody(response), 'ok') === true)
      return;
    const error = truncateMiddle(String(valueAt(parseJsonBody(response), 'error')), 100);
    throw new Failure('RequestFailed', `Slack answered ${error}`, {
      fix: 'Check the token, spec.channel, and that the app is in that channel',
      terminal: true,
    });
  };
}

export function discord(endpoint: ProviderEndpoint): SendNotification {
  const url = endpoint.url();
  url.pathname = `${url.pathname.replace(/(?:\/slack)?\/*$/, '')}/slack`;
  // A zero-width space keeps @everyone from being read as a mention.
  const escapeText = (text: string) => escapeMarkdown(text).replace(/@(?=everyone|here)/g, '@\u200b');
  return (notification) => endpoint.call(url, {}, slackMessage(notification, endpoint, escapeText));
}

export function msteams(endpoint: ProviderEndpoint): SendNotification {
  const url = endpoint.url();
  const cardOf = url.hostname.endsWith('.webhook.office.com') ? connectorCard : adaptiveCard;
  return (notification) => endpoint.call(url, {}, cardOf(notification));
}

function connectorCard(notification: Notification) {
  const section = {
    markdown: false,
    activityTitle: escapeHtml(truncateMiddle(notification.message, MAX_MESSAGE_LENGTH)),
    activitySubtitle: subjectOf(notification),
    facts: fieldsOf(notification, escapeHtml).map(({ title, value }) => ({ name: title, value })),
  };
  return {
    '@type': 'MessageCard',
    '@context': 'http://schema.org/extensions',
    themeColor: notification.severity === 'error' ? 'FF0000' : '0076D7',
    summary: subjectOf(notification),
    sections: [section],
  };
}

function adaptiveCard(notification: Notification) {
  const text = escapeMarkdown(truncateMiddle(notification.message, MAX_MESSAGE_LENGTH));
  const items = [
    { type: 'TextBlock', text: subjectOf(notification), size: 'large', weight: 'bolder', wrap: true },
    { type: 'TextBlock', text, wrap: true, ...(notification.severity === 'error' && { color: 'attention' }) },
    { type: 'FactSet', facts: fieldsOf(notification, escapeMarkdown) },
  ];
  const content = {
    $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
    type: 'AdaptiveCard',
    version: '1.4',
    msteams: { width: 'Full' },
    body: [{ type: 'Container', items }],
  };
  return {
    type: 'message',
    attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content }],
  };
}

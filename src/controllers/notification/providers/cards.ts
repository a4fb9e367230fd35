import type { Alert } from '../../../api/alert.ts';
import type { Notification } from '../notification.ts';
import type { ProviderEndpoint, SendNotification } from './endpoint.ts';
import { escapeHtml, escapeMarkdown, escapeMentions, escapeWithin, fieldsOf, subjectOf } from './text.ts';

/** These chats refuse a card of about 30 kB. */
const MAX_TEXT_LENGTH = 20_000;

type CardOf = (notification: Notification, alert: Alert) => object;

function posting(endpoint: ProviderEndpoint, cardOf: CardOf): SendNotification {
  const url = endpoint.url();
  return (notification, alert) => endpoint.call(url, {}, cardOf(notification, alert));
}

export function msteams(endpoint: ProviderEndpoint): SendNotification {
  const isConnector = endpoint.url().hostname.endsWith('.webhook.office.com');
  return posting(endpoint, isConnector ? connectorCard : adaptiveCard);
}

export const googleChat = (endpoint: ProviderEndpoint) => posting(endpoint, googleChatCard);
export const lark = (endpoint: ProviderEndpoint) => posting(endpoint, larkCard);

const connectorCard: CardOf = (notification, alert) => {
  const section = {
    markdown: false,
    activityTitle: escapeWithin(notification.message, escapeHtml, MAX_TEXT_LENGTH),
    activitySubtitle: subjectOf(notification),
    facts: fieldsOf(notification, alert, escapeHtml).map(({ title, value }) => ({ name: title, value })),
  };
  return {
    '@type': 'MessageCard',
    '@context': 'http://schema.org/extensions',
    themeColor: notification.severity === 'error' ? 'FF0000' : '0076D7',
    summary: subjectOf(notification),
    sections: [section],
  };
};

const adaptiveCard: CardOf = (notification, alert) => {
  const text = escapeWithin(notification.message, escapeMarkdown, MAX_TEXT_LENGTH);
  const items = [
    { type: 'TextBlock', text: subjectOf(notification), size: 'large', weight: 'bolder', wrap: true },
    { type: 'TextBlock', text, wrap: true, ...(notification.severity === 'error' && { color: 'attention' }) },
    { type: 'FactSet', facts: fieldsOf(notification, alert, escapeMarkdown) },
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
};

const googleChatCard: CardOf = (notification, alert) => {
  const message = escapeWithin(notification.message, escapeHtml, MAX_TEXT_LENGTH);
  const text = notification.severity === 'error' ? `<font color="#ff0000">${message}</font>` : message;
  const fields = fieldsOf(notification, alert, escapeHtml).map(({ title, value }) => ({
    keyValue: { topLabel: title, content: value, contentMultiline: false },
  }));
  const sections = [[{ textParagraph: { text } }], fields]
    .filter((widgets) => widgets.length > 0)
    .map((widgets) => ({ header: '', widgets }));
  const header = { title: subjectOf(notification), subtitle: notification.reportingController };
  return { cards: [{ header, sections }] };
};

const larkCard: CardOf = (notification, alert) => {
  const escapeText = (text: string) => escapeHtml(text).replaceAll('[', '&#91;');
  const [emoji, template] = notification.severity === 'error' ? ['🚨', 'red'] : ['💫', 'turquoise'];
  const lines = fieldsOf(notification, alert, escapeText).map(({ title, value }) => `${title}: ${value}\n`);
  const content = `**${escapeWithin(notification.message, escapeText, MAX_TEXT_LENGTH)}**\n\n${lines.join('')}`;
  const card = {
    config: { wide_screen_mode: true },
    header: { title: { tag: 'plain_text', content: `${emoji} ${subjectOf(notification)}` }, template },
    elements: [{ tag: 'div', text: { tag: 'lark_md', content } }],
  };
  return { msg_type: 'interactive', card };
};

/** Zoom's limit for the text of a message. */
const ZOOM_TEXT_LENGTH = 4096;

export function zoom(endpoint: ProviderEndpoint): SendNotification {
  const [url, credentials] = [endpoint.url(), { authorization: endpoint.token() }];
  if (!url.searchParams.get('format')) url.searchParams.set('format', 'full');
  return (notification, alert) => {
    const items = fieldsOf(notification, alert, escapeMentions).map(({ title, value }) => ({
      key: title,
      value,
    }));
    const head = { text: subjectOf(notification), sub_head: { text: notification.severity } };
    const body = [
      { type: 'message', text: escapeWithin(notification.message, escapeMentions, ZOOM_TEXT_LENGTH) },
      ...(items.length > 0 ? [{ type: 'fields', items }] : []),
    ];
    return endpoint.call(url, credentials, { content: { head, body } });
  };
}

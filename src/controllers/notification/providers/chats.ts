import { Failure } from '../../../base/failure.ts';
import { valueAt } from '../../../base/json.ts';
import { shorten } from '../../../base/text.ts';
import { jsonOf } from '../../../clients/http/response.ts';
import type { Notification } from '../notification.ts';
import type { Endpoint, Service } from './endpoint.ts';

// Messages quote commits and manifests. Whoever wrote those must not be able to ping a channel or disguise a link.
const entities: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };
const withoutTags = (text: string) => text.replace(/[&<>]/g, (sign) => entities[sign] ?? sign);
const withoutMarkdown = (text: string) => text.replace(/[\\*_~`|[\]<>#]/g, '\\$&');

/** With every character escaped, a message still fits the 6,000 that Discord allows. */
const MESSAGE_LENGTH = 1500;
const FACTS_LENGTH = 1200;
const MOST_FACTS = 20;

function subjectOf({ involvedObject: { kind, name, namespace } }: Notification): string {
  return `${kind.toLowerCase()}/${name}.${namespace}`;
}

/** The summary comes first. */
function factsOf({ metadata }: Notification, asText: (text: string) => string) {
  const entries = Object.entries(metadata)
    .filter(([, value]) => value !== '')
    .sort(([a], [b]) => (a === 'summary' || (b !== 'summary' && a < b) ? -1 : 1))
    .slice(0, MOST_FACTS);
  const total = entries.flat().join('').length;
  const most = total <= FACTS_LENGTH ? 500 : Math.min(500, FACTS_LENGTH / entries.length / 2);
  return entries.map(([title, value]) => ({
    title: asText(shorten(title, Math.min(most, 100))),
    value: asText(shorten(value, most)),
  }));
}

function slackMessage(notification: Notification, endpoint: Endpoint, asText: (text: string) => string) {
  const { message, severity, reportingController } = notification;
  const subject = subjectOf(notification);
  const attachment = {
    fallback: asText(shorten(`${subject}: ${message.split('\n')[0]}`, 300)),
    color: severity === 'error' ? 'danger' : 'good',
    author_name: subject,
    text: asText(shorten(message, MESSAGE_LENGTH)),
    mrkdwn_in: [],
    fields: factsOf(notification, asText).map((fact) => ({ ...fact, short: false })),
  };
  const username = endpoint.text('username') ?? (endpoint.provider.spec.username || reportingController);
  return { username, attachments: [attachment] };
}

export const slack: Service = {
  open(endpoint) {
    const url = endpoint.url();
    const { channel } = endpoint.provider.spec;
    return async (notification) => {
      const body = { channel, ...slackMessage(notification, endpoint, withoutTags) };
      const response = await endpoint.call(url, endpoint.bearer(), body);
      // Unlike an incoming webhook, this method answers 200 also when it fails.
      if (!url.pathname.endsWith('/chat.postMessage') || valueAt(jsonOf(response), 'ok') === true) return;
      const error = shorten(String(valueAt(jsonOf(response), 'error')), 100);
      throw new Failure('RequestFailed', `Slack answered ${error}`, {
        fix: 'Check the token, spec.channel, and that the app is in that channel',
        terminal: true,
      });
    };
  },
};

export const discord: Service = {
  open(endpoint) {
    const url = endpoint.url();
    url.pathname = `${url.pathname.replace(/(?:\/slack)?\/*$/, '')}/slack`;
    // A space of no width keeps @everyone from being read as a mention.
    const asText = (text: string) => withoutMarkdown(text).replace(/@(?=everyone|here)/g, '@\u200b');
    return async (notification) =>
      void (await endpoint.call(url, {}, slackMessage(notification, endpoint, asText)));
  },
};

export const msteams: Service = {
  open(endpoint) {
    const url = endpoint.url();
    const cardOf = url.hostname.endsWith('.webhook.office.com') ? connectorCard : adaptiveCard;
    return async (notification) => void (await endpoint.call(url, {}, cardOf(notification)));
  },
};

function connectorCard(notification: Notification) {
  const section = {
    markdown: false,
    activityTitle: withoutTags(shorten(notification.message, MESSAGE_LENGTH)),
    activitySubtitle: subjectOf(notification),
    facts: factsOf(notification, withoutTags).map(({ title, value }) => ({ name: title, value })),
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
  const text = withoutMarkdown(shorten(notification.message, MESSAGE_LENGTH));
  const items = [
    { type: 'TextBlock', text: subjectOf(notification), size: 'large', weight: 'bolder', wrap: true },
    { type: 'TextBlock', text, wrap: true, ...(notification.severity === 'error' && { color: 'attention' }) },
    { type: 'FactSet', facts: factsOf(notification, withoutMarkdown) },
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

import { fingerprint } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import { valueAt } from '../../../base/json.ts';
import { truncateMiddle } from '../../../base/text.ts';
import { parseJsonBody } from '../../../clients/http/response.ts';
import type { Notification } from '../notification.ts';
import { invalidProvider, type ProviderEndpoint, type SendNotification } from './endpoint.ts';
import {
  escapeHtml,
  escapeMarkdown,
  escapeMentions,
  escapeWithin,
  type Field,
  fieldsOf,
  markdownPost,
  subjectOf,
} from './text.ts';

/** Discord refuses a message of more than 6,000 characters in all, or with more than 25 fields. */
const DISCORD = { textLength: 4000, fieldsLength: 1600, valueLength: 1000, fields: 25 };

/** Webex refuses a message of more than 7,439 bytes. This leaves room for the metadata. */
const WEBEX_TEXT_LENGTH = 6000;

/** Telegram refuses a message of more than 4,096 characters, not counting its markup. */
const TELEGRAM = { textLength: 3000, fieldsLength: 600 };

interface SlackParts {
  text: string;
  fields: readonly Field[];
  channel?: string | undefined;
  username: string;
  fallback?: string;
  colors?: Record<Notification['severity'], string>;
}

/** Slack's format, which Discord and Rocket.Chat also take. */
function slackMessage(notification: Notification, parts: SlackParts) {
  const { text, fields, username, channel = '', fallback = '' } = parts;
  const attachment = {
    fallback,
    color: (parts.colors ?? { info: 'good', error: 'danger' })[notification.severity],
    author_name: subjectOf(notification),
    text,
    mrkdwn_in: [],
    fields: fields.map((field) => ({ ...field, short: false })),
  };
  return { channel, username, icon_url: '', icon_emoji: '', attachments: [attachment] };
}

export function slack(endpoint: ProviderEndpoint): SendNotification {
  const url = endpoint.url();
  return async (notification, alert) => {
    const text = escapeHtml(notification.message);
    const body = slackMessage(notification, {
      text,
      fields: fieldsOf(notification, alert, escapeHtml),
      channel: endpoint.provider.spec.channel,
      username: endpoint.username || notification.reportingController,
      fallback: `${subjectOf(notification)}: ${text.split('\n')[0]}`,
    });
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
  return (notification, alert) => {
    const body = slackMessage(notification, {
      text: escapeWithin(notification.message, escapeMarkdown, DISCORD.textLength),
      fields: fitFields(fieldsOf(notification, alert, escapeMarkdown), DISCORD.fieldsLength),
      username: endpoint.username || notification.reportingController,
    });
    return endpoint.call(url, {}, body);
  };
}

function fitFields(all: readonly Field[], maxLength: number): Field[] {
  const fields = all.filter(({ value }) => value !== '').slice(0, DISCORD.fields);
  const total = fields.flatMap(Object.values).join('').length;
  const share = total > maxLength ? maxLength / fields.length / 2 : Infinity;
  const cut = (text: string) => truncateMiddle(text, Math.min(share, DISCORD.valueLength));
  return fields.map(({ title, value }) => ({ title: cut(title), value: cut(value) }));
}

export function rocket(endpoint: ProviderEndpoint): SendNotification {
  const url = endpoint.url();
  return (notification, alert) => {
    const body = slackMessage(notification, {
      text: escapeMarkdown(notification.message),
      fields: fieldsOf(notification, alert, escapeMarkdown),
      channel: endpoint.provider.spec.channel,
      username: endpoint.username,
      colors: { info: '#0076D7', error: '#FF0000' },
    });
    return endpoint.call(url, {}, body);
  };
}

export function webex(endpoint: ProviderEndpoint): SendNotification {
  const url = endpoint.url();
  return (notification, alert) => {
    const lines = [
      `${notification.severity === 'error' ? '💣' : '✅'} **${subjectOf(notification)}**`,
      escapeWithin(notification.message, escapeMarkdown, WEBEX_TEXT_LENGTH),
      ...fieldsOf(notification, alert, escapeMarkdown).map(({ title, value }) => `>**${title}**: ${value}`),
    ];
    const body = { roomId: endpoint.provider.spec.channel, markdown: `${lines.join('\n')}\n` };
    return endpoint.call(url, endpoint.bearer(), body);
  };
}

export function matrix(endpoint: ProviderEndpoint): SendNotification {
  const server = endpoint.url().href.replace(/\/$/, '');
  // An ID such as !room:server may be written as it is, or already encoded.
  const room = endpoint.channel('the ID of a room').replace(/[#?/]/g, encodeURIComponent);
  return (notification, alert) => {
    const lines = [
      `${notification.severity === 'error' ? '🚨' : '💫'} ${subjectOf(notification)}`,
      escapeMentions(notification.message),
      ...fieldsOf(notification, alert, escapeMentions).map(({ title, value }) => `- ${title}: ${value}`),
    ];
    // With the same transaction ID, a retry isn't posted twice.
    const url = `${server}/_matrix/client/r0/rooms/${room}/send/m.room.message/${fingerprint(notification)}`;
    return endpoint.call(url, endpoint.bearer(), { msgtype: 'm.text', body: `${lines.join('\n')}\n` }, 'PUT');
  };
}

export function zulip(endpoint: ProviderEndpoint): SendNotification {
  const url = new URL('/api/v1/messages', endpoint.url());
  const [, to, topic] = /^([^/]+)\/(.+)$/.exec(endpoint.provider.spec.channel ?? '') ?? [];
  if (!to || !topic) throw invalidProvider('names no topic', 'Write spec.channel as channel/topic');
  return (notification, alert) => {
    const form = new URLSearchParams({
      content: markdownPost(notification, alert),
      to,
      topic,
      type: 'stream',
    });
    const type = 'application/x-www-form-urlencoded';
    return endpoint.send(url, endpoint.basic() ?? {}, { type, body: form.toString() });
  };
}

/** As in Flux, the address is not used. `spec.channel` is a chat, or `chat:topic`. */
export function telegram(endpoint: ProviderEndpoint): SendNotification {
  const [chat, topic] = endpoint.channel('the ID or the @name of a chat').split(':');
  const token = endpoint.token();
  if (!/^[\w:-]+$/.test(token))
    throw invalidProvider(
      "has a token that is no bot's",
      'Set "token" to the one from @BotFather, with nothing else',
    );
  // Telegram refuses the whole message for one of these that isn't escaped.
  const literal = (text: string) => text.replace(/[\\_*[\]()~`>#+=|{}.!-]/g, '\\$&');
  return (notification, alert) => {
    const { kind, name, namespace } = notification.involvedObject;
    const heading = `${notification.severity === 'error' ? '🚨' : '💫'} ${kind.toLowerCase()}/${name}/${namespace}`;
    const fields = fitFields(fieldsOf(notification, alert, escapeMentions), TELEGRAM.fieldsLength);
    const lines = [
      `*${literal(heading)}*`,
      literal(escapeWithin(notification.message, escapeMentions, TELEGRAM.textLength)),
      ...fields.map(({ title, value }) => `\\- *${literal(title)}*: ${literal(value)}`),
    ];
    const text = `${lines.join('\n')}\n`;
    const body = { chat_id: chat, message_thread_id: topic || undefined, text, parse_mode: 'MarkdownV2' };
    return endpoint.call(`https://api.telegram.org/bot${token}/sendMessage`, {}, body);
  };
}

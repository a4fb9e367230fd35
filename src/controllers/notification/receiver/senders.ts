import { createHmac } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { Receiver } from '../../../api/receiver.ts';
import { constantTimeEqual } from '../../../base/digest.ts';
import { unsupported } from '../../../base/failure.ts';

export interface WebhookRequest {
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** One kind of service that calls webhooks. */
export interface WebhookSender {
  /** Absent if the service can't sign requests. The secret path is then the only authentication. */
  isAuthentic?(request: WebhookRequest, token: Buffer): boolean;
  /** The header that `spec.events` is compared with. */
  eventHeader?: string;
  alwaysJson?: boolean;
}

const senders: Partial<Record<Receiver['spec']['type'], WebhookSender>> = {
  generic: {},
  'generic-hmac': { isAuthentic: hmacInHeader('x-signature') },
  github: {
    isAuthentic: hmacInHeader('x-hub-signature-256', 'x-hub-signature'),
    eventHeader: 'x-github-event',
  },
  gitlab: { isAuthentic: tokenInHeader('x-gitlab-token'), eventHeader: 'x-gitlab-event' },
  harbor: { isAuthentic: tokenInHeader('authorization') },
  dockerhub: { alwaysJson: true },
  quay: { alwaysJson: true },
};

/** Throws Unsupported for a type that isn't implemented. */
export function senderOf({ type }: Receiver['spec']): WebhookSender {
  const sender = senders[type];
  if (sender) return sender;
  throw unsupported(`spec.type ${type}`, `Use one of ${Object.keys(senders).join(', ')}`);
}

/** The first of these headers that is present must be `<algorithm>=<hex HMAC of the body>`. */
function hmacInHeader(...names: readonly string[]): WebhookSender['isAuthentic'] {
  return ({ headers, body }, token) => {
    const signature = names.map((name) => headers[name]).find(Boolean);
    const [, algorithm, hex] = /^(sha1|sha256|sha512)=([\da-fA-F]+)$/.exec(String(signature)) ?? [];
    if (!algorithm || !hex) return false;
    return constantTimeEqual(hex.toLowerCase(), createHmac(algorithm, token).update(body).digest('hex'));
  };
}

/** The token is trimmed: one made with `echo` ends in a newline, which a header can't contain. */
function tokenInHeader(name: string): WebhookSender['isAuthentic'] {
  return ({ headers }, token) => constantTimeEqual(String(headers[name] ?? ''), token.toString().trim());
}

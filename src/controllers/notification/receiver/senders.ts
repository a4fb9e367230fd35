import { createHmac, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { Receiver } from '../../../api/receiver.ts';
import { sha256 } from '../../../base/digest.ts';
import { unsupported } from '../../../base/failure.ts';

export interface Delivery {
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** One kind of service that calls webhooks. */
export interface Sender {
  /** Absent where the service can't sign, so that knowing the path is the only proof. */
  isAuthentic?(delivery: Delivery, token: Buffer): boolean;
  /** The header that `spec.events` is compared with. */
  eventHeader?: string;
  alwaysJson?: boolean;
}

const senders: Partial<Record<Receiver['spec']['type'], Sender>> = {
  generic: {},
  'generic-hmac': { isAuthentic: signedIn('x-signature') },
  github: { isAuthentic: signedIn('x-hub-signature-256', 'x-hub-signature'), eventHeader: 'x-github-event' },
  gitlab: { isAuthentic: tokenIn('x-gitlab-token'), eventHeader: 'x-gitlab-event' },
  harbor: { isAuthentic: tokenIn('authorization') },
  dockerhub: { alwaysJson: true },
  quay: { alwaysJson: true },
};

/** Throws Unsupported for a type that has none. */
export function senderOf({ type }: Receiver['spec']): Sender {
  const sender = senders[type];
  if (sender) return sender;
  throw unsupported(`spec.type ${type}`, `Use one of ${Object.keys(senders).join(', ')}`);
}

/** The first of these headers that is present must be `<algorithm>=<hex HMAC of the body>`. */
function signedIn(...names: readonly string[]): Sender['isAuthentic'] {
  return ({ headers, body }, token) => {
    const signature = names.map((name) => headers[name]).find(Boolean);
    const [, algorithm, hex] = /^(sha1|sha256|sha512)=([\da-fA-F]+)$/.exec(String(signature)) ?? [];
    if (!algorithm || !hex) return false;
    return isSame(hex.toLowerCase(), createHmac(algorithm, token).update(body).digest('hex'));
  };
}

/** No header can end in the line break that a token made with `echo` has. */
function tokenIn(name: string): Sender['isAuthentic'] {
  return ({ headers }, token) => isSame(String(headers[name] ?? ''), token.toString().trim());
}

/** Compares digests, so that the time taken tells neither content nor length. */
function isSame(given: string, expected: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(expected)));
}

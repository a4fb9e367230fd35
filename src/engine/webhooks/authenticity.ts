/** The ways in which a sender proves that it has a webhook's token. All compare in constant time. */
import { createHmac } from 'node:crypto';
import { constantTimeEqual } from '../../base/digest.ts';
import type { WebhookRequest } from './server.ts';

export type AuthenticityCheck = (request: WebhookRequest, token: Buffer) => boolean;

/** The first of these headers that is present must be `<algorithm>=<hex HMAC of the body>`. */
export function hmacInHeader(...names: readonly string[]): AuthenticityCheck {
  return ({ headers, body }, token) => {
    const signature = names.map((name) => headers[name]).find(Boolean);
    const [, algorithm, hex] = /^(sha1|sha256|sha512)=([\da-fA-F]+)$/.exec(String(signature)) ?? [];
    return algorithm !== undefined && hex !== undefined && isHmac(hex, algorithm, token, body);
  };
}

export function isHmac(hex: string, algorithm: string, token: Buffer, body: Buffer): boolean {
  return constantTimeEqual(hex.toLowerCase(), createHmac(algorithm, token).update(body).digest('hex'));
}

/** The token is trimmed: one made with `echo` ends in a newline, which a header can't contain. */
export function tokenInHeader(name: string): AuthenticityCheck {
  return ({ headers }, token) => constantTimeEqual(String(headers[name] ?? ''), token.toString().trim());
}

export function tokenInQuery(name: string): AuthenticityCheck {
  return ({ query }, token) => constantTimeEqual(query.get(name) ?? '', token.toString());
}

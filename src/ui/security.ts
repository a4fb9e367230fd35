import { randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { sha256 } from '../base/digest.ts';
import { Failure } from '../base/failure.ts';

/** The page may load its own files and call its own server. No text can become markup or script. */
const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
];

export const securityHeaders = {
  'content-security-policy': CONTENT_SECURITY_POLICY.join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

/**
 * Rejects cross-site requests. The Host check stops DNS rebinding, and the Origin check stops pages from
 * any other origin, including another local port.
 */
export function checkHostAndOrigin({ headers: { host = '', origin }, socket }: IncomingMessage): void {
  const hosts = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${socket.localPort}`).host);
  if (hosts.includes(host) && (origin === undefined || origin === `http://${host}`)) return;
  throw new Failure('Forbidden', 'the request is for another host, or from another site', {
    fix: 'Open the address that fairlead ui printed',
  });
}

/**
 * A token opens one session. Sessions use a bearer key, not a cookie: a browser would send a cookie
 * to every other port of this machine, and with forged cross-site requests.
 */
export class Sessions {
  readonly #announce: (token: string) => void;
  /** Only hashes are compared, which prevents timing attacks. */
  readonly #keys = new Set<string>();
  #token = '';

  constructor(announce: (token: string) => void) {
    this.#announce = announce;
  }

  /** Announces a new token, which replaces the last. */
  issueToken(): void {
    const token = newSecret();
    this.#token = sha256(token);
    this.#announce(token);
  }

  /** Trades the request's token for a session's key. */
  open(request: IncomingMessage): string {
    if (sha256(bearerOf(request)) !== this.#token)
      throw unauthorized('this link has been used, or is invalid');
    const key = newSecret();
    this.#keys.add(sha256(key));
    this.issueToken();
    return key;
  }

  check(request: IncomingMessage): void {
    if (!this.#keys.has(sha256(bearerOf(request)))) throw unauthorized('this browser has no session');
  }
}

function unauthorized(message: string): Failure {
  return new Failure('Unauthorized', message, { fix: 'Open the newest link that fairlead ui printed' });
}

function bearerOf({ headers }: IncomingMessage): string {
  return /^Bearer (\S+)$/.exec(headers.authorization ?? '')?.[1] ?? '';
}

function newSecret(): string {
  return randomBytes(24).toString('base64url');
}

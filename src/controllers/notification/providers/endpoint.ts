import { z } from 'zod';
import type { Alert } from '../../../api/alert.ts';
import type { Provider } from '../../../api/provider.ts';
import { Failure } from '../../../base/failure.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { request } from '../../../clients/http/client.ts';
import type { Connection } from '../../../clients/http/connection.ts';
import { type HttpResponse, statusFailure } from '../../../clients/http/response.ts';
import { parseDuration } from '../../../dialects/duration.ts';
import { parseYaml } from '../../../dialects/yaml.ts';
import { connectionFrom, type SecretData } from '../../../engine/credentials/connection.ts';
import type { RunContext } from '../../../runtime/context.ts';
import type { Notification } from '../notification.ts';

const LABEL = "the Provider's address";
const LARGEST_ANSWER = 1024 * 1024;
const headerMap = z.record(z.string(), z.coerce.string());

/** One type of Provider. */
export interface Service {
  /** Default: all but status updates. */
  wants?(notification: Notification): boolean;
  /** Its notifications set a state, so one that equals an earlier one must still be sent. */
  setsState?: boolean;
  /** Throws if the settings don't suit this type. It sends nothing. */
  open(endpoint: Endpoint): Send;
}

export type Send = (notification: Notification, alert: Alert) => Promise<void>;

type Headers = Readonly<Record<string, string>>;

/** An answer that is no success. */
export class Rejection extends Failure {
  /** The same request may succeed later. */
  readonly passing: boolean;

  constructor(response: HttpResponse) {
    const failure = statusFailure(response, { 429: 'Send less, with eventSeverity or exclusionList' });
    super(failure.reason, failure.message, failure);
    this.passing = response.status === 429 || response.status >= 500 || failure.retryAfterMs !== undefined;
  }
}

export function invalidProvider(fault: string, fix: string): Failure {
  return new Failure('InvalidConfig', `the Provider ${fault}`, { fix, terminal: true });
}

/** A Provider with its Secrets read. The address is often a credential, so no message shows any part of it. */
export class Endpoint {
  readonly provider: Provider;
  readonly secret: SecretData;
  readonly address: string;
  readonly connection: Connection;
  readonly mirrors: Mirrors;
  readonly ctx: RunContext;

  private constructor(parts: Pick<Endpoint, 'provider' | 'secret' | 'connection' | 'mirrors' | 'ctx'>) {
    this.provider = parts.provider;
    this.secret = parts.secret;
    this.connection = parts.connection;
    this.mirrors = parts.mirrors;
    this.ctx = parts.ctx;
    this.address = this.text('address') ?? parts.provider.spec.address?.trim() ?? '';
    if (!this.address)
      throw invalidProvider('has no address', 'Set spec.address, or "address" in its Secret');
    this.#conceal(this.address);
  }

  static async of(provider: Provider, mirrors: Mirrors, ctx: RunContext): Promise<Endpoint> {
    const { spec } = provider;
    const read = (ref?: { name: string }) => ref && ctx.secret(ref.name);
    const secret = (await read(spec.secretRef)) ?? {};
    // Flux still reads a proxy and a CA from these older places.
    const proxy = secret.proxy ?? (spec.proxy ? Buffer.from(spec.proxy) : undefined);
    const connection = connectionFrom({
      cert: (await read(spec.certSecretRef)) ?? (secret['ca.crt'] || secret.caFile ? secret : undefined),
      proxy: (await read(spec.proxySecretRef)) ?? (proxy && { address: proxy }),
    });
    return new Endpoint({ provider, secret, connection, mirrors, ctx });
  }

  /** A key of the Secret, trimmed. */
  text(key: string): string | undefined {
    return this.secret[key]?.toString().trim() || undefined;
  }

  /** The address, for the types that post to it. */
  url(): URL {
    if (/^https?:\/\//i.test(this.address) && URL.canParse(this.address)) return new URL(this.address);
    throw invalidProvider('has an address that is no HTTP URL', 'Write one that starts with https://');
  }

  bearer(): Headers {
    const token = this.text('token');
    return token ? { authorization: `Bearer ${token}` } : {};
  }

  /** Those that the Secret's key `headers` lists. */
  headers(): Headers {
    try {
      const entries = Object.entries(headerMap.parse(parseYaml(this.text('headers') ?? '{}')));
      for (const [, value] of entries) this.ctx.conceal(value, ...value.split(' '));
      return Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), value]));
    } catch {
      throw invalidProvider(
        'has "headers" in its Secret that are no YAML map',
        'Write one "Name: value" a line',
      );
    }
  }

  /** Posts JSON or, given no body, gets it. */
  async call(address: string | URL, credentials: Headers, body?: unknown): Promise<HttpResponse> {
    const url = this.mirrors.rewrite(String(address));
    this.#conceal(url);
    const response = await request({
      url,
      label: LABEL,
      credentials,
      connection: this.connection,
      signal: this.ctx.signal,
      timeoutMs: parseDuration(this.provider.spec.timeout ?? '15s'),
      maxBytes: LARGEST_ANSWER,
      ...(body !== undefined && {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(body),
      }),
    });
    if (!response.ok) throw new Rejection(response);
    return response;
  }

  #conceal(address: string): void {
    this.ctx.conceal(address);
    if (!URL.canParse(address)) return;
    const { host, hostname, pathname, searchParams } = new URL(address);
    // Short parts are words such as "services", and hiding those would garble the advice.
    const parts = [...pathname.split('/'), ...searchParams.values()].filter((part) => part.length >= 16);
    this.ctx.conceal(host, hostname, pathname, ...parts);
  }
}

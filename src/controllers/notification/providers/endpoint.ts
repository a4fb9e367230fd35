import { z } from 'zod';
import type { Alert } from '../../../api/alert.ts';
import type { Provider } from '../../../api/provider.ts';
import { Failure } from '../../../base/failure.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { cloudFailure } from '../../../clients/cloud/network.ts';
import { basicAuth, type HttpRequest, httpRequest } from '../../../clients/http/client.ts';
import type { HttpConnectionOptions } from '../../../clients/http/connection.ts';
import type { HttpResponse } from '../../../clients/http/response.ts';
import { parseDuration } from '../../../dialects/duration.ts';
import { parseYaml } from '../../../dialects/yaml.ts';
import { connectionFrom, proxyCanRead } from '../../../engine/credentials/connection.ts';
import type { RunContext, SecretData } from '../../../runtime/context.ts';
import type { Notification } from '../notification.ts';

const LABEL = "the Provider's address";
const MAX_RESPONSE_BYTES = 1024 * 1024;
const headerMap = z.record(z.string(), z.coerce.string());

/** The implementation of one `spec.type` of Provider. */
export interface Notifier {
  /** Whether to send this notification. Default: all except commit status updates. */
  wants?(notification: Notification): boolean;
  /**
   * For a type whose notifications set states, such as commit statuses: what tells this one's state from others.
   * Duplicates are then sent too, and none is sent after a newer one for its state.
   */
  stateOf?(notification: Notification, alert: Alert, provider: Provider): ReadonlyArray<string | undefined>;
  /** The service takes silence for recovery, so a lasting failure is sent again after each retry. */
  needsRepeats?: boolean;
  /** For a type that can sign in with a cloud identity. Undefined if this Provider has another login. */
  identityOf?(endpoint: ProviderEndpoint): CloudLogin | undefined;
  /** Throws if the settings are invalid for this type. It sends nothing. */
  open(endpoint: ProviderEndpoint): SendNotification;
}

export type CloudLogin = (
  | { cloud: 'azure'; scope: string }
  /** `key` is a service account's, in JSON. */
  | { cloud: 'gcp'; key: string | undefined }
) & {
  /** The token goes to the cloud's own service, and not to a server that the Provider chooses. */
  isVendors: boolean;
};

export type SendNotification = (notification: Notification, alert: Alert) => Promise<unknown>;

export type Headers = Readonly<Record<string, string>>;

/** A non-2xx response from the Provider. */
export class ProviderHttpError extends Failure {
  readonly status: number;

  constructor(response: HttpResponse) {
    const failure = cloudFailure(response, "Check the Provider's address, channel and credentials");
    const fix =
      failure.code === 'RateLimited' ? 'Send less, with eventSeverity or exclusionList' : failure.fix;
    super(failure.reason, failure.message, { ...failure, fix });
    this.status = response.status;
  }
}

export function invalidProvider(problem: string, fix: string): Failure {
  return new Failure('InvalidConfig', `the Provider ${problem}`, { fix, terminal: true });
}

/** A Provider with its Secrets read. The address is often a credential, so no message shows any part of it. */
export class ProviderEndpoint {
  readonly provider: Provider;
  readonly secret: SecretData;
  readonly connection: HttpConnectionOptions;
  readonly mirrors: Mirrors;
  readonly ctx: Pick<RunContext, 'addressGuard' | 'conceal' | 'signal'>;
  #issueToken: (() => Promise<string>) | undefined;

  constructor(parts: Pick<ProviderEndpoint, 'provider' | 'secret' | 'connection' | 'mirrors' | 'ctx'>) {
    this.provider = parts.provider;
    this.secret = parts.secret;
    this.connection = parts.connection;
    this.mirrors = parts.mirrors;
    this.ctx = parts.ctx;
  }

  static async of(provider: Provider, mirrors: Mirrors, ctx: RunContext): Promise<ProviderEndpoint> {
    const { spec } = provider;
    const read = (ref?: { name: string }) => ref && ctx.secret(ref.name);
    const secret = (await read(spec.secretRef)) ?? {};
    // Flux still reads a proxy and a CA from these deprecated fields.
    const proxy = secret.proxy ?? (spec.proxy ? Buffer.from(spec.proxy) : undefined);
    const connection = connectionFrom({
      cert: (await read(spec.certSecretRef)) ?? (secret['ca.crt'] || secret.caFile ? secret : undefined),
      proxy: (await read(spec.proxySecretRef)) ?? (proxy && { address: proxy }),
    });
    return new ProviderEndpoint({ provider, secret, connection, mirrors, ctx });
  }

  /** Throws at once if the Provider may not have that identity. A token is asked for only by `cloudToken`. */
  async signIn(login: CloudLogin, ctx: RunContext): Promise<void> {
    const { cloudIdentity } = await import('../../../engine/credentials/cloud/identity.ts');
    const { proxy } = this.connection;
    const exposed = !login.isVendors || proxyCanRead(this.connection, this.mirrors);
    const request = {
      use: 'cloud',
      serviceAccountName: this.provider.spec.serviceAccountName,
      exposed,
      proxy,
    } as const;
    if (login.cloud === 'azure') {
      const identity = await cloudIdentity(ctx, 'azure', request);
      this.#issueToken = () => identity.token(login.scope, ctx.signal);
    } else {
      const identity = await cloudIdentity(ctx, 'gcp', { ...request, secret: login.key });
      this.#issueToken = () => identity.token(ctx.signal);
    }
  }

  /** The token of the identity from `signIn`, or else the Secret's. */
  async cloudToken(): Promise<Headers> {
    const token = (await this.#issueToken?.()) ?? this.token();
    this.ctx.conceal(token);
    return { authorization: `Bearer ${token}` };
  }

  get timeoutMs(): number {
    return parseDuration(this.provider.spec.timeout ?? '15s');
  }

  /** A key of the Secret, trimmed. */
  secretValue(key: string): string | undefined {
    return this.secret[key]?.toString().trim() || undefined;
  }

  /** For the types that need one. */
  get address(): string {
    const address = this.secretValue('address') ?? this.provider.spec.address?.trim();
    if (!address) throw invalidProvider('has no address', 'Set spec.address, or "address" in its Secret');
    this.conceal(address);
    return address;
  }

  /** The address, for the types that post to it. */
  url(): URL {
    if (/^https?:\/\//i.test(this.address) && URL.canParse(this.address)) return new URL(this.address);
    throw invalidProvider('has an address that is no HTTP URL', 'Write one that starts with https://');
  }

  get username(): string {
    return this.secretValue('username') ?? this.provider.spec.username ?? '';
  }

  /** `spec.channel`, for the types that need it. `meaning` says what it has to hold. */
  channel(meaning: string): string {
    const { channel } = this.provider.spec;
    if (channel) return channel;
    throw invalidProvider('has no channel', `Set spec.channel to ${meaning}`);
  }

  /** The token, for the types that need one. */
  token(): string {
    const token = this.secretValue('token');
    if (token) return token;
    throw invalidProvider('has no token', 'Set "token" in the Secret of spec.secretRef');
  }

  /** Undefined without a username and a password. */
  basic(): Headers | undefined {
    const password = this.secretValue('password');
    return this.username && password ? { authorization: basicAuth(this.username, password) } : undefined;
  }

  bearer(): Headers {
    const token = this.secretValue('token');
    return token ? { authorization: `Bearer ${token}` } : {};
  }

  /** The headers in the Secret's `headers` key. */
  headers(): Headers {
    return Object.fromEntries(
      Object.entries(this.attributes()).map(([name, value]) => [name.toLowerCase(), value]),
    );
  }

  /** As `headers`, with the names as they were written. */
  attributes(): Headers {
    try {
      const attributes = headerMap.parse(parseYaml(this.secretValue('headers') ?? '{}'));
      for (const value of Object.values(attributes)) this.ctx.conceal(value, ...value.split(' '));
      return attributes;
    } catch {
      throw invalidProvider(
        'has "headers" in its Secret that are no YAML map',
        'Write one "Name: value" a line',
      );
    }
  }

  /** Sends `body` as JSON, or a GET if there is no body. The default method is POST. */
  call(address: string | URL, credentials: Headers, body?: unknown, method?: HttpRequest['method']) {
    const content = body === undefined ? undefined : { type: 'application/json', body: JSON.stringify(body) };
    return this.send(address, credentials, content, method);
  }

  async send(
    address: string | URL,
    credentials: Headers,
    content: { type: string; body: string } | undefined,
    method: HttpRequest['method'] = 'POST',
  ): Promise<HttpResponse> {
    const { url, guard } = this.mirrors.route(String(address), this.ctx.addressGuard());
    this.conceal(url);
    const response = await httpRequest({
      url,
      guard,
      label: LABEL,
      credentials,
      connection: this.connection,
      signal: this.ctx.signal,
      timeoutMs: this.timeoutMs,
      maxBytes: MAX_RESPONSE_BYTES,
      ...(content && { method, headers: { 'content-type': content.type }, body: content.body }),
    });
    if (!response.ok) throw new ProviderHttpError(response);
    return response;
  }

  conceal(address: string): void {
    this.ctx.conceal(address);
    if (!URL.canParse(address)) return;
    const { host, hostname, pathname, searchParams, username, password } = new URL(address);
    // Short parts are ordinary words such as "services", and masking those would garble messages.
    const parts = [username, ...pathname.split('/'), ...searchParams.values()].filter(
      (part) => part.length >= 16,
    );
    this.ctx.conceal(host, hostname, pathname, password, ...parts);
  }
}

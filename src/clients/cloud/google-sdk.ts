/** Loads Google's auth library: import it only with `await import()`. */
import {
  type AuthClient,
  ExternalAccountAuthorizedUserClient,
  type ExternalAccountAuthorizedUserClientOptions,
  ExternalAccountClient,
  type ExternalAccountClientOptions,
  gaxios,
  Impersonated,
  JWT,
  UserRefreshClient,
} from 'google-auth-library';
import { asFailure, Failure } from '../../base/failure.ts';
import { isRecord, textAt, valueAt } from '../../base/json.ts';
import type { HttpRequest } from '../http/client.ts';
import { cloudFailure, type Send } from './network.ts';
import type { Expiring } from './token-cache.ts';

const TOKEN_URL = 'https://oauth2.googleapis.com/token';
const FIX = "Check the key or the workload identity pool, and the service account's IAM policy";

/** A credentials file, such as a service account's key. */
export type GoogleCredentials = Record<string, unknown>;

type Options = { transporter: gaxios.Gaxios; scopes: string[] };

/** By a file's `type`. The first two pass on only the fields that they need, since others name files. */
const clients = new Map<unknown, (file: GoogleCredentials, options: Options) => AuthClient | null>([
  [
    'service_account',
    (file, options) =>
      new JWT({
        ...options,
        email: required(file, 'client_email'),
        key: required(file, 'private_key'),
        keyId: textAt(file, 'private_key_id'),
      }),
  ],
  [
    'authorized_user',
    (file, options) =>
      new UserRefreshClient({
        ...options,
        clientId: required(file, 'client_id'),
        clientSecret: required(file, 'client_secret'),
        refreshToken: required(file, 'refresh_token'),
      }),
  ],
  [
    'external_account',
    (file, options) => {
      const client = ExternalAccountClient.fromJSON({ ...file, ...options } as ExternalAccountClientOptions);
      // The library doesn't hand its transporter on to the part that exchanges the token.
      Object.assign(valueAt(client, 'stsCredential') ?? {}, { transporter: options.transporter });
      return client;
    },
  ],
  [
    'external_account_authorized_user',
    (file, options) =>
      new ExternalAccountAuthorizedUserClient({
        ...file,
        transporter: options.transporter,
      } as ExternalAccountAuthorizedUserClientOptions),
  ],
  [
    'impersonated_service_account',
    (file, options) =>
      new Impersonated({
        sourceClient: clientOf(isRecord(file.source_credentials) ? file.source_credentials : {}, options),
        targetPrincipal: /([^/]+):generateAccessToken$/.exec(
          required(file, 'service_account_impersonation_url'),
        )?.[1],
        delegates: Array.isArray(file.delegates) ? file.delegates : [],
        targetScopes: options.scopes,
        transporter: options.transporter,
      }),
  ],
]);

function required(file: GoogleCredentials, field: string): string {
  const value = textAt(file, field);
  if (value) return value;
  throw new Failure('AuthenticationFailed', `the credentials file has no ${field}`, {
    fix: 'Use the whole file, as Google wrote it',
  });
}

function clientOf(file: GoogleCredentials, options: Options): AuthClient {
  const client = clients.get(file.type)?.(file, options);
  if (client) return client;
  throw new Failure('AuthenticationFailed', 'the credentials file has an unknown type', {
    fix: `Use one of ${[...clients.keys()].join(', ')}`,
  });
}

export async function accessToken(
  file: GoogleCredentials,
  scopes: string[],
  send: Send,
): Promise<Expiring<string>> {
  // The library rewrites errors, so the first one is kept here.
  let failure: unknown;
  const fetchImplementation = async (target: unknown, init: RequestInit = {}) => {
    try {
      const response = await send({
        // Google's other libraries honour a file's `token_uri`.
        url: String(target) === TOKEN_URL ? textAt(file, 'token_uri') || TOKEN_URL : String(target),
        method: init.method as HttpRequest['method'],
        headers: Object.fromEntries(new Headers(init.headers)),
        body: init.body ? String(init.body) : undefined,
      });
      if (!response.ok) throw cloudFailure(response, FIX);
      const headers = { 'content-type': response.headers['content-type'] ?? '' };
      return new Response(new Uint8Array(response.body), { headers });
    } catch (error) {
      failure ??= error;
      throw error;
    }
  };
  const transporter = new gaxios.Gaxios({
    fetchImplementation,
    // Retries are left to clients/http.
    adapter: (request, proceed) => proceed(Object.assign(request, { retry: false, retryConfig: undefined })),
  });
  const client = clientOf(file, { transporter, scopes });
  const { token } = await client.getAccessToken().catch((error: unknown) => {
    throw (
      failure ??
      asFailure(error, 'AuthenticationFailed').with({
        fix: 'Check the credentials file, and any file that it names',
      })
    );
  });
  return { value: token ?? '', expiresAt: client.credentials.expiry_date ?? 0 };
}

import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { asFailure, errorCode, Failure, messageOf, unlessThrows } from '../../base/failure.ts';
import { isRecord, textAt, valueAt } from '../../base/json.ts';
import { httpRequest } from '../http/client.ts';
import { type HttpResponse, parseJsonBody } from '../http/response.ts';
import type { GoogleCredentials } from './google-sdk.ts';
import { cloudFailure, metadataNetwork, sendThrough, type TokenNetwork } from './network.ts';
import { cachedToken, type Expiring, type SubjectToken } from './token-cache.ts';

/** GKE names a user by email only if the token has the second one. */
const SCOPES = [
  'https://www.googleapis.com/auth/cloud-platform',
  'https://www.googleapis.com/auth/userinfo.email',
];

export interface GoogleFederation {
  /** The workload identity provider, as `projects/…/providers/…`. Default: that of the GKE cluster we run in. */
  provider: string | undefined;
  /** A Google service account to impersonate. */
  email: string | undefined;
  token(audience: string): SubjectToken;
}

export type GoogleLogin =
  /** Application Default Credentials: a credentials file, or else the metadata server. */
  | { type: 'environment' }
  | { type: 'credentials'; credentials: GoogleCredentials }
  | ({ type: 'federation' } & GoogleFederation);

export class GoogleIdentity {
  /** Equal for identities that may share what they fetched. It doesn't change with the token. */
  readonly key: string;
  readonly network: TokenNetwork;
  readonly #login: GoogleLogin;

  constructor(key: string, login: GoogleLogin, network: TokenNetwork) {
    this.key = key;
    this.#login = login;
    this.network = network;
  }

  /** An access token with the scope `cloud-platform`, which every Google API accepts. */
  async token(signal: AbortSignal): Promise<string> {
    return (await this.expiringToken(signal)).value;
  }

  expiringToken(signal: AbortSignal): Promise<Expiring<string>> {
    return cachedToken([this.key], signal, async (issuing) => {
      try {
        const token = await this.#issue(issuing);
        if (token.value) return token;
        throw new Failure('InvalidResponse', 'the answer holds none', { fix: 'Check any proxy in between' });
      } catch (error) {
        throw asFailure(error, 'AuthenticationFailed').wrap('cannot get a Google token');
      }
    });
  }

  async #issue(signal: AbortSignal): Promise<Expiring<string>> {
    const credentials = await credentialsOf(this.#login, signal);
    if (credentials) {
      const { accessToken } = await import('./google-sdk.ts');
      return accessToken(credentials, SCOPES, sendThrough(this.network, signal));
    }
    const path = `instance/service-accounts/default/token?${new URLSearchParams({ scopes: SCOPES.join(',') })}`;
    const answer = parseJsonBody(await metadata(path, signal));
    const expiresAt = Date.now() + Number(valueAt(answer, 'expires_in') ?? 0) * 1000;
    return { value: textAt(answer, 'access_token'), expiresAt };
  }
}

/** `source` names the file in messages. */
export function parseGoogleCredentials(json: string, source: string): GoogleCredentials {
  // The parser's own message would quote the key.
  const parsed: unknown = unlessThrows(() => JSON.parse(json.replace(/^\uFEFF/, '')));
  if (isRecord(parsed) && textAt(parsed, 'type')) return parsed;
  throw new Failure('AuthenticationFailed', `${source} is not a Google credentials file`, {
    fix: 'Use the JSON that "gcloud iam service-accounts keys create" writes',
  });
}

/** Any other type names a file, a program or a URL from which to get a token, and a server to send it to. */
export function isSelfContained({ type }: GoogleCredentials): boolean {
  return type === 'service_account' || type === 'authorized_user';
}

function credentialsOf(login: GoogleLogin, signal: AbortSignal) {
  if (login.type === 'credentials') return login.credentials;
  return login.type === 'federation' ? federationCredentials(login, signal) : defaultCredentials();
}

/** The SDK's own search would also run gcloud, and probe for the metadata server past our HTTP client. */
async function defaultCredentials(): Promise<GoogleCredentials | undefined> {
  const { GOOGLE_APPLICATION_CREDENTIALS: named, CLOUDSDK_CONFIG: folder } = process.env;
  const path =
    named || join(folder || join(homedir(), '.config', 'gcloud'), 'application_default_credentials.json');
  const json = await readFile(path, 'utf8').catch((error: unknown) => {
    if (!named && errorCode(error) === 'ENOENT') return undefined;
    throw new Failure('AuthenticationFailed', `the credentials file can't be read: ${messageOf(error)}`, {
      fix: 'Mount it, or correct GOOGLE_APPLICATION_CREDENTIALS',
    });
  });
  return json === undefined ? undefined : parseGoogleCredentials(json, path);
}

async function federationCredentials(
  { provider, email, token }: GoogleFederation,
  signal: AbortSignal,
): Promise<GoogleCredentials> {
  const named = `//iam.googleapis.com/${provider}`;
  const { pool, audience } = provider ? { pool: named, audience: named } : await gkePool(signal);
  return {
    type: 'external_account',
    audience,
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: 'https://sts.googleapis.com/v1/token',
    service_account_impersonation_url:
      email &&
      `https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/${email}:generateAccessToken`,
    subject_token_supplier: { getSubjectToken: () => token(pool)(signal) },
  };
}

async function gkePool(signal: AbortSignal): Promise<{ pool: string; audience: string }> {
  const fix = 'Outside GKE, annotate the ServiceAccount with gcp.auth.fluxcd.io/workload-identity-provider';
  const read = async (path: string) => (await metadata(path, signal, fix)).body.toString().trim();
  const [project, location, name] = await Promise.all(
    ['project/project-id', 'instance/attributes/cluster-location', 'instance/attributes/cluster-name'].map(
      read,
    ),
  );
  const pool = `${project}.svc.id.goog`;
  const cluster = `https://container.googleapis.com/v1/projects/${project}/locations/${location}/clusters/${name}`;
  return { pool, audience: `identitynamespace:${pool}:${cluster}` };
}

async function metadata(
  path: string,
  signal: AbortSignal,
  fix = 'Give Fairlead a workload identity, or set GOOGLE_APPLICATION_CREDENTIALS; see docs/clouds.md',
): Promise<HttpResponse> {
  const url = `http://${process.env.GCE_METADATA_HOST || '169.254.169.254'}/computeMetadata/v1/${path}`;
  const headers = { 'metadata-flavor': 'Google' };
  const response = await httpRequest({ ...metadataNetwork, url, headers, signal, timeoutMs: 10_000 }).catch(
    (error: unknown) => {
      throw asFailure(error, 'AuthenticationFailed').with({ fix });
    },
  );
  if (!response.ok) throw cloudFailure(response, fix);
  return response;
}

/** A kubeconfig's `auth-provider: oidc`. As in kubectl, an expired ID token is renewed, and stored in the file. */
import { open, readFile, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { UNGUARDED } from '../../base/address-guard.ts';
import { asFailure, Failure, messageOf, unlessThrows } from '../../base/failure.ts';
import { textAt } from '../../base/json.ts';
import { basicAuth, type HttpRequest, httpRequest, httpRequestOk } from '../http/client.ts';
import { type HttpResponse, parseJsonBody, statusFailure } from '../http/response.ts';
import { isTransient } from '../http/retry.ts';
import {
  type Credential,
  cachedUntilExpiry,
  EXPIRY_MARGIN_MS,
  type KubeCredentialSource,
} from './credentials.ts';
import { invalidKubeconfig, parseKubeconfig, readPem } from './kubeconfig.ts';

const SIGN_IN_FIX = 'Sign in again, and put the new id-token and refresh-token in the kubeconfig';

type OidcConfig = Readonly<Record<string, string | undefined>>;

/** The user `name` in the kubeconfig at `path`. */
export interface StoredUser {
  path: string;
  name: string;
}

const claims = z.object({ exp: z.number() });
const tokenResponse = z.object({ id_token: z.string().min(1), refresh_token: z.string().nullish() });

export function oidcProvider(user: StoredUser, base: Credential): KubeCredentialSource {
  return cachedUntilExpiry(async (signal) => {
    // Read each time, since kubectl may have used up the refresh token meanwhile.
    const { config } = await readUser(user);
    let token = config['id-token'] ?? '';
    if (expiryOf(token) <= Date.now()) {
      const renewed = await refresh(config, dirname(user.path), signal).catch((error: unknown) => {
        throw asFailure(error, 'AuthenticationFailed').wrap("the kubeconfig's id-token can't be renewed");
      });
      await store(user, renewed);
      token = renewed['id-token'];
    }
    return { credential: { ...base, authorization: `Bearer ${token}` }, expiresAt: expiryOf(token) };
  });
}

/** 0 for a token that isn't a JWT. Only the API server checks the signature. */
function expiryOf(token: string): number {
  const payload = Buffer.from(token.split('.')[1] ?? '', 'base64url').toString();
  const { exp } = unlessThrows(() => claims.parse(JSON.parse(payload))) ?? {};
  return exp === undefined ? 0 : exp * 1000 - EXPIRY_MARGIN_MS;
}

async function readUser({ path, name }: StoredUser) {
  const source = await readFile(path, 'utf8');
  const { users } = parseKubeconfig(source, path);
  const index = users.findIndex((entry) => entry.name === name);
  const config: OidcConfig | null | undefined = users[index]?.user?.['auth-provider']?.config;
  if (!config)
    throw invalidKubeconfig(`${path} has no auth-provider config for the user ${name}`, SIGN_IN_FIX);
  return { source, index, config };
}

async function refresh(config: OidcConfig, folder: string, signal: AbortSignal) {
  const required = (key: string) => {
    if (config[key]) return config[key];
    throw invalidKubeconfig(`its auth-provider has no ${key}`, SIGN_IN_FIX);
  };
  const grant = { grant_type: 'refresh_token', refresh_token: required('refresh-token') };
  const [issuer, id, secret = ''] = [
    required('idp-issuer-url'),
    required('client-id'),
    config['client-secret'],
  ];
  const ca = await readPem(
    config['idp-certificate-authority-data'],
    config['idp-certificate-authority'],
    folder,
  );
  const request = {
    guard: UNGUARDED,
    signal,
    connection: { ca, onlyCa: true },
    maxBytes: 1024 * 1024,
  } as const;

  const discovery = await httpRequestOk({
    ...request,
    url: `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`,
  });
  const url = textAt(parseJsonBody(discovery), 'token_endpoint');
  if (!url)
    throw new Failure('InvalidResponse', `${discovery.label} names no token_endpoint`, {
      fix: 'Check idp-issuer-url',
    });
  if (discovery.url.protocol === 'https:' && !/^https:/i.test(url))
    throw new Failure('InvalidResponse', `${discovery.label} names a token_endpoint without HTTPS`, {
      fix: "Correct the provider's external URL in its own settings",
    });
  const post = (form: Record<string, string>, credentials?: HttpRequest['credentials']) =>
    httpRequest({
      ...request,
      url,
      method: 'POST',
      headers: { accept: 'application/json', 'content-type': 'application/x-www-form-urlencoded' },
      body: `${new URLSearchParams({ ...grant, ...form })}`,
      credentials,
    });

  // Providers differ in where they want the client's secret, so Go's OAuth library tries both places.
  const first = await post(
    {},
    { authorization: basicAuth(encodeURIComponent(id), encodeURIComponent(secret)) },
  );
  // With invalid_grant, the provider has accepted the client and refused the token.
  if (first.ok || isTransient(first) || errorCodeIn(first) === 'invalid_grant') return tokensIn(first);
  return tokensIn(await post({ client_id: id, ...(secret && { client_secret: secret }) }));
}

/** OAuth's word for the cause. Its description is left out, since it may quote the token. */
function errorCodeIn(response: HttpResponse): string | undefined {
  const code = textAt(
    unlessThrows(() => parseJsonBody(response)),
    'error',
  );
  return code && /^\w{1,64}$/.test(code) ? code : undefined;
}

function tokensIn(response: HttpResponse) {
  if (!response.ok) {
    const failure = statusFailure(response, { 400: SIGN_IN_FIX, 401: SIGN_IN_FIX, 403: SIGN_IN_FIX });
    const code = errorCodeIn(response);
    throw code ? failure.with({ message: `${failure.message}: ${code}` }) : failure;
  }
  const { data } = tokenResponse.safeParse(parseJsonBody(response));
  if (data)
    return { 'id-token': data.id_token, ...(data.refresh_token && { 'refresh-token': data.refresh_token }) };
  throw new Failure('AuthenticationFailed', `${response.label} answered without an id_token`, {
    fix: 'Sign in again with the scope "openid", or use an exec plugin such as kubelogin',
  });
}

/** Many providers take a refresh token only once, so kubectl needs the new one too. */
async function store(user: StoredUser, tokens: Readonly<Record<string, string>>): Promise<void> {
  try {
    const path = await realpath(resolve(user.path));
    // kubectl's lock. It takes the file's place once it is complete, so that a full disk loses nothing.
    const lockPath = `${path}.lock`;
    const lock = await open(lockPath, 'wx', (await stat(path)).mode);
    try {
      await lock.writeFile(withTokens(await readUser(user), tokens)).finally(() => lock.close());
      await rename(lockPath, path);
    } catch (error) {
      await rm(lockPath, { force: true });
      throw error;
    }
  } catch (error) {
    throw invalidKubeconfig(
      `the renewed id-token can't be stored in ${user.path}: ${messageOf(error)}`,
      'Make the file and its folder writable, and remove a .lock file that was left there. You may have to sign in again',
    );
  }
}

function withTokens(
  { source, index }: { source: string; index: number },
  tokens: Readonly<Record<string, string>>,
) {
  const document = parseDocument(source);
  for (const [key, value] of Object.entries(tokens))
    document.setIn(['users', index, 'user', 'auth-provider', 'config', key], value);
  const isJson = source.trimStart().startsWith('{');
  return isJson
    ? `${JSON.stringify(document, null, 2)}\n`
    : document.toString({ lineWidth: 0, indentSeq: false });
}

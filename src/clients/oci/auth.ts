import { z } from 'zod';
import { Failure } from '../../base/failure.ts';
import { anyCaseObject } from '../../base/schemas.ts';
import { basicAuth, type HttpRequest, httpRequest } from '../http/client.ts';
import { isLoopback } from '../http/proxy.ts';
import { type HttpResponse, parseJsonBody } from '../http/response.ts';

export type RegistryCredentials =
  | { username: string; password: string }
  /** An OAuth refresh token, which the registry's token service exchanges. */
  | { identityToken: string }
  /** A bearer token for the registry itself. */
  | { registryToken: string };

export type Challenge =
  { scheme: 'basic' } | { scheme: 'bearer'; realm: URL; service?: string; scope?: string };

/** The specification's lifetime for a token that states none. */
const DEFAULT_TOKEN_SECONDS = 60;

/** Parses a 401's WWW-Authenticate header. Undefined if it offers no supported scheme. */
export function parseAuthChallenge({
  headers,
  url,
}: Pick<HttpResponse, 'headers' | 'url'>): Challenge | undefined {
  const offers = new Map<string, Map<string, string>>();
  let parameters = new Map<string, string>();
  const items = /([\w-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g;
  for (const [, word = '', quoted, bare] of (headers['www-authenticate'] ?? '').matchAll(items)) {
    const value = quoted?.replace(/\\(.)/g, '$1') ?? bare;
    if (value !== undefined) parameters.set(word.toLowerCase(), value);
    else {
      parameters = new Map();
      offers.set(word.toLowerCase(), parameters);
    }
  }
  const bearer = offers.get('bearer');
  const realm = bearer?.get('realm');
  if (!bearer || !realm) return offers.has('basic') ? { scheme: 'basic' } : undefined;
  return {
    scheme: 'bearer',
    realm: validateRealm(realm, url),
    service: bearer.get('service'),
    scope: bearer.get('scope'),
  };
}

/** The token service gets our password, and its response goes to the registry, so its URL is restricted. */
function validateRealm(address: string, registry: URL): URL {
  const refuse = (why: string) =>
    new Failure('AuthenticationFailed', `${registry.host} names a token service ${why}`, {
      fix: "Correct the registry's external URL in its own settings",
    });
  if (!URL.canParse(address, registry.href)) throw refuse('that is not a URL');
  const realm = new URL(address, registry);
  if (realm.protocol !== 'https:' && realm.protocol !== registry.protocol) throw refuse('without HTTPS');
  if (isLocal(realm) && !isLocal(registry)) throw refuse(`at the local address ${realm.host}`);
  return realm;
}

function isLocal({ hostname }: URL): boolean {
  return isLoopback(hostname) || /^(?:169\.254\.[\d.]+$|0\.0\.0\.0$|\[(?:fe[89ab].:|::))/.test(hostname);
}

const tokenResponse = anyCaseObject({
  token: z.string().nullish(),
  access_token: z.string().nullish(),
  expires_in: z.coerce.number().positive().catch(DEFAULT_TOKEN_SECONDS),
});

/** Requests a pull token from the token service. On an error status, returns the response instead. */
export async function fetchToken(
  { realm, service }: Challenge & { scheme: 'bearer' },
  scope: string,
  credentials: RegistryCredentials | undefined,
  options: Pick<HttpRequest, 'signal' | 'guard' | 'connection' | 'timeoutMs'>,
): Promise<{ token: string; lifetimeMs: number } | HttpResponse> {
  const query = new URLSearchParams({ scope, ...(service && { service }) });
  const response = await httpRequest({
    ...options,
    maxBytes: 1024 * 1024,
    ...tokenRequest(realm, query, credentials),
  });
  if (!response.ok) return response;
  const answer = tokenResponse.safeParse(parseJsonBody(response)).data;
  const token = answer?.token || answer?.access_token;
  if (answer && token) return { token, lifetimeMs: answer.expires_in * 1000 };
  throw new Failure('AuthenticationFailed', `${response.label} answered without a token`, {
    fix: "Check the registry's token service",
  });
}

function tokenRequest(
  realm: URL,
  query: URLSearchParams,
  credentials: RegistryCredentials | undefined,
): Omit<HttpRequest, 'signal' | 'guard'> {
  if (credentials && 'identityToken' in credentials) {
    const grant = {
      grant_type: 'refresh_token',
      refresh_token: credentials.identityToken,
      client_id: 'fairlead',
    };
    const headers = { 'content-type': 'application/x-www-form-urlencoded' };
    return {
      url: realm,
      method: 'POST',
      readOnly: true,
      headers,
      body: `${query}&${new URLSearchParams(grant)}`,
    };
  }
  const url = new URL(realm);
  for (const [name, value] of query) url.searchParams.set(name, value);
  return { url, credentials: directAuth(credentials) };
}

/** The Authorization header that sends these credentials directly, without a token exchange. */
export function directAuth(credentials: RegistryCredentials | undefined): Record<string, string> {
  if (!credentials || 'identityToken' in credentials) return {};
  if ('registryToken' in credentials) return { authorization: `Bearer ${credentials.registryToken}` };
  return { authorization: basicAuth(credentials.username, credentials.password) };
}

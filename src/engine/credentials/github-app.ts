import { createSign } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { AddressGuard } from '../../base/address-guard.ts';
import { fingerprint } from '../../base/digest.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { type HttpRequest, httpRequest } from '../../clients/http/client.ts';
import type { HttpConnectionOptions } from '../../clients/http/connection.ts';
import { type HttpResponse, parseJsonBody, statusFailure } from '../../clients/http/response.ts';
import type { SecretData } from '../../runtime/context.ts';

/** A token is refreshed this long before it expires, so that it can't expire during an operation. */
const REFRESH_MARGIN_MS = 10 * 60_000;

const tokenResponse = z.object({ token: z.string(), expires_at: z.string() });
const installationResponse = z.object({ id: z.number() });
const tokens = new LRUCache<string, z.infer<typeof tokenResponse>>({ max: 1024 });

type GitHubApp = ReturnType<typeof parseAppSecret>;
type CallApi = (method: HttpRequest['method'], path: string) => Promise<HttpResponse>;

/** An installation token for the GitHub App in a Secret. `identity` stays the same when the token changes. */
export async function githubAppToken(
  data: SecretData,
  options: { connection: HttpConnectionOptions; mirrors: Mirrors; guard: AddressGuard; signal: AbortSignal },
): Promise<{ token: string; identity: string }> {
  const { connection, mirrors, guard, signal } = options;
  const app = parseAppSecret(data);
  const identity = fingerprint([app, connection, guard]);
  const cached = tokens.get(identity);
  if (cached && Date.parse(cached.expires_at) - Date.now() > REFRESH_MARGIN_MS)
    return { token: cached.token, identity };

  const credentials = { authorization: `Bearer ${signJwt(app)}` };
  const headers = { accept: 'application/vnd.github+json' };
  // A second token does no harm, so its request is retried as a read is.
  const request = { headers, credentials, connection, signal, readOnly: true };
  const callApi: CallApi = (method, path) =>
    httpRequest({ ...request, method, ...mirrors.route(app.apiUrl + path, guard) });
  try {
    const installation = app.installationId ?? (await findInstallation(app, callApi));
    const answer = await callApi('POST', `/app/installations/${installation}/access_tokens`);
    const response = parseResponse(answer, tokenResponse);
    tokens.set(identity, response);
    return { token: response.token, identity };
  } catch (error) {
    throw asFailure(error, 'AuthenticationFailed').wrap(`GitHub App ${app.id}`, 'AuthenticationFailed');
  }
}

function parseAppSecret(data: SecretData) {
  const read = (key: string) => data[key]?.toString().trim() || undefined;
  const [id, privateKey] = [read('githubAppID'), read('githubAppPrivateKey')];
  const [installationId, owner] = [read('githubAppInstallationID'), read('githubAppInstallationOwner')];
  if (!id || !privateKey || !installationId === !owner || !/^\d+$/.test(id + (installationId ?? ''))) {
    throw new Failure('InvalidProviderConfiguration', 'the Secret does not describe a GitHub App', {
      fix: 'Give it a numeric githubAppID, githubAppPrivateKey, and either a numeric githubAppInstallationID or githubAppInstallationOwner',
    });
  }
  const apiUrl = (read('githubAppBaseURL') ?? 'https://api.github.com').replace(/\/$/, '');
  return { id, privateKey, installationId, owner, apiUrl };
}

/** The token is backdated a little, in case our clock is ahead of GitHub's. */
function signJwt({ id, privateKey }: GitHubApp): string {
  const now = Math.floor(Date.now() / 1000);
  const body = [
    { alg: 'RS256', typ: 'JWT' },
    { iat: now - 60, exp: now + 180, iss: id },
  ]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  try {
    return `${body}.${createSign('RSA-SHA256').update(body).sign(privateKey, 'base64url')}`;
  } catch {
    throw new Failure('AuthenticationFailed', 'githubAppPrivateKey is not an RSA private key in PEM', {
      fix: "Put the key from the app's settings page in the Secret",
    });
  }
}

async function findInstallation({ owner = '' }: GitHubApp, callApi: CallApi): Promise<number> {
  const name = encodeURIComponent(owner);
  const asOrganization = await callApi('GET', `/orgs/${name}/installation`);
  const response =
    asOrganization.status === 404 ? await callApi('GET', `/users/${name}/installation`) : asOrganization;
  return parseResponse(response, installationResponse).id;
}

function parseResponse<T>(response: HttpResponse, schema: z.ZodType<T>): T {
  if (!response.ok) {
    throw statusFailure(response, {
      401: 'Check githubAppID and githubAppPrivateKey',
      404: 'Install the app for the owner of the repository, and check the installation in the Secret',
    });
  }
  const { data } = schema.safeParse(parseJsonBody(response));
  if (data) return data;
  throw new Failure('InvalidResponse', `${response.label} did not answer as GitHub does`, {
    fix: 'Check githubAppBaseURL',
  });
}

import { createSign } from 'node:crypto';
import { z } from 'zod';
import { fingerprint } from '../../base/digest.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import { Lru } from '../../base/lru.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { type HttpRequest, request } from '../../clients/http/client.ts';
import type { Connection } from '../../clients/http/connection.ts';
import { type HttpResponse, jsonOf, statusFailure } from '../../clients/http/response.ts';
import type { SecretData } from './connection.ts';

/** A token is replaced this long before it expires, so that it outlasts the work it was taken for. */
const MARGIN_MS = 10 * 60_000;

const tokenAnswer = z.object({ token: z.string(), expires_at: z.string() });
const installationAnswer = z.object({ id: z.number() });
const tokens = new Lru<string, z.infer<typeof tokenAnswer>>(1024);

interface App {
  id: string;
  privateKey: string;
  installationId?: string;
  owner?: string;
  apiUrl: string;
}

type Ask = (method: HttpRequest['method'], path: string) => Promise<HttpResponse>;

/** An installation token for the GitHub App in a Secret, and a name for the app that outlives the token. */
export async function githubAppToken(
  data: SecretData,
  options: { connection: Connection; mirrors: Mirrors; signal: AbortSignal },
): Promise<{ token: string; identity: string }> {
  const { connection, mirrors, signal } = options;
  const app = appIn(data);
  const identity = fingerprint([app, connection]);
  const held = tokens.get(identity);
  if (held && Date.parse(held.expires_at) - Date.now() > MARGIN_MS) return { token: held.token, identity };

  const credentials = { authorization: `Bearer ${signedClaims(app)}` };
  const headers = { accept: 'application/vnd.github+json' };
  const ask: Ask = (method, path) =>
    request({ url: mirrors.rewrite(app.apiUrl + path), method, headers, credentials, connection, signal });
  try {
    const installation = app.installationId ?? (await findInstallation(app, ask));
    const answer = parsed(await ask('POST', `/app/installations/${installation}/access_tokens`), tokenAnswer);
    return { token: tokens.set(identity, answer).token, identity };
  } catch (error) {
    throw asFailure(error, 'AuthenticationFailed').within(`GitHub App ${app.id}`, 'AuthenticationFailed');
  }
}

function appIn(data: SecretData): App {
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

/** A JSON Web Token, dated back a little in case our clock is ahead of GitHub's. */
function signedClaims({ id, privateKey }: App): string {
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

async function findInstallation({ owner = '' }: App, ask: Ask): Promise<number> {
  const name = encodeURIComponent(owner);
  const asOrganization = await ask('GET', `/orgs/${name}/installation`);
  const answer =
    asOrganization.status === 404 ? await ask('GET', `/users/${name}/installation`) : asOrganization;
  return parsed(answer, installationAnswer).id;
}

function parsed<T>(response: HttpResponse, schema: z.ZodType<T>): T {
  if (!response.ok) {
    throw statusFailure(response, {
      401: 'Check githubAppID and githubAppPrivateKey',
      404: 'Install the app for the owner of the repository, and check the installation in the Secret',
    });
  }
  const { data } = schema.safeParse(jsonOf(response));
  if (data) return data;
  throw new Failure('InvalidResponse', `${response.label} did not answer as GitHub does`, {
    fix: 'Check githubAppBaseURL',
  });
}

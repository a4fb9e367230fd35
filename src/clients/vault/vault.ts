/** The two calls of Vault's and OpenBao's API that decryption needs. */
import { Failure, unlessInvalid } from '../../base/failure.ts';
import { listAt, textAt } from '../../base/json.ts';
import { truncateMiddle } from '../../base/text.ts';
import { type HttpRequest, httpRequest } from '../http/client.ts';
import { parseJsonBody, statusFailure } from '../http/response.ts';

const MAX_ANSWER_BYTES = 1024 * 1024;

export interface VaultServer extends Pick<HttpRequest, 'guard' | 'connection'> {
  url: string;
  /** One of Vault's own namespaces. */
  namespace?: string | undefined;
}

/** Exchanges a JWT for a token, at the login path of the Kubernetes or JWT auth method. */
export async function vaultLogin(
  server: VaultServer,
  { path, role, jwt }: { path: string; role: string; jwt: string },
  signal: AbortSignal,
): Promise<string> {
  const fix = `Give that auth method a role ${role}, bound to that service account, with the server's address as its audience`;
  const answer = await write(server, path, { role, jwt }, { signal, fix });
  return required(textAt(answer, 'auth', 'client_token'), 'token');
}

export async function transitDecrypt(
  server: VaultServer,
  { engine, key, ciphertext, token }: { engine: string; key: string; ciphertext: string; token: string },
  signal: AbortSignal,
): Promise<Buffer> {
  const path = `${engine}/decrypt/${key}`;
  const fix = `Check that the key exists, and that the token is valid and may update ${path}`;
  const answer = await write(server, path, { ciphertext }, { signal, fix, token });
  return Buffer.from(required(textAt(answer, 'data', 'plaintext'), 'plain text'), 'base64');
}

async function write(
  { url, guard, connection, namespace }: VaultServer,
  path: string,
  body: object,
  { signal, fix, token }: { signal: AbortSignal; fix: string; token?: string },
): Promise<unknown> {
  const segments = path.split('/').filter(Boolean);
  // With these, a key's name could aim the token at any other path of the API.
  if (segments.some((segment) => /^\.\.?$/.test(segment)))
    throw new Failure('InvalidURL', 'its path holds "." or ".."', { fix: 'Write the path without them' });
  const response = await httpRequest({
    url: `${url.replace(/\/+$/, '')}/v1/${segments.map(encodeURIComponent).join('/')}`,
    method: 'PUT',
    // A repeated login only makes another token, which expires.
    readOnly: true,
    headers: {
      'content-type': 'application/json',
      'x-vault-request': 'true',
      ...(namespace && { 'x-vault-namespace': namespace }),
    },
    credentials: token ? { 'x-vault-token': token } : undefined,
    body: JSON.stringify(body),
    maxBytes: MAX_ANSWER_BYTES,
    guard,
    connection,
    signal,
  });
  if (response.ok) return parseJsonBody(response);
  const failure = statusFailure(response, { 400: fix, 401: fix, 403: fix, 404: fix });
  const [error] = listAt(
    unlessInvalid(() => parseJsonBody(response)),
    'errors',
  );
  if (typeof error !== 'string') throw failure;
  throw failure.with({
    message: `${failure.message} (${truncateMiddle(error.replace(/\s+/g, ' ').trim(), 200)})`,
  });
}

function required(value: string, what: string): string {
  if (value) return value;
  throw new Failure('InvalidResponse', `the answer holds no ${what}`, {
    fix: 'Check that the address is that of Vault or OpenBao',
  });
}

import { LRUCache } from 'lru-cache';
import { fingerprint } from '../../base/digest.ts';
import { type HttpRequest, httpRequest } from '../http/client.ts';
import type { HttpResponse } from '../http/response.ts';
import { fetchToken, parseAuthChallenge } from './auth.ts';

const MAX_KEPT_TOKEN_BYTES = 512 * 1024;

/** The hosts that a registry's redirects and links lead to. As with crane, they get only anonymous tokens of their own. */
export class ForeignHosts {
  /** Bounded in bytes, since those hosts choose how many scopes there are, and how long a token is. */
  readonly #tokens = new LRUCache<string, string>({
    maxSize: MAX_KEPT_TOKEN_BYTES,
    sizeCalculation: (token, key) => token.length + key.length,
  });

  /** Asks again for what such a host has refused with `refusal`, if it offers a token. */
  async answerChallenge(refusal: HttpResponse, request: HttpRequest): Promise<HttpResponse> {
    const challenge = parseAuthChallenge(refusal);
    if (challenge?.scheme !== 'bearer') return refusal;
    const { url, label } = refusal;
    const { signal, guard, connection, timeoutMs } = request;
    const [, repository] = /\/v2\/(.+)\/(?:tags|manifests|blobs|referrers)\/[^/]+$/.exec(url.pathname) ?? [];
    const scope = challenge.scope ?? `repository:${repository ?? ''}:pull`;
    const key = fingerprint([url.origin, scope]);
    const send = (token: string) =>
      httpRequest({ ...request, url, label, credentials: { authorization: `Bearer ${token}` } });

    const known = this.#tokens.get(key);
    const response = known === undefined ? refusal : await send(known);
    if (response.status !== 401) return response;
    const answer = await fetchToken(challenge, scope, undefined, { signal, guard, connection, timeoutMs });
    if ('status' in answer) return answer;
    this.#tokens.set(key, answer.token, { ttl: answer.lifetimeMs * 0.9 });
    return send(answer.token);
  }
}

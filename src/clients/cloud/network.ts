/** What the adapters of the vendors' SDKs share, so that all their requests go through clients/http. */
import type { AddressGuard } from '../../base/address-guard.ts';
import { UNGUARDED } from '../../base/address-guard.ts';
import { type Failure, unlessThrows } from '../../base/failure.ts';
import { textAt } from '../../base/json.ts';
import { truncateMiddle } from '../../base/text.ts';
import { type HttpRequest, httpRequest } from '../http/client.ts';
import type { HttpConnectionOptions } from '../http/connection.ts';
import { type HttpResponse, parseJsonBody, statusFailure } from '../http/response.ts';

/** How an identity reaches its token service. There is no CA, so that a proxy can't read the exchange. */
export interface TokenNetwork {
  guard: AddressGuard;
  proxy?: string | undefined;
}

export interface Login {
  username: string;
  password: string;
}

/** One way to reach a managed cluster's API server. `ca` is in PEM. */
export interface ClusterEndpoint {
  address: string;
  ca: string;
}

/** A metadata service is on the node, where no proxy could reach it. */
export const metadataNetwork = { guard: UNGUARDED, connection: { proxy: '' } } as const;

/** Sends a request of an SDK. Resolves for any status. */
export type Send = (
  request: Pick<HttpRequest, 'url' | 'method' | 'body' | 'headers'>,
) => Promise<HttpResponse>;

/** For requests that change nothing. An SDK hides which headers are secret, so none follows a redirect elsewhere. */
export function sendThrough({ guard, proxy }: TokenNetwork, signal: AbortSignal): Send {
  return ({ headers, ...request }) => {
    const connection: HttpConnectionOptions = String(request.url).startsWith('https:') ? { proxy } : {};
    return httpRequest({ ...request, credentials: headers, readOnly: true, guard, connection, signal });
  };
}

/** Calls a cloud's REST API. `fix` is for a refusal. */
export async function cloudJson(
  network: TokenNetwork,
  request: Parameters<Send>[0],
  fix: string,
  signal: AbortSignal,
): Promise<unknown> {
  const response = await sendThrough(network, signal)(request);
  if (!response.ok) throw cloudFailure(response, fix);
  return parseJsonBody(response);
}

/** As `statusFailure`, and knows where OAuth, Azure and Google put an error's message. */
export function cloudFailure(response: HttpResponse, fix: string): Failure {
  const answer: unknown = unlessThrows(() => JSON.parse(response.body.toString()));
  const detail =
    textAt(answer, 'error_description') || textAt(answer, 'error', 'message') || textAt(answer, 'error');
  const failure = statusFailure(response, { 400: fix, 401: fix, 403: fix, 404: fix });
  if (!detail) return failure;
  return failure.with({
    message: `${failure.message} (${truncateMiddle(detail.replace(/\s+/g, ' '), 400)})`,
  });
}

import { STATUS_CODES } from 'node:http';
import { Failure, type FailureCode, unlessThrows } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import { checkJsonValueLimit } from '../../base/json-size.ts';
import { truncateMiddle } from '../../base/text.ts';
import { isRateLimited, isTransient, retryAfterMs } from './retry.ts';

export interface HttpResponse {
  /** Where the answer came from, after redirects. */
  url: URL;
  /** Names the request's target in messages. */
  label: string;
  status: number;
  ok: boolean;
  /** Names are in lower case, and repeated headers are joined with commas. */
  headers: Readonly<Record<string, string | undefined>>;
  body: Buffer;
}

const refused = {
  reason: 'AuthenticationFailed',
  code: 'CredentialsRefused',
  fix: 'Check the credentials and what they may access',
} as const;
const byStatus: Readonly<Record<number, { reason: string; code?: FailureCode; fix: string }>> = {
  401: refused,
  403: refused,
  404: { reason: 'NotFound', fix: 'Check the address, and that the credentials may see it' },
  407: { ...refused, fix: "Check the proxy's user name and password" },
  429: {
    reason: 'RateLimited',
    code: 'RateLimited',
    fix: 'Raise spec.interval, or use credentials with a higher limit',
  },
};

/** The Failure for an error status. `fixes` overrides the default fix for a status. */
export function statusFailure(response: HttpResponse, fixes: Readonly<Record<number, string>> = {}): Failure {
  const { status, label } = response;
  const isSecondaryLimit = isGitHubSecondaryLimit(response);
  const meaning = isSecondaryLimit || isRateLimited(response) ? 429 : status;
  const { reason, code, fix } = byStatus[meaning] ?? {
    reason: 'RequestFailed',
    code: isTransient(response) ? 'ServerUnavailable' : undefined,
    fix: status >= 500 ? 'Check the health of the server' : 'Check the address and the settings for it',
  };
  const answer = `${label} answered ${status} ${STATUS_CODES[status] ?? ''}`.trimEnd();
  const detail = apiErrorMessage(response.body);
  return new Failure(reason, detail ? `${answer} (${detail})` : answer, {
    code,
    fix: fixes[meaning] ?? fix,
    retryAfterMs: retryAfterMs(response) ?? (isSecondaryLimit ? 60_000 : undefined),
  });
}

/** GitHub may mark its limit on bursts by a link alone. Its documentation then asks for a minute's pause. */
function isGitHubSecondaryLimit({ status, body }: HttpResponse): boolean {
  const link = status === 403 ? valueAt(tryJson(body), 'documentation_url') : undefined;
  return typeof link === 'string' && /(?:abuse|secondary)-rate-limits$/.test(link);
}

/** Only an API's error message is quoted: a whole body could leak a page that only Fairlead can reach. */
function apiErrorMessage(body: Buffer): string | undefined {
  const answer = tryJson(body);
  const errors = valueAt(answer, 'errors');
  const message =
    valueAt(Array.isArray(errors) ? errors[0] : undefined, 'message') ?? valueAt(answer, 'message');
  return typeof message === 'string' ? truncateMiddle(message.replace(/\s+/g, ' ').trim(), 300) : undefined;
}

/** The body as JSON, or a Failure if it is something else. */
export function parseJsonBody(response: Pick<HttpResponse, 'label' | 'body'>, maxValues?: number): unknown {
  const fix = 'Check the address, or make what it serves smaller';
  checkJsonValueLimit(response.body, response.label, fix, maxValues);
  const value = tryJson(response.body);
  if (value !== undefined) return value;
  throw new Failure('InvalidResponse', `${response.label} did not answer with JSON`, {
    fix: 'Check the address, and that no proxy or login page stands in the way',
  });
}

function tryJson(body: Buffer): unknown {
  return unlessThrows(() => JSON.parse(body.toString()));
}

/** The target of the `Link` header's `rel="next"`. It may be on another origin, which gets no credentials. */
export function nextPageUrl({ headers, url, label }: HttpResponse): URL | undefined {
  for (const [, target = '', parameters = ''] of (headers.link ?? '').matchAll(/<([^<>]*)>([^<]*)/g)) {
    const [, quoted, bare] = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))/i.exec(parameters) ?? [];
    if (!(quoted ?? bare ?? '').toLowerCase().split(' ').includes('next')) continue;
    if (URL.canParse(target, url.href)) return new URL(target, url);
    throw new Failure('InvalidResponse', `${label} links to a next page that is not a URL`, {
      fix: 'Check the server, and any proxy in front of it',
    });
  }
  return undefined;
}

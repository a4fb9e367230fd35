/** Signature Version 4, as AWS's IAM guide describes it. It shares no code with the SDK whose work it checks. */
import { createHash, createHmac } from 'node:crypto';
import type { CloudRequest } from './server.ts';

export const hashOf = (data: string | Buffer) => createHash('sha256').update(data).digest('hex');

/** `scope` is `DATE/REGION/SERVICE/aws4_request`. */
export function signatureOf(secret: string, time: string, scope: string, canonicalRequest: string): string {
  const hmac = (key: string | Buffer, data: string) => createHmac('sha256', key).update(data).digest();
  const key = scope.split('/').reduce<string | Buffer>(hmac, `AWS4${secret}`);
  return hmac(key, ['AWS4-HMAC-SHA256', time, scope, hashOf(canonicalRequest)].join('\n')).toString('hex');
}

/** What a request claims, in its Authorization header or its query, and the text that it must have signed. */
export function signedParts({ method, url, headers, body }: CloudRequest) {
  const part = (name: string) =>
    url.searchParams.get(`X-Amz-${name}`) ??
    new RegExp(`${name}=([^,\\s]+)`).exec(headers.authorization ?? '')?.[1] ??
    String(headers[`x-amz-${name.toLowerCase()}`] ?? '');
  const [accessKeyId = '', ...scope] = part('Credential').split('/');
  const [, region, service] = scope;
  const signedHeaders = part('SignedHeaders').split(';');
  const query = [...url.searchParams]
    .filter(([name]) => name !== 'X-Amz-Signature')
    .map((pair) => pair.map(uriEncode))
    .sort(([a = ''], [b = '']) => Number(a > b) - Number(a < b));
  const canonicalRequest = [
    method,
    service === 's3' ? url.pathname : url.pathname.split('/').map(uriEncode).join('/'),
    query.map((pair) => pair.join('=')).join('&'),
    signedHeaders.map((name) => `${name}:${String(headers[name]).trim().replace(/\s+/g, ' ')}\n`).join(''),
    signedHeaders.join(';'),
    headers['x-amz-content-sha256'] === 'UNSIGNED-PAYLOAD' ? 'UNSIGNED-PAYLOAD' : hashOf(body),
  ].join('\n');
  return {
    accessKeyId,
    sessionToken: part('Security-Token'),
    region,
    service,
    scope: scope.join('/'),
    time: part('Date'),
    signature: part('Signature'),
    signedHeaders,
    canonicalRequest,
  };
}

function uriEncode(text: string): string {
  return encodeURIComponent(text).replace(
    /[!'()*]/g,
    (one) => `%${one.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

/** AWS accepts a signature for 15 minutes. */
export function isRecent(time: string): boolean {
  const signedAt = Date.parse(
    time.replace(/^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z?$/, '$1-$2-$3T$4:$5:$6Z'),
  );
  return Math.abs(Date.now() - signedAt) < 15 * 60_000;
}

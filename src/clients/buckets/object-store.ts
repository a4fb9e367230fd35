/** What S3, Google Cloud Storage and Azure Blob Storage have in common. */
import type { AddressGuard } from '../../base/address-guard.ts';
import { Failure } from '../../base/failure.ts';
import { truncateMiddle } from '../../base/text.ts';
import { cloudFailure, type Send } from '../cloud/network.ts';
import { httpRequest } from '../http/client.ts';
import type { HttpConnectionOptions } from '../http/connection.ts';
import type { HttpResponse } from '../http/response.ts';

export const PAGE_SIZE = 1000;
/** Enough for a page of the longest keys. The SDKs parse it in one go. */
const MAX_PAGE_BYTES = 4 * 1024 * 1024;

export interface ListedObject {
  key: string;
  /** In the form in which `read` gives it. */
  etag: string;
  size: number;
}

export interface ObjectPage {
  objects: ListedObject[];
  /** Absent only if the server says that this is the last page. */
  next: string | undefined;
}

export interface StoredObject {
  etag: string;
  content: Buffer;
}

export interface CallLimits {
  signal: AbortSignal;
  timeoutMs: number;
  maxBytes?: number;
}

/** One bucket. A status outside 2xx, also a 304, rejects with a BucketHttpError. */
export interface ObjectStore {
  list(prefix: string, page: string | undefined, limits: CallLimits): Promise<ObjectPage>;
  /** With `known`, it downloads nothing if the object still has that ETag. */
  read(key: string, limits: CallLimits, known?: StoredObject): Promise<StoredObject>;
}

/** A server, after mirror rules. */
export interface BucketServer {
  url: string;
  guard: AddressGuard;
  connection: HttpConnectionOptions;
}

export class BucketHttpError extends Failure {
  readonly status: number;
  /** Where S3 says that the bucket is. */
  readonly region: string | undefined;

  constructor(response: HttpResponse) {
    const fix =
      'Check spec.bucketName and spec.region, and that the credentials may list and read the bucket';
    const failure = cloudFailure(response, fix);
    const detail = ['Code', 'Message'].flatMap((name) => xmlText(response, name) ?? []).join(': ');
    const quoted = detail && ` (${truncateMiddle(detail.replace(/\s+/g, ' '), 300)})`;
    super(failure.reason, failure.message + quoted, failure);
    this.status = response.status;
    this.region = response.headers['x-amz-bucket-region'] ?? xmlText(response, 'Region');
  }
}

export function hasHttpStatus(error: unknown, status: number): boolean {
  return error instanceof BucketHttpError && error.status === status;
}

/** The text of the first element with this name, for the few flat answers that no SDK reads. */
export function xmlText({ body }: HttpResponse, name: string): string | undefined {
  return new RegExp(`<${name}>([^<]+)</${name}>`).exec(body.toString())?.[1];
}

/** An SDK doesn't say which headers are secret, so none follows a redirect to another origin. */
export function sender({ guard, connection }: BucketServer, limits: CallLimits): Send {
  return async ({ headers, ...request }) => {
    const response = await httpRequest({ ...request, ...limits, credentials: headers, guard, connection });
    if (response.ok) return response;
    throw new BucketHttpError(response);
  };
}

/** The SDKs would read a login page, or XML that breaks off, as a listing with fewer objects. */
export function xmlPageSender(root: string, server: BucketServer, limits: CallLimits): Send {
  const send = sender(server, { ...limits, maxBytes: MAX_PAGE_BYTES });
  return async (request) => {
    const response = await send(request);
    if (response.body.subarray(-200).toString().trimEnd().endsWith(`</${root}>`)) return response;
    throw incompleteListing();
  };
}

export function incompleteListing(): Failure {
  return new Failure('InvalidResponse', 'the answer is not a complete listing', {
    fix: 'Check spec.endpoint and spec.provider, and any proxy in front of the server',
  });
}

export function listedObject(key: unknown, etag: unknown, size: unknown): ListedObject {
  // Without an ETag, a changed object would leave the revision as it is. A folder's marker needs none.
  const isWhole =
    typeof key === 'string' && key !== '' && (key.endsWith('/') || (typeof etag === 'string' && etag !== ''));
  if (!isWhole) throw incompleteListing();
  // A parser's strings are slices, each of which would keep its whole page in memory.
  return {
    key: structuredClone(key),
    etag: structuredClone(String(etag)),
    size: Math.max(Number(size) || 0, 0),
  };
}

/** Resolves to `known` if the server says that the object is unchanged. */
export function orKnown(
  known: StoredObject | undefined,
  reading: Promise<StoredObject>,
): Promise<StoredObject> {
  return reading.catch((error: unknown) =>
    known && hasHttpStatus(error, 304) ? known : Promise.reject(error),
  );
}

/** Loads Azure's SDK: import it only with `await import()`. */
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { BlobServiceClient, type IHttpClient, StorageSharedKeyCredential } from '@azure/storage-blob';
import type { Send } from '../cloud/network.ts';
import {
  type BucketServer,
  incompleteListing,
  listedObject,
  type ObjectStore,
  orKnown,
  PAGE_SIZE,
  sender,
  xmlPageSender,
} from './object-store.ts';

/** The SDK wants an expiry. A token is used for one run only. */
const TOKEN_LIFETIME_MS = 3600_000;

export type AzureStorageLogin = { token: string } | { account: string; key: string } | { sas: string };

/** A listing has an ETag bare, and a download in quotes. Flux's revision has the latter. */
const quoted = (etag: string | undefined) => etag && (etag.startsWith('"') ? etag : `"${etag}"`);

export function openAzure(server: BucketServer, container: string, login: AzureStorageLogin): ObjectStore {
  const url = new URL(server.url);
  for (const [name, value] of new URLSearchParams('sas' in login ? login.sas : ''))
    url.searchParams.set(name, value);
  const credential =
    'token' in login
      ? { getToken: async () => ({ token: login.token, expiresOnTimestamp: Date.now() + TOKEN_LIFETIME_MS }) }
      : 'key' in login
        ? new StorageSharedKeyCredential(login.account, login.key)
        : undefined;
  // A client costs little, and each call has limits of its own. Retries are left to clients/http.
  const clientOver = (send: Send) =>
    new BlobServiceClient(url.href, credential, {
      httpClient: httpClientOver(send),
      retryOptions: { maxTries: 1 },
    }).getContainerClient(container);
  return {
    async list(prefix, continuationToken, limits) {
      const pages = clientOver(xmlPageSender('EnumerationResults', server, limits))
        .listBlobsFlat({ prefix })
        .byPage({ continuationToken, maxPageSize: PAGE_SIZE });
      for await (const { segment, continuationToken: next } of pages) {
        const objects = segment.blobItems.map(({ name, properties }) =>
          listedObject(name, quoted(properties.etag), properties.contentLength),
        );
        return { objects, next: next || undefined };
      }
      throw incompleteListing();
    },
    read(key, limits, known) {
      const get = async () => {
        const blob = clientOver(sender(server, limits)).getBlobClient(key);
        const options = { conditions: { ifNoneMatch: known?.etag }, maxRetryRequests: 0 };
        const { etag, readableStreamBody } = await blob.download(0, undefined, options);
        return { etag: quoted(etag) ?? '', content: await buffer(readableStreamBody ?? Readable.from([])) };
      };
      return orKnown(known, get());
    },
  };
}

function httpClientOver(send: Send): IHttpClient {
  return {
    async sendRequest(request) {
      const response = await send({ url: request.url, headers: request.headers.toJson() });
      // The SDK exports no way to make its type of headers.
      const headers = request.headers.clone();
      for (const name of headers.headerNames()) headers.remove(name);
      for (const [name, value = ''] of Object.entries(response.headers)) headers.set(name, value);
      headers.set('content-length', response.body.length);
      const body = request.streamResponseStatusCodes?.has(response.status)
        ? { readableStreamBody: Readable.from([response.body], { objectMode: false }) }
        : { bodyAsText: response.body.toString() };
      return { request, status: response.status, headers, ...body };
    },
  };
}

/** Google Cloud Storage's JSON API. Google's client for it opens its own connections, past the address guard. */
import { listAt, textAt, valueAt } from '../../base/json.ts';
import { parseJsonBody } from '../http/response.ts';
import {
  type BucketServer,
  type CallLimits,
  incompleteListing,
  listedObject,
  type ObjectStore,
  sender,
} from './object-store.ts';

export function openGcs(server: BucketServer, bucket: string, token: string): ObjectStore {
  const get = (path: string, query: Record<string, string>, limits: CallLimits) => {
    const url = `${server.url}/storage/v1/b/${encodeURIComponent(bucket)}/o${path}?${new URLSearchParams(query)}`;
    return sender(server, limits)({ url, headers: { authorization: `Bearer ${token}` } });
  };
  return {
    async list(prefix, pageToken, limits) {
      const query = {
        prefix,
        fields: 'kind,nextPageToken,items(name,etag,size)',
        ...(pageToken && { pageToken }),
      };
      const page = parseJsonBody(await get('', query, limits));
      if (textAt(page, 'kind') !== 'storage#objects') throw incompleteListing();
      const objects = listAt(page, 'items').map((item) =>
        listedObject(valueAt(item, 'name'), valueAt(item, 'etag'), valueAt(item, 'size')),
      );
      return { objects, next: textAt(page, 'nextPageToken') || undefined };
    },
    async read(key, limits, known) {
      const path = `/${encodeURIComponent(key)}`;
      // A download has another ETag than the listing.
      const metadata = parseJsonBody(await get(path, { fields: 'etag,generation' }, limits));
      const [etag, generation] = [textAt(metadata, 'etag'), textAt(metadata, 'generation')];
      if (etag === known?.etag) return known;
      return { etag, content: (await get(path, { alt: 'media', generation }, limits)).body };
    },
  };
}

/** One bucket in memory, which answers as S3, as Google Cloud Storage or as Azure Blob Storage. */
import { createHash, createHmac } from 'node:crypto';
import { type CloudAnswer, type CloudHandler, type CloudRequest, Refusal } from './server.ts';

/** Throws a Refusal for a request that isn't allowed. */
type Authorize = (request: CloudRequest) => unknown;

const escapeXml = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');
const element = (name: string, content: string | number | boolean) => `<${name}>${content}</${name}>`;
const xmlAnswer = (body: string, status = 200): CloudAnswer => ({
  status,
  headers: { 'content-type': 'application/xml' },
  body: `<?xml version="1.0" encoding="utf-8"?>${body}`,
});

export function storageError(status: number, code: string, more = ''): CloudAnswer {
  const answer = xmlAnswer(element('Error', element('Code', code) + more), status);
  return { ...answer, headers: { ...answer.headers, 'x-ms-error-code': code } };
}

export class BucketStandIn {
  readonly name: string;
  readonly objects = new Map<string, string>();
  /** The key of each object whose content was sent. */
  readonly downloads: string[] = [];
  /** Small, so that every listing has several pages. */
  pageSize = 2;
  /** Called after each page or download is made. It may change the bucket, or give another answer. */
  intercept?: (what: { page?: string; key?: string }, answer: CloudAnswer) => CloudAnswer | undefined;

  constructor(name: string, objects: Readonly<Record<string, string>> = {}) {
    this.name = name;
    for (const [key, content] of Object.entries(objects)) this.objects.set(key, content);
  }

  s3(authorize: Authorize = () => {}, region = ''): CloudHandler {
    return (request) => {
      const { hostname, pathname, searchParams: query } = request.url;
      const key = this.#keyIn(hostname.startsWith(`${this.name}.`) ? `/${this.name}${pathname}` : pathname);
      if (key === undefined) return undefined;
      authorize(request);
      if (query.has('location')) return xmlAnswer(element('LocationConstraint', region));
      const etagOf = (name: string) => `"${this.#md5(name)}"`;
      if (key) return this.#download(key, request, etagOf, storageError(404, 'NoSuchKey'));
      if (request.method === 'HEAD') return {};
      return this.#list(query.get('prefix'), query.get('continuation-token'), (keys, next) => {
        const entries = keys.map((name) => {
          const encoded = encodeURIComponent(name).replaceAll('%20', '+');
          const fields = element('ETag', escapeXml(etagOf(name))) + element('Size', this.#size(name));
          return element('Contents', element('Key', encoded) + fields);
        });
        const paging = element('IsTruncated', !!next) + (next && element('NextContinuationToken', next));
        const head = element('Name', this.name) + element('EncodingType', 'url') + paging;
        return xmlAnswer(element('ListBucketResult', head + entries.join('')));
      });
    };
  }

  /** `root` is the path of the account, for a server that has it there. */
  azure(authorize: Authorize = () => {}, root = ''): CloudHandler {
    return (request) => {
      const { pathname, searchParams: query } = request.url;
      const key = this.#keyIn(pathname.slice(root.length));
      if (key === undefined) return undefined;
      authorize(request);
      const etagOf = (name: string) => `0x${this.#md5(name).slice(0, 15).toUpperCase()}`;
      if (key)
        return this.#download(key, request, (name) => `"${etagOf(name)}"`, storageError(404, 'BlobNotFound'));
      return this.#list(query.get('prefix'), query.get('marker'), (keys, next) => {
        const blobs = keys.map((name) => {
          const properties = element('Etag', etagOf(name)) + element('Content-Length', this.#size(name));
          return element('Blob', element('Name', escapeXml(name)) + element('Properties', properties));
        });
        return xmlAnswer(
          element('EnumerationResults', element('Blobs', blobs.join('')) + element('NextMarker', next)),
        );
      });
    };
  }

  /** The JSON API, and the XML API's downloads, which Google's Go client uses. */
  gcs(authorize: Authorize = () => {}): CloudHandler {
    return (request) => {
      const { pathname, searchParams: query } = request.url;
      const [, bucket, objects, name] = /^\/storage\/v1\/b\/([^/]+)(\/o)?(?:\/(.+))?$/.exec(pathname) ?? [];
      const key = bucket ? decodeURIComponent(name ?? '') : this.#keyIn(pathname);
      if (key === undefined || (bucket && bucket !== this.name)) return undefined;
      authorize(request);
      const missing = { status: 404, body: { error: { code: 404, message: 'No such object' } } };
      const metadataOf = (one: string) => ({
        name: one,
        etag: Buffer.from(this.#md5(one), 'hex').toString('base64'),
        generation: String(Number.parseInt(this.#md5(one).slice(0, 12), 16)),
        size: String(this.#size(one)),
      });
      if (bucket && !objects) return { body: { name: bucket } };
      if (!key)
        return this.#list(query.get('prefix'), query.get('pageToken'), (keys, next) => ({
          body: { kind: 'storage#objects', items: keys.map(metadataOf), nextPageToken: next || undefined },
        }));
      const { generation } = metadataOf(key);
      if (!this.objects.has(key) || (query.get('generation') ?? generation) !== generation) return missing;
      if (bucket && query.get('alt') !== 'media') return { body: metadataOf(key) };
      return this.#download(key, request, (one) => `"${this.#md5(one)}"`, missing);
    };
  }

  /** '' for the bucket itself, and undefined for a path of another. */
  #keyIn(path: string): string | undefined {
    const isOurs = path === `/${this.name}` || path.startsWith(`/${this.name}/`);
    return isOurs ? decodeURIComponent(path.slice(this.name.length + 2)) : undefined;
  }

  #md5(key: string): string {
    return createHash('md5')
      .update(this.objects.get(key) ?? '')
      .digest('hex');
  }

  #size(key: string): number {
    return Buffer.byteLength(this.objects.get(key) ?? '');
  }

  #list(prefix: string | null, token: string | null, format: (keys: string[], next: string) => CloudAnswer) {
    const hex = (key: string) => Buffer.from(key).toString('hex');
    const rest = [...this.objects.keys()]
      .filter((key) => key.startsWith(prefix ?? '') && hex(key) > (token ?? ''))
      .sort((a, b) => (hex(a) < hex(b) ? -1 : 1));
    const keys = rest.slice(0, this.pageSize);
    const answer = format(keys, rest.length > keys.length ? hex(keys.at(-1) ?? '') : '');
    return this.intercept?.({ page: token ?? '' }, answer) ?? answer;
  }

  #download(
    key: string,
    request: CloudRequest,
    etagOf: (key: string) => string,
    missing: CloudAnswer,
  ): CloudAnswer {
    const body = this.objects.get(key);
    if (body === undefined) return missing;
    const etag = etagOf(key);
    if (request.headers['if-none-match'] === etag) return { status: 304, headers: { etag } };
    if (request.method === 'GET') this.downloads.push(key);
    const headers = {
      etag,
      'last-modified': new Date(0).toUTCString(),
      'content-length': String(this.#size(key)),
    };
    return this.intercept?.({ key }, { headers, body }) ?? { headers, body };
  }
}

/** Azure Storage's Shared Key, as its documents describe it for a request with no body. */
export function sharedKey(account: string, key: string): Authorize {
  return ({ method, url, headers }) => {
    const standard = [
      'content-encoding',
      'content-language',
      'content-length',
      'content-md5',
      'content-type',
      'date',
    ]
      .concat('if-modified-since', 'if-match', 'if-none-match', 'if-unmodified-since', 'range')
      .map((name) => headers[name] ?? '');
    const own = Object.keys(headers)
      .filter((name) => name.startsWith('x-ms-'))
      .sort();
    const query = [...url.searchParams]
      .filter(([, value]) => value)
      .map(([name, value]) => `${name}:${value}`);
    const lines = [
      method,
      ...standard,
      ...own.map((name) => `${name}:${headers[name]}`),
      `/${account}${url.pathname}`,
    ];
    const signature = createHmac('sha256', Buffer.from(key, 'base64')).update(
      [...lines, ...query.sort()].join('\n'),
    );
    if (headers.authorization !== `SharedKey ${account}:${signature.digest('base64')}`)
      throw new Refusal(403, storageError(403, 'AuthenticationFailed').body);
  };
}

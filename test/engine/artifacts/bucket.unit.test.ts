import { createHash } from 'node:crypto';
import { describe, expect, onTestFinished, test } from 'vitest';
import { BucketStandIn, storageError } from '../../../lab/clouds/buckets.ts';
import { type CloudAnswer, CloudServer, NODE } from '../../../lab/clouds/server.ts';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { openAzure } from '../../../src/clients/buckets/azure.ts';
import { openGcs } from '../../../src/clients/buckets/gcs.ts';
import type { BucketServer } from '../../../src/clients/buckets/object-store.ts';
import { openS3 } from '../../../src/clients/buckets/s3.ts';
import { BucketFetch, type BucketFiles } from '../../../src/engine/artifacts/bucket/fetch.ts';
import { type BucketFilter, bucketRevision } from '../../../src/engine/artifacts/bucket/listing.ts';
import { serve } from '../../clients/http/serve.ts';
import { fromFlux, shopFilter, shopObjects } from '../../controllers/source/bucket-files.ts';

const protocols = {
  s3: (server: BucketServer) => openS3(server, { name: 'shop', region: undefined, credentials: undefined }),
  gcs: (server: BucketServer) => openGcs(server, 'shop', 'a-token'),
  azure: (server: BucketServer) =>
    openAzure({ ...server, url: `${server.url}/lab` }, 'shop', { sas: '?sig=a' }),
};
type Protocol = keyof typeof protocols;

async function served(
  protocol: Protocol,
  objects: Record<string, string>,
  filter: BucketFilter = {},
  timeoutMs = 60_000,
) {
  const standIn = new BucketStandIn('shop', objects);
  const server = new CloudServer({ cert: '', key: '' });
  await server.listen();
  onTestFinished(() => server.close());
  server.serve(NODE, protocol === 'azure' ? standIn.azure(undefined, '/lab') : standIn[protocol]());
  const store = protocols[protocol]({ url: server.url, guard: UNGUARDED, connection: {} });
  const limits = { signal: new AbortController().signal, timeoutMs };
  const bucket = new BucketFetch(store, { bucketName: 'shop', ...filter }, limits);
  const fetch = async (earlier?: BucketFiles) =>
    bucket.files(await bucket.list(), earlier?.downloads ?? new Map());
  return { standIn, server, bucket, fetch };
}

const contentOf = ({ tree }: BucketFiles) =>
  Object.fromEntries([...tree.files].map(([path, { content }]) => [path, content.toString()]));

const five = { a: '1', b: '2', c: '3', y: '4', z: '5' };

describe.each(['s3', 'gcs', 'azure'] as const)('%s', (protocol) => {
  test("the files and the revision are Flux's", async () => {
    const { fetch, bucket } = await served(protocol, { ...shopObjects, 'shop/notes/': '' }, shopFilter);
    const files = await fetch();
    expect(contentOf(files)).toEqual(
      Object.fromEntries(Object.entries(shopObjects).filter(([key]) => fromFlux.files.includes(key))),
    );
    expect(files.revision).toBe(fromFlux.revisions[protocol === 'gcs' ? 'gcp' : protocol]);
    expect(await bucket.revisionOf(await bucket.list())).toBe(files.revision);
  });

  test('only what has changed is downloaded, also of .sourceignore', async () => {
    const { standIn, bucket, fetch } = await served(protocol, { ...five, '.sourceignore': 'y' });
    const first = await fetch();
    const { ignoreFile } = await bucket.list();
    standIn.downloads.length = 0;
    standIn.objects.set('b', 'new');
    const second = await bucket.files(await bucket.list(ignoreFile), first.downloads);
    expect(standIn.downloads).toEqual(['b']);
    expect(contentOf(second)).toEqual({ '.sourceignore': 'y', a: '1', b: 'new', c: '3', z: '5' });
  });

  test('a key is no URL', async () => {
    const keys = ['%2e%2e/a', 'a\\..\\b', 'a?b=1#c', 'a%20b', 'a b', 'a+b', ' a ', '007', '&amp;'];
    const objects = Object.fromEntries(keys.map((key) => [key, `of ${key}`]));
    const { fetch } = await served(protocol, objects);
    expect(contentOf(await fetch())).toEqual(objects);
  });

  const cut = ({ body, ...answer }: CloudAnswer) => {
    const text = typeof body === 'string' ? body : JSON.stringify(body);
    return {
      ...answer,
      body: text.slice(0, Math.max(text.lastIndexOf('<Contents>'), text.lastIndexOf('<Blob>'), 60)),
    };
  };
  test.each<[string, (answer: CloudAnswer) => CloudAnswer]>([
    ['is refused', () => storageError(403, 'AccessDenied')],
    ['is not found', () => storageError(404, 'NoSuchBucket')],
    ['is empty', () => ({})],
    ['is a login page', () => ({ body: '<html><body>Sign in</body></html>' })],
    ['is other JSON', () => ({ body: {} })],
    ['is an error with the status 200', () => storageError(200, 'InternalError')],
    ['breaks off', cut],
  ])('there are no files if the second page %s', async (_, fault) => {
    const { standIn, fetch } = await served(protocol, five);
    standIn.intercept = ({ page }, answer) => (page ? fault(answer) : undefined);
    await expect(fetch()).rejects.toMatchObject({
      reason: 'BucketOperationFailed',
      message: expect.stringMatching(/^indexation/),
    });
  });

  test('an object that is renamed between two pages is not lost', async () => {
    const { standIn, fetch } = await served(protocol, five);
    standIn.intercept = () => void (standIn.objects.delete('z') && standIn.objects.set('0', '5'));
    expect(Object.keys(contentOf(await fetch())).sort()).toEqual(['0', 'a', 'b', 'c', 'y']);
  });

  test('objects that change or go during the downloads give the files of one state', async () => {
    const { standIn, bucket, fetch } = await served(protocol, five);
    standIn.intercept = ({ key }) => {
      if (key && standIn.objects.delete('y'))
        for (const name of ['a', 'b', 'c', 'z']) standIn.objects.set(name, 'new');
      return undefined;
    };
    const files = await fetch();
    expect(contentOf(files)).toEqual({ a: 'new', b: 'new', c: 'new', z: 'new' });
    expect(files.revision).toBe(await bucket.revisionOf(await bucket.list()));
  });

  test.each([
    [404, '"b" was listed but not found'],
    [403, 'failed to get "b"'],
  ])('a listed object that answers %s fails the fetch', async (status, message) => {
    const { standIn, fetch } = await served(protocol, five);
    standIn.intercept = ({ key }) => (key === 'b' ? storageError(status, 'Refused') : undefined);
    await expect(fetch()).rejects.toThrow(message);
  });
});

test.each<[string, Record<string, string>, string[] | string]>([
  ['a leading or doubled slash is dropped', { '/a': '1', 'b//c': '2' }, ['a', 'b/c']],
  ["an empty object that marks a folder isn't a file", { a: '', 'a/b': '1', c: '' }, ['a/b', 'c']],
  ['.git is not stored', { '.git/HEAD': '1', 'a/.GIT': '2', '.gitignore': '3' }, ['.gitignore']],
  ['a key may not leave the bucket', { '../other/a': '1' }, 'the key "../other/a" has a part'],
  ['a key may not name another', { 'a/../b': '1', b: '2' }, 'the key "a/../b" has a part'],
  ['a key may not have a NUL', { 'a\0': '1' }, 'NUL'],
  ['two keys may not be one file', { '/a': '1', a: '2' }, 'the keys "/a" and "a" name the same file'],
  ['a key may not be a file and a folder', { a: '1', 'a/b/c': '2' }, '"a" names both a file and a folder'],
])('%s', async (_, objects, expected) => {
  const { fetch, standIn } = await served('s3', objects);
  if (Array.isArray(expected)) return expect(Object.keys(contentOf(await fetch())).sort()).toEqual(expected);
  await expect(fetch()).rejects.toThrow(expected);
  expect(standIn.downloads).toEqual([]);
});

test('spec.ignore gets around a key that no file can have', async () => {
  const { fetch } = await served('s3', { '../a': '1', './b': '2', c: '3' }, { ignore: '..\n.' });
  expect(contentOf(await fetch())).toEqual({ c: '3' });
});

const s3Page = (content: string) => ({ body: `<ListBucketResult>${content}</ListBucketResult>` });
const entry = (key: string, size: number) =>
  `<Contents><Key>${key}</Key><ETag>e</ETag><Size>${size}</Size></Contents>`;
const more = (token: string) =>
  `<IsTruncated>true</IsTruncated><NextContinuationToken>${token}</NextContinuationToken>`;

test.each<[string, (page: string) => CloudAnswer, string]>([
  [
    'has more, and no token for it',
    () => s3Page('<IsTruncated>true</IsTruncated>'),
    'not a complete listing',
  ],
  ['has a huge page', () => s3Page(' '.repeat(5 * 2 ** 20)), 'larger than 4 MiB'],
  ['leads to itself', () => s3Page(more('again')), 'not a complete listing'],
  ['has an object with no ETag', () => s3Page('<Contents><Key>a</Key></Contents>'), 'not a complete listing'],
  [
    'promises too many bytes',
    () => s3Page(entry('a', 2 ** 27) + entry('b', 2 ** 27 + 1)),
    'more than 256 MiB',
  ],
])('a listing that %s fails before any download', async (_, pageAt, message) => {
  const { standIn, fetch } = await served('s3', five);
  standIn.intercept = ({ page }) => (page === undefined ? undefined : pageAt(page));
  await expect(fetch()).rejects.toThrow(message);
  expect(standIn.downloads).toEqual([]);
});

test('a listing without end stops at the timeout', async () => {
  const { standIn, fetch } = await served('s3', five, {}, 300);
  standIn.intercept = ({ page }) => s3Page(more(`n${page}`));
  await expect(fetch()).rejects.toMatchObject({ reason: 'BucketOperationFailed', code: 'TimedOut' });
});

test.each([
  ['too many objects', 'e', 'more than 200000 files', 201],
  ['huge ETags', 'e'.repeat(4000), 'more than 32 MiB', 9],
])('a listing of %s stops at the limit', async (_, etag, message, lastPage) => {
  let pages = 0;
  const list = async () => ({
    objects: Array.from({ length: 1000 }, (_, index) => ({ key: `${pages}/${index}`, etag, size: 0 })),
    next: String(++pages),
  });
  const store = { list, read: async () => ({ etag: 'e', content: Buffer.alloc(0) }) };
  const bucket = new BucketFetch(
    store,
    { bucketName: 'shop' },
    { signal: new AbortController().signal, timeoutMs: 200_000 },
  );
  await expect(bucket.list()).rejects.toThrow(message);
  expect(pages).toBe(lastPage);
});

test('deep keys count with their folders, before any download', async () => {
  const keys = Array.from({ length: 500 }, (_, index) => [`${index}/${'a/'.repeat(500)}b`, '']);
  const { standIn, fetch } = await served('s3', Object.fromEntries(keys));
  standIn.pageSize = 1000;
  await expect(fetch()).rejects.toThrow('more than 200000 files and folders');
  expect(standIn.downloads).toHaveLength(0);
});

test.each(['', '<html>Sign in</html>'])("a gateway's answer %j doesn't pass for an object", async (body) => {
  const { standIn, fetch } = await served('s3', five);
  standIn.intercept = ({ key }) => (key === 'b' ? { body } : undefined);
  await expect(fetch()).rejects.toThrow('failed to get "b": the answer has no ETag');
});

test('an object may come without its ETag if it has the listed size', async () => {
  const { standIn, fetch } = await served('s3', five);
  standIn.intercept = ({ key }, { body }) => (key ? { body } : undefined);
  expect(contentOf(await fetch())).toEqual(five);
});

test('an object that is far larger than listed is not read to its end', async () => {
  const { standIn, fetch } = await served('s3', { a: '1' });
  standIn.intercept = ({ key }) =>
    key ? { headers: { etag: 'e' }, body: Buffer.alloc(9 * 2 ** 20) } : undefined;
  await expect(fetch()).rejects.toMatchObject({ reason: 'LimitExceeded' });
});

test('a bucket that never holds still fails, and names what changes', async () => {
  const { standIn, fetch } = await served('s3', { log: '' });
  standIn.intercept = ({ key }) => void (key && standIn.objects.set('log', `${standIn.downloads.length}`));
  await expect(fetch()).rejects.toThrow('in the last of 5 attempts, "log" changed');
});

test("what a stale cache serves doesn't get the new revision", async () => {
  const { standIn, bucket, fetch } = await served('s3', { a: 'new' });
  standIn.intercept = ({ key }) => (key ? { headers: { etag: '"old"' }, body: 'old' } : undefined);
  const stale = await fetch();
  expect(stale.revision).not.toBe(await bucket.revisionOf(await bucket.list()));
  standIn.intercept = undefined;
  expect(contentOf(await fetch(stale))).toEqual({ a: 'new' });
});

test("a revision by another of Flux's algorithms stays until the bucket changes", async () => {
  const previous = `sha512:${createHash('sha512').update('a one\n').digest('hex')}`;
  expect(await bucketRevision([{ key: 'a', etag: 'one' }], previous)).toBe(previous);
  expect(await bucketRevision([{ key: 'a', etag: 'two' }], previous)).toMatch(/^sha256:/);
});

test('a redirect takes the login to no other server', async () => {
  const other = await serve((_, response) => response.end('1'));
  const { standIn, fetch } = await served('gcs', { a: '1' });
  standIn.intercept = ({ key }) => (key ? { status: 307, headers: { location: other.url } } : undefined);
  expect(contentOf(await fetch())).toEqual({ a: '1' });
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test.each(['s3', 'gcs', 'azure'] as const)("a tenant's address guard holds for %s", async (protocol) => {
  const { url, requests } = await serve((_, response) => response.end());
  const store = protocols[protocol]({ url, guard: { allowed: '' }, connection: {} });
  const limits = { signal: new AbortController().signal, timeoutMs: 60_000 };
  await expect(store.list('', undefined, limits)).rejects.toMatchObject({ code: 'AddressRefused' });
  await expect(store.read('a', limits)).rejects.toMatchObject({ code: 'AddressRefused' });
  expect(requests).toEqual([]);
});

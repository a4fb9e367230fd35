import { get } from 'node:http';
import { afterAll, beforeAll } from 'vitest';
import { type SeaweedFs, startSeaweedFs } from '../../lab/seaweedfs.ts';
import { textAt } from '../../src/base/json.ts';
import { serve } from '../clients/http/serve.ts';
import { fromFlux, shopFilter, shopObjects } from '../controllers/source/bucket-files.ts';
import { bucket, configMap, expect, kustomization, secret, test, toYaml } from '../support/index.ts';

let weed: SeaweedFs;
beforeAll(async () => {
  weed = await startSeaweedFs();
  await weed.createBucket('shop');
});
afterAll(() => weed.stop());

const access = { insecure: true, secretRef: { name: 'keys' } };

test("a folder from S3 is deployed, changed and pruned, under Flux's revision", async ({ cluster }) => {
  await weed.put('shop', shopObjects);
  // Unlike the fault proxy, it keeps the Host header, which is signed.
  const s3 = await serve(({ url, headers }, response) =>
    get(`http://${weed.endpoint}${url}`, { headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
    ),
  );
  const source = bucket('shop', s3.host, { ...shopFilter, ...access });
  const sourceRef = { kind: 'Bucket', name: 'shop' };
  const app = kustomization('shop', { sourceRef, path: 'shop', targetNamespace: cluster.namespace });
  // As `echo` leaves it.
  await cluster.apply(secret('keys', { ...weed.keys, secretkey: `${weed.keys.secretkey}\n` }), source, app);
  await cluster.untilReady(app, { revision: fromFlux.revisions.s3 });
  await cluster.untilEvent(source, `NewArtifact: ${fromFlux.announcement}`);
  expect(await cluster.names('ConfigMap')).toEqual(['cart', 'promo']);

  const sync = async () => {
    const seen = s3.requests.length;
    const revision = textAt(await cluster.reconcile(source), 'status', 'artifact', 'revision');
    await cluster.untilReady(app, { revision });
    const paths = s3.requests.slice(seen).map(({ url = '' }) => url.replace(/\?.*/, ''));
    return paths.filter((path) => path.startsWith('/shop/shop/'));
  };
  expect(await sync()).toEqual([]);

  await weed.put('shop', {
    'shop/cart.yaml': toYaml(configMap('cart', { size: 'large' })),
    'shop/promo.yaml': null,
  });
  expect(await sync()).toEqual(['/shop/shop/cart.yaml']);
  await cluster.untilGone(configMap('promo'));
  expect((await cluster.get(configMap('cart'))).data).toEqual({ size: 'large' });

  await cluster.apply(secret('keys', { ...weed.keys, secretkey: 'not-the-secret-key' }));
  expect(await cluster.untilFailed(source, 'BucketOperationFailed')).toContain('SignatureDoesNotMatch');
  await cluster.reconcile(app);
  expect(await cluster.names('ConfigMap')).toEqual(['cart']);
});

test('a listing of several pages is read whole', async ({ cluster }) => {
  await weed.createBucket('many');
  const folders = Array.from({ length: 11 }, (_, folder) =>
    Object.fromEntries(
      Array.from({ length: 100 }, (_, file) => [`${folder}/${file}.${file ? 'bak' : 'txt'}`, '']),
    ),
  );
  await Promise.all(folders.map((objects) => weed.put('many', objects)));
  const source = bucket('many', weed.endpoint, { ...access, ignore: '*.bak', timeout: '4m' });
  await cluster.apply(secret('keys', weed.keys), source);
  await cluster.untilEvent(source, 'with 11 fetched files');
});

test("a bucket that doesn't exist is no empty artifact", async ({ cluster }) => {
  const source = bucket('absent', weed.endpoint, access);
  await cluster.apply(secret('keys', weed.keys), source);
  expect(await cluster.untilFailed(source, 'BucketOperationFailed')).toContain("bucket 'absent' not found");
  expect((await cluster.get(source)).status?.artifact).toBeUndefined();
});

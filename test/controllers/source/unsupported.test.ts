import { expect, manifest, test } from '../../support/index.ts';

test('a Bucket is Unsupported', async ({ cluster, git }) => {
  const spec = { bucketName: 'b', endpoint: new URL(git.url).host, interval: '1h' };
  const bucket = manifest('source.toolkit.fluxcd.io/v1', 'Bucket', 'files', { spec });
  await cluster.apply(bucket);
  expect(await cluster.untilFailed(bucket, 'Unsupported')).toMatch('Bucket is not supported');
});

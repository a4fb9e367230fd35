import { conditionIn, expect, gitRepository, manifest, test } from '../../support/index.ts';

test('a Bucket is Unsupported', async ({ cluster, git }) => {
  const spec = { bucketName: 'b', endpoint: new URL(git.url).host, interval: '1h' };
  const bucket = manifest('source.toolkit.fluxcd.io/v1', 'Bucket', 'files', { spec });
  await cluster.apply(bucket);
  expect(await cluster.untilFailed(bucket, 'Unsupported')).toMatch('Bucket is not supported');
});

test('a GitRepository with a cloud provider stalls as Unsupported', async ({ cluster, git }) => {
  const cloud = gitRepository('cloud', git.url, { provider: 'azure' });
  await cluster.apply(cloud);
  expect(await cluster.untilFailed(cloud, 'Unsupported')).toMatch('spec.provider: azure');
  expect(conditionIn(await cluster.get(cloud), 'Stalled')?.status).toBe('True');
});

import { expect, test } from 'vitest';
import {
  azureAccountOf,
  azureUrl,
  checkBucketName,
  isAmazon,
  regionInHost,
  s3Address,
  s3Url,
} from '../../../src/clients/buckets/addresses.ts';

const REGIONAL = 'https://s3.dualstack.eu-west-1.amazonaws.com';
const LINK = 'bucket.vpce-1a-2b.s3.us-west-2.vpce.amazonaws.com';

test.each([
  ['s3.amazonaws.com', 'shop', undefined, REGIONAL, false],
  ['s3.amazonaws.com', 'shop.test', undefined, REGIONAL, true],
  ['s3.us-gov-west-1.amazonaws.com/', 'shop', 'us-gov-west-1', REGIONAL, false],
  ['s3-us-west-2.amazonaws.com:443', 'shop', 'us-west-2', REGIONAL, false],
  ['s3-fips.us-east-2.amazonaws.com', 'shop', 'us-east-2', 'https://s3-fips.us-east-2.amazonaws.com/', false],
  [
    's3-fips-us-gov-west-1.amazonaws.com',
    'shop',
    'us-gov-west-1',
    'https://s3-fips-us-gov-west-1.amazonaws.com/',
    false,
  ],
  [LINK, 'shop', 'us-west-2', `https://${LINK}/`, false],
  ['oss-eu-central-1.aliyuncs.com', 'shop', undefined, 'https://oss-eu-central-1.aliyuncs.com/', false],
  ['minio.test:9000', 'shop', undefined, 'https://minio.test:9000/', true],
])('the address of %s and %s', (given, bucket, region, endpoint, forcePathStyle) => {
  expect(regionInHost(s3Url(given))).toBe(region);
  expect(s3Address(s3Url(given), bucket, 'eu-west-1')).toEqual({ endpoint, forcePathStyle });
});

test("a server that anyone can rent in Amazon's domain is not S3", () => {
  for (const host of ['ec2-1-2-3-4.compute.amazonaws.com', 's3.a.elb.amazonaws.com', 's3.amazonaws.com.test'])
    expect(isAmazon(s3Url(host))).toBe(false);
});

test.each(['https://minio.test', 'minio.test/shop', 'ada:secret@minio.test', 'minio.test:port', ''])(
  'the endpoint %j is refused, and not quoted',
  (endpoint) => expect(() => s3Url(endpoint)).toThrow(/^spec.endpoint is not a host with an optional port$/),
);

test.each(['', '..', 'shop/apps', 'a..b', 'shop?x', 'shop\n'])('the name %j is refused', (name) =>
  expect(() => checkBucketName(name)).toThrow('is not the name of a bucket'),
);

test.each([
  ['https://lab.blob.core.windows.net/?sv=1', 'lab'],
  ['http://127.0.0.1:10000/lab', 'lab'],
  ['http://azurite.tools.svc:10000/lab', 'lab'],
])('the account of %s', (endpoint, account) => expect(azureAccountOf(azureUrl(endpoint))).toBe(account));

/** Reads a Bucket's endpoint and name as Flux does. It loads no SDK, so that `check` can use it. */
import { isIP } from 'node:net';
import { Failure } from '../../base/failure.ts';

export const GCS_URL = 'https://storage.googleapis.com';

const REGION = '[a-z]+(?:-[a-z]+)+-\\d+';
/** These stand for S3 as a whole, so requests go to the bucket's own region. */
const AMAZON_GENERAL = new RegExp(
  `^s3(?:-external-1|[.-](?:dualstack\\.)?(?!fips)${REGION})?\\.amazonaws\\.com(?:\\.cn)?$`,
);
const AMAZON_FIPS = new RegExp(`^s3-fips[.-](?:dualstack\\.)?${REGION}\\.amazonaws\\.com$`);
const AMAZON_PRIVATE_LINK = new RegExp(
  `^(?:bucket|accesspoint)\\.vpce-[a-z0-9-]+\\.s3\\.${REGION}\\.vpce\\.amazonaws\\.com$`,
);
const REGION_IN_HOST = new RegExp(
  `(?:^|\\.)s3(?:-fips)?[.-](?:dualstack\\.)?(${REGION})\\.(?:vpce\\.)?amazonaws\\.com(?:\\.cn)?$`,
);
const AZURE_HOST =
  /\.blob\.(?:core\.(?:windows\.net|chinacloudapi\.cn|usgovcloudapi\.net)|storage\.azure\.net)$/;

function invalidEndpoint(problem: string, fix: string): Failure {
  // It isn't quoted, since it may hold a signature.
  return new Failure('URLInvalid', `spec.endpoint ${problem}`, { fix, terminal: true });
}

export function s3Url(endpoint: string, insecure = false): URL {
  const url = `${insecure ? 'http' : 'https'}://${endpoint.trim()}`;
  if (/^[^/@?#\\]+\/?$/.test(endpoint.trim()) && URL.canParse(url)) return new URL(url);
  throw invalidEndpoint(
    'is not a host with an optional port',
    'Write it as s3.amazonaws.com or minio.example.com:9000, with no scheme or path. For plain HTTP, set spec.insecure',
  );
}

export function azureUrl(endpoint: string): URL {
  if (/^\s*https?:\/\//i.test(endpoint) && URL.canParse(endpoint)) return new URL(endpoint);
  throw invalidEndpoint('is not an HTTP URL', 'Write it as https://ACCOUNT.blob.core.windows.net');
}

/** An emulator has the account in its path. */
export function azureAccountOf({ hostname, pathname }: URL): string {
  const [label = '', ...domain] = hostname.split('.');
  return isIP(hostname) || domain.length < 2 || pathname.length > 1 ? (pathname.split('/')[1] ?? '') : label;
}

/** A name becomes part of a host or a path. */
export function checkBucketName(name: string): void {
  if (/^[\w$][\w.:-]*$/.test(name) && !name.includes('..')) return;
  throw new Failure('BucketOperationFailed', `${JSON.stringify(name)} is not the name of a bucket`, {
    fix: 'Give only the name, and put a folder in spec.prefix',
    terminal: true,
  });
}

export function checkRegion(region: string | undefined): void {
  if (!region || /^[\w-]+$/.test(region)) return;
  throw new Failure('BucketOperationFailed', `${JSON.stringify(region)} is not the name of a region`, {
    fix: 'Set spec.region to one such as eu-west-1',
    terminal: true,
  });
}

export function isAmazon({ host }: URL): boolean {
  return [AMAZON_GENERAL, AMAZON_FIPS, AMAZON_PRIVATE_LINK].some((pattern) => pattern.test(host));
}

export function isAzure({ host }: URL): boolean {
  return AZURE_HOST.test(host);
}

export function regionInHost({ hostname }: URL): string | undefined {
  return REGION_IN_HOST.exec(hostname)?.[1];
}

/** The same hosts as in Flux, since firewalls and proxies list them. A dot in a name would not fit a certificate. */
export function s3Address(url: URL, bucket: string, region: string) {
  const domain = region.startsWith('cn-') ? 'amazonaws.com.cn' : 'amazonaws.com';
  const endpoint = AMAZON_GENERAL.test(url.host)
    ? `${url.protocol}//s3.dualstack.${region}.${domain}`
    : url.href;
  const takesBucketInHost = isAmazon(url) || /^storage\.googleapis\.com$|\.aliyuncs\.com$/.test(url.host);
  return {
    endpoint,
    forcePathStyle: !takesBucketInHost || (url.protocol === 'https:' && bucket.includes('.')),
  };
}

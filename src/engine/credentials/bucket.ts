/** From a Bucket's spec and Secrets to a client for it. Each provider's SDK is loaded when it is first asked for. */
import type { Bucket } from '../../api/bucket.ts';
import { Failure } from '../../base/failure.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { withoutFinalNewline } from '../../base/text.ts';
import {
  azureAccountOf,
  azureUrl,
  GCS_URL,
  isAmazon,
  isAzure,
  regionInHost,
  s3Url,
} from '../../clients/buckets/addresses.ts';
import type { AzureStorageLogin } from '../../clients/buckets/azure.ts';
import { openGcs } from '../../clients/buckets/gcs.ts';
import { ldapCredentials } from '../../clients/buckets/ldap-sts.ts';
import type { BucketServer, CallLimits, ObjectStore } from '../../clients/buckets/object-store.ts';
import type { AwsCredentials } from '../../clients/cloud/aws.ts';
import type { RunContext, SecretData } from '../../runtime/context.ts';
import { cloudIdentity } from './cloud/identity.ts';
import { connectionFrom, proxyCanRead } from './connection.ts';

const AZURE_STORAGE_SCOPE = 'https://storage.azure.com/.default';

type BucketSpec = Bucket['spec'];

/** A Bucket with its Secrets read. */
interface BucketAccess {
  spec: BucketSpec;
  secret: SecretData | undefined;
  /** The server behind an address of the spec, or behind that of `spec.sts`. */
  serverAt(url: string, settings?: BucketSpec['sts']): Promise<BucketServer>;
  mirrors: Mirrors;
  limits: CallLimits;
  ctx: RunContext;
}

const providers: Record<BucketSpec['provider'], (access: BucketAccess) => Promise<ObjectStore>> = {
  generic: (access) => s3(access, ldapKeys),
  aws: (access) => s3(access, roleKeys),
  gcp: gcs,
  azure,
};

export async function openBucket(spec: BucketSpec, mirrors: Mirrors, limits: CallLimits, ctx: RunContext) {
  const read = (ref?: { name: string }) => ref && ctx.secret(ref.name);
  const [secret, proxy] = [await read(spec.secretRef), await read(spec.proxySecretRef)];
  const serverAt: BucketAccess['serverAt'] = async (url, sts) => {
    const cert = await read((sts ?? spec).certSecretRef);
    const connection = connectionFrom({ cert, proxy }, sts && 'sts.certSecretRef');
    return { ...mirrors.route(url, ctx.addressGuard()), connection };
  };
  return providers[spec.provider]({ spec, secret, serverAt, mirrors, limits, ctx });
}

const valueIn = (secret: SecretData, key: string) => secret[key]?.toString().trim() || undefined;

function lacks(field: string, keys: string, fix = 'Add them to it'): Failure {
  return new Failure('AuthenticationFailed', `the Secret of ${field} lacks the required fields ${keys}`, {
    fix,
  });
}

/** `isVendors` says that the endpoint is the cloud's own, where a bucket's owner sees no token. */
function identityRequest({ spec, mirrors }: BucketAccess, { connection }: BucketServer, isVendors: boolean) {
  const { proxy } = connection;
  const exposed = !isVendors || proxyCanRead(connection, mirrors);
  return { use: 'cloud', serviceAccountName: spec.serviceAccountName, exposed, proxy } as const;
}

type KeySource = (
  access: BucketAccess,
  url: URL,
  server: BucketServer,
) => Promise<AwsCredentials | undefined>;

async function s3(access: BucketAccess, withoutSecret: KeySource): Promise<ObjectStore> {
  const { spec, secret, ctx } = access;
  const url = s3Url(spec.endpoint, spec.insecure);
  const server = await access.serverAt(url.origin);
  const credentials = secret ? staticKeys(secret) : await withoutSecret(access, url, server);
  if (credentials) ctx.conceal(credentials.secretAccessKey, credentials.sessionToken ?? '');
  const { openS3 } = await import('../../clients/buckets/s3.ts');
  return openS3(server, { name: spec.bucketName, region: spec.region, credentials });
}

/** As in Flux, empty keys ask for a public bucket. */
function staticKeys(secret: SecretData): AwsCredentials | undefined {
  if (!secret.accesskey || !secret.secretkey) throw lacks('spec.secretRef', "'accesskey' and 'secretkey'");
  const [accessKeyId, secretAccessKey] = [valueIn(secret, 'accesskey'), valueIn(secret, 'secretkey')];
  return accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey } : undefined;
}

async function ldapKeys({ spec: { sts }, serverAt, limits, ctx }: BucketAccess) {
  if (!sts) return undefined;
  const secret = sts.secretRef && (await ctx.secret(sts.secretRef.name));
  const username = (secret && valueIn(secret, 'username')) ?? '';
  const password = withoutFinalNewline(secret?.password?.toString() ?? '');
  if (secret && !(username && password)) throw lacks('spec.sts.secretRef', "'username' and 'password'");
  return ldapCredentials(await serverAt(sts.endpoint, sts), { username, password }, limits);
}

async function roleKeys(access: BucketAccess, url: URL, server: BucketServer) {
  const { spec, ctx } = access;
  const identity = await cloudIdentity(
    ctx,
    'aws',
    identityRequest(access, server, isAmazon(url) && !spec.insecure),
  );
  const region = spec.region || regionInHost(url) || process.env.AWS_REGION || 'us-east-1';
  return identity.credentials(region, ctx.signal, spec.sts?.endpoint);
}

/** As in Flux, `spec.endpoint` is not used. */
async function gcs(access: BucketAccess): Promise<ObjectStore> {
  const { spec, secret, ctx } = access;
  const key = secret && valueIn(secret, 'serviceaccount');
  if (secret && !key)
    throw lacks('spec.secretRef', "'serviceaccount'", "Set it to a service account's JSON key");
  const server = await access.serverAt(GCS_URL);
  const identity = await cloudIdentity(ctx, 'gcp', { ...identityRequest(access, server, true), secret: key });
  const token = await identity.token(ctx.signal);
  ctx.conceal(token);
  return openGcs(server, spec.bucketName, token);
}

async function azure(access: BucketAccess): Promise<ObjectStore> {
  const url = azureUrl(access.spec.endpoint);
  const server = await access.serverAt(url.href);
  const login = await azureLogin(access, url, server);
  const { openAzure } = await import('../../clients/buckets/azure.ts');
  return openAzure(server, access.spec.bucketName, login);
}

/** In Flux's order: an application or a managed identity, the account's key, then a signature. */
async function azureLogin(access: BucketAccess, url: URL, server: BucketServer): Promise<AzureStorageLogin> {
  const { secret, ctx } = access;
  const value = (key: string) => secret && valueIn(secret, key);
  if (secret && !value('clientId')) {
    const [key, sas] = [value('accountKey'), value('sasKey')];
    if (key) return { account: azureAccountOf(url), key };
    if (sas) return { sas };
    throw lacks('spec.secretRef', "'accountKey', 'sasKey' or 'clientId'", 'Add one of them to it');
  }
  if (!server.url.startsWith('https:'))
    throw new Failure('AuthenticationFailed', 'an Azure token is not sent over plain HTTP', {
      fix: 'Use an https:// endpoint, or an accountKey or sasKey in the Secret of spec.secretRef',
    });
  const application = secret && {
    tenantId: value('tenantId'),
    clientId: value('clientId'),
    clientSecret: value('clientSecret'),
    clientCertificate: value('clientCertificate'),
    clientCertificatePassword: value('clientCertificatePassword'),
    clientCertificateSendChain: /^(?:1|true)$/i.test(value('clientCertificateSendChain') ?? ''),
    authorityHost: value('authorityHost'),
  };
  const request = { ...identityRequest(access, server, isAzure(url)), secret: application };
  const token = await (await cloudIdentity(ctx, 'azure', request)).token(AZURE_STORAGE_SCOPE, ctx.signal);
  ctx.conceal(token);
  return { token };
}

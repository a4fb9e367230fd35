/** Loads AWS's SDK: import it only with `await import()`. */
import { unescape as percentDecode } from 'node:querystring';
import {
  GetBucketLocationCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  S3Client,
} from '@aws-sdk/client-s3';
import { Failure } from '../../base/failure.ts';
import { type AwsCredentials, sdkConfig } from '../cloud/aws.ts';
import type { Send } from '../cloud/network.ts';
import { checkRegion, regionInHost, s3Address } from './addresses.ts';
import {
  BucketHttpError,
  type BucketServer,
  type CallLimits,
  incompleteListing,
  listedObject,
  type ObjectStore,
  orKnown,
  PAGE_SIZE,
  sender,
  xmlPageSender,
} from './object-store.ts';

const DEFAULT_REGION = 'us-east-1';

/** Else the SDK would take these from Fairlead's variables and files, which are for its own identity. */
const FIXED_SETTINGS = {
  useFipsEndpoint: false,
  useDualstackEndpoint: false,
  useArnRegion: false,
  retryMode: 'standard',
  authSchemePreference: ['sigv4'],
  responseChecksumValidation: 'WHEN_REQUIRED' as const,
  disableS3ExpressSessionAuth: true,
};

const ANONYMOUS = {
  credentials: { accessKeyId: '', secretAccessKey: '' },
  signer: { sign: async <T>(request: T) => request },
};

export interface S3Bucket {
  name: string;
  /** Default: the one in the host's name, or else the one that the server names. */
  region: string | undefined;
  /** Absent for a public bucket. */
  credentials: AwsCredentials | undefined;
}

const unquoted = (etag: string | undefined) => etag?.replace(/^"|"$/g, '');

export function openS3(server: BucketServer, bucket: S3Bucket): ObjectStore {
  const { name: Bucket, credentials } = bucket;
  const url = new URL(server.url);
  // A client costs little, and each call has limits of its own.
  const clientIn = (region: string, send: Send, address = s3Address(url, Bucket, region)) =>
    new S3Client({
      ...sdkConfig(region, send),
      ...FIXED_SETTINGS,
      ...address,
      ...(credentials ? { credentials: { ...credentials } } : ANONYMOUS),
    });
  const asGiven = { ...s3Address(url, Bucket, DEFAULT_REGION), endpoint: url.href };
  let region = bucket.region || regionInHost(url);
  const clientOver = async (send: Send, limits: CallLimits) => {
    region ??= await locate(clientIn(DEFAULT_REGION, sender(server, limits), asGiven), Bucket);
    checkRegion(region);
    return clientIn(region, send);
  };
  return {
    async list(Prefix, ContinuationToken, limits) {
      const client = await clientOver(xmlPageSender('ListBucketResult', server, limits), limits);
      // XML can't hold every character of a key.
      const page = await client.send(
        new ListObjectsV2Command({
          Bucket,
          Prefix,
          ContinuationToken,
          MaxKeys: PAGE_SIZE,
          EncodingType: 'url',
        }),
      );
      const { Contents = [], IsTruncated, NextContinuationToken, EncodingType } = page;
      if (IsTruncated && !NextContinuationToken) throw incompleteListing();
      const decode = (key = '') => (EncodingType === 'url' ? percentDecode(key.replaceAll('+', ' ')) : key);
      return {
        objects: Contents.map(({ Key, ETag, Size }) => listedObject(decode(Key), unquoted(ETag), Size)),
        next: IsTruncated === false ? undefined : NextContinuationToken || undefined,
      };
    },
    read(Key, limits, known) {
      const get = async () => {
        const command = new GetObjectCommand({ Bucket, Key, IfNoneMatch: known?.etag && `"${known.etag}"` });
        const client = await clientOver(sender(server, limits), limits);
        const { ETag, Body } = await client.send(command);
        return {
          etag: unquoted(ETag) ?? '',
          content: Buffer.from((await Body?.transformToByteArray()) ?? []),
        };
      };
      return orKnown(known, get());
    },
  };
}

/** A refusal may name the region too. If it doesn't, the listing will say what is wrong. */
async function locate(client: S3Client, Bucket: string): Promise<string> {
  try {
    const { LocationConstraint } = await client.send(new GetBucketLocationCommand({ Bucket }));
    return LocationConstraint === 'EU' ? 'eu-west-1' : LocationConstraint || DEFAULT_REGION;
  } catch (error) {
    if (error instanceof BucketHttpError) return error.region ?? DEFAULT_REGION;
    if (error instanceof Failure) throw error;
    return DEFAULT_REGION;
  }
}

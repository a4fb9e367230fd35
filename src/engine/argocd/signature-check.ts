/** `imagesVerification`, as a check of the selector. */
import { LRUCache } from 'lru-cache';
import { UNGUARDED } from '../../base/address-guard.ts';
import { KeyedMutex } from '../../base/concurrency.ts';
import { fingerprint } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import { Mirrors } from '../../base/mirrors.ts';
import type { SecretData } from '../../runtime/context.ts';
import { GONE } from '../images/select/strategies.ts';
import type { TagCheck } from '../images/select/tag-selector.ts';
import { verifyImage } from '../verify/image-signatures.ts';
import {
  type KeyPolicy,
  NoTrustedSignature,
  publicKeyIn,
  VERIFICATION_ERROR,
  type VerifyContext,
} from '../verify/signature-policy.ts';
import type { FollowedImage } from './followed-image.ts';
import type { TagLookup } from './tag-lookup.ts';

export const UNSIGNED = 'has no signature by the trusted key';
/** Each takes several requests, at every interval. */
const MAX_UNSIGNED_TAGS = 50;
/** Reading a signature counts as a pull, so one that was good isn't read at every interval. */
const SIGNED_TTL_MS = 3600_000;

const verdicts = new LRUCache<string, { isSigned: boolean; startedAt: number }>({ max: 20_000 });
const verifying = new KeyedMutex();

export function cosignPolicyOf(
  { secretName, key }: NonNullable<FollowedImage['cosignKey']>,
  data: SecretData,
): KeyPolicy {
  const content = Object.hasOwn(data, key) ? data[key] : undefined;
  if (content) return { keys: { [key]: publicKeyIn(secretName, key, content, 'correct cosignKey') } };
  throw new Failure(VERIFICATION_ERROR, `the Secret ${secretName} has no key ${key}`, {
    fix: 'Store the public key under that name, or correct cosignKey.key',
  });
}

/** Passes a tag with the digest that was verified. The search ends at a tag in use, so that it never leads back. */
export function signatureCheck({ image }: FollowedImage, lookup: TagLookup): TagCheck {
  const { repository, signedBy, current, signal } = lookup;
  if (!signedBy)
    throw new Failure(VERIFICATION_ERROR, 'imagesVerification is on, and its key is not at hand');
  const fix = `Sign it with "cosign sign --key", or correct cosignKey`;
  let unsigned = 0;
  return async ({ tag, digest: followed }) => {
    const digest = followed ?? (await repository.digestOf(tag, signal));
    if (!digest) return GONE;
    if (await isSigned(digest, signedBy, lookup)) return { digest };
    if (followed || current.includes(tag)) {
      const message = `${image.name}:${tag} is at ${digest}, which ${UNSIGNED}, and no better tag has one`;
      throw new Failure('NotSigned', message, { fix });
    }
    unsigned += 1;
    if (unsigned < MAX_UNSIGNED_TAGS) return { why: UNSIGNED };
    throw new Failure(
      'NotSigned',
      `none of the best ${unsigned} tags of ${image.name} has a signature by the trusted key`,
      {
        fix: 'Sign one, correct cosignKey, or leave the unsigned ones out with allow-tags',
        terminal: true,
      },
    );
  };
}

/** Throws if the signatures can't be read: to take that for "unsigned" would let an outage choose a lower tag. */
function isSigned(
  digest: string,
  policy: KeyPolicy,
  { repository, since, signal }: TagLookup,
): Promise<boolean> {
  const key = `${repository.key} ${digest} ${fingerprint(policy)}`;
  const obtain = async () => {
    const startedAt = performance.now();
    const known = verdicts.get(key);
    if (known && known.startedAt >= (known.isSigned ? startedAt - SIGNED_TTL_MS : since))
      return known.isSigned;
    // A key needs none of Sigstore's services, which are all that the mirrors and the guard are for.
    const context: VerifyContext = { signal, mirrors: new Mirrors(), guard: UNGUARDED };
    const verdict = await verifyImage(repository, digest, policy, context).then(
      () => true,
      (error: unknown) => (error instanceof NoTrustedSignature ? false : Promise.reject(error)),
    );
    verdicts.set(key, { isSigned: verdict, startedAt });
    return verdict;
  };
  return verifying.run(key, obtain, signal);
}

import { createPublicKey, type KeyObject, verify } from 'node:crypto';
import { createYielder } from '../../../base/concurrency.ts';
import { Failure, messageOf, orFailure, unlessThrows } from '../../../base/failure.ts';
import { shortList, truncateMiddle } from '../../../base/text.ts';
import { ImageUnavailable, type RegistryRepository } from '../../../clients/oci/repository.ts';
import {
  type KeyPolicy,
  NoTrustedSignature,
  type SignaturePolicy,
  VERIFICATION_ERROR,
  type VerifyContext,
} from '../signature-policy.ts';
import { LogUnavailable } from './rekor.ts';
import { formats, type SignerCheck } from './signatures.ts';

/** One trusted signature is enough, whatever else is attached to the image. */
export async function findSigner(
  repository: RegistryRepository,
  digest: string,
  policy: SignaturePolicy,
  context: VerifyContext,
): Promise<string> {
  const { signal } = context;
  const signerOf =
    'keys' in policy ? keyCheck(policy) : await (await import('./keyless.ts')).keylessCheck(policy, context);
  const faults = new Set<string>();
  const pace = createYielder();
  let unreadable: Failure | undefined;
  let isLogDown = false;
  for (const format of formats) {
    // A registry may refuse to list referrers, and still have a signature in the other format.
    const candidates = await orFailure(() => format(repository, digest, signal));
    if (candidates instanceof Failure) unreadable = candidates;
    for (const load of candidates instanceof Failure ? [] : candidates) {
      await pace();
      try {
        return await signerOf(await load());
      } catch (error) {
        signal.throwIfAborted();
        if (endsTheSearch(error)) throw error;
        isLogDown ||= error instanceof LogUnavailable;
        faults.add(truncateMiddle(messageOf(error), 400));
      }
    }
  }
  if (unreadable && faults.size === 0) throw unreadable.wrap('cannot read the signatures');
  if (unreadable) faults.add(`others can't be read: ${unreadable.message}`);
  const why = shortList([...faults], 3, '; ') || 'it is not signed';
  const message = `no matching signatures were found for '${repository.image.name}@${digest}': ${why}`;
  if (unreadable || isLogDown) throw new Failure(VERIFICATION_ERROR, message);
  throw new NoTrustedSignature(VERIFICATION_ERROR, message, {
    fix: `Sign it with "cosign sign", or trust its signer's ${'keys' in policy ? 'key' : 'identity'}`,
  });
}

/** A failing registry or a timeout would repeat for each signature, unlike the faults of one signature. */
function endsTheSearch(error: unknown): boolean {
  if (!(error instanceof Failure) || error instanceof ImageUnavailable) return false;
  return !['DigestMismatch', 'InvalidResponse', 'LimitExceeded'].includes(error.reason);
}

/** As in Flux, a key needs no entry in a transparency log. */
function keyCheck(policy: KeyPolicy): SignerCheck {
  const keys = Object.entries(policy.keys).map(([name, pem]) => ({ name, key: createPublicKey(pem) }));
  return ({ signed, value }) => {
    const signer = keys.find(({ key }) =>
      hashesFor(key).some((hash) => unlessThrows(() => verify(hash, signed, key, value))),
    );
    if (signer) return `the key ${signer.name}`;
    throw new Error(`a signature is not by the key ${shortList(Object.keys(policy.keys), 5, ' or ')}`);
  };
}

/** cosign 2 hashes with SHA-256 for every curve, and cosign 3 with the hash of the curve's size. */
function hashesFor({ asymmetricKeyType, asymmetricKeyDetails }: KeyObject): Array<string | null> {
  if (asymmetricKeyType === 'ed25519') return [null];
  const ofCurve = { secp384r1: 'sha384', secp521r1: 'sha512' }[asymmetricKeyDetails?.namedCurve ?? ''];
  return ofCurve ? ['sha256', ofCurve] : ['sha256'];
}

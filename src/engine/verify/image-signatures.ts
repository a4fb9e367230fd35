/** Whether an image or artifact in a registry has a trusted cosign signature. Sigstore's code loads at first use. */

import type { RegistryRepository } from '../../clients/oci/repository.ts';
import type { SignaturePolicy, VerifyContext } from './signature-policy.ts';

/** Says who signed the manifest `digest`, or throws a Failure. Fetch the content by that digest, and not by a tag. */
export async function verifyImage(
  repository: RegistryRepository,
  digest: string,
  policy: SignaturePolicy,
  context: VerifyContext,
): Promise<string> {
  const { findSigner } = await import('./cosign/find-signer.ts');
  return findSigner(repository, digest, policy, context);
}

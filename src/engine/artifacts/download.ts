import { subtle } from 'node:crypto';
import type { Artifact } from '../../api/status.ts';
import { Failure, unsupported } from '../../base/failure.ts';
import { request } from '../../clients/http/client.ts';
import { type ArtifactOwner, folderOf, leadsToAnotherNamespace, PROOF_HEADER, proofFor } from './access.ts';
import { MOST_BYTES } from './snapshot.ts';

/** Computed off the event loop. Undefined for an algorithm that we don't have. */
export async function digestOf(bytes: Buffer, algorithm = 'sha256'): Promise<string | undefined> {
  const [, bits] = /^sha(256|384|512)$/.exec(algorithm) ?? [];
  return bits && `${algorithm}:${Buffer.from(await subtle.digest(`SHA-${bits}`, bytes)).toString('hex')}`;
}

/** Fetches an artifact that another controller made. Its status is a tenant's to edit, so nothing in it is trusted. */
export async function downloadArtifact(
  owner: ArtifactOwner,
  artifact: Artifact,
  options: { key?: string; signal: AbortSignal },
): Promise<Buffer> {
  const { key, signal } = options;
  const url = ownUrl(artifact.url, owner);
  const credentials = key ? { [PROOF_HEADER]: proofFor(key, url.origin, folderOf(owner)) } : undefined;
  const response = await request({ url, credentials, signal, maxBytes: MOST_BYTES });
  ownUrl(response.url.href, owner);
  if (!response.ok) {
    throw new Failure('ArtifactFailed', `${response.label} answered ${response.status}`, {
      fix:
        response.status === 403
          ? 'Give every instance of Fairlead the same --storage-key-file'
          : 'Check the controller that made the artifact',
    });
  }
  const [algorithm] = artifact.digest.split(':');
  const digest = await digestOf(response.body, algorithm);
  if (!digest) throw unsupported(`the digest algorithm ${algorithm}`, 'Have its controller use sha256');
  if (digest === artifact.digest) return response.body;
  // The digest that we got stays unsaid: with it, a forged status would pass next time.
  throw new Failure('ArtifactFailed', `${response.label} does not match the digest ${artifact.digest}`, {
    fix: 'Have the controller that made the artifact publish it again',
  });
}

function ownUrl(address: string, owner: ArtifactOwner): URL {
  if (URL.canParse(address) && !leadsToAnotherNamespace(new URL(address), owner)) return new URL(address);
  throw new Failure('AccessDenied', `status.artifact.url is not a URL of an artifact in ${owner.namespace}`, {
    fix: "To use another namespace's source, refer to it by name",
  });
}

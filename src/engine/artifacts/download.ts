import type { Artifact } from '../../api/status.ts';
import type { AddressGuard } from '../../base/address-guard.ts';
import { Failure } from '../../base/failure.ts';
import { httpRequest } from '../../clients/http/client.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import { ACCESS_TOKEN_HEADER, artifactAccessToken, artifactFolder, isCrossNamespaceUrl } from './access.ts';
import { digestAlgorithms, hasDigest } from './digest.ts';
import { MAX_ARTIFACT_BYTES } from './memory-tree.ts';
import type { Provenance } from './provenance.ts';
import { decodeProvenance, PROVENANCE_HEADER } from './provenance-header.ts';

export interface Archive {
  bytes: Buffer;
  provenance: Provenance;
}

/** The instance that made a copy no longer serves it. */
export class CopyWithheld extends Failure {
  readonly provenance: Provenance;

  constructor(provenance: Provenance) {
    super('AccessDenied', 'it holds files that are no longer granted', {
      fix: 'Restore the Grant that it was made under, or stop copying those files',
    });
    this.provenance = provenance;
  }
}

/** Fetches another controller's artifact. A tenant can edit the status, so nothing in it is trusted. */
export async function downloadArtifact(
  source: ObjectId,
  artifact: Artifact,
  { key, guard, signal }: { key?: string; guard: AddressGuard; signal: AbortSignal },
): Promise<Archive> {
  const url = requireSameNamespaceUrl(artifact.url, source);
  const credentials = key
    ? { [ACCESS_TOKEN_HEADER]: artifactAccessToken(key, url.origin, artifactFolder(source)) }
    : undefined;
  const response = await httpRequest({ url, guard, credentials, signal, maxBytes: MAX_ARTIFACT_BYTES });
  requireSameNamespaceUrl(response.url.href, source);
  const provenance = decodeProvenance(response.headers[PROVENANCE_HEADER], key, artifactFolder(source));
  if (response.status === 403 && PROVENANCE_HEADER in response.headers) throw new CopyWithheld(provenance);
  if (!response.ok) {
    throw new Failure('ArtifactFailed', `${response.label} answered ${response.status}`, {
      fix:
        response.status === 403
          ? 'Give every instance of Fairlead the same --storage-key-file'
          : 'Check the controller that made the artifact',
    });
  }
  const isIntact = await hasDigest(response.body, artifact.digest);
  if (isIntact) return { bytes: response.body, provenance };
  if (isIntact === undefined)
    throw new Failure('ArtifactFailed', `the digest ${artifact.digest} has an unknown algorithm`, {
      fix: `Have its controller use one of ${digestAlgorithms.join(', ')}`,
    });
  // Don't reveal the actual digest: a forged status could use it to pass this check next time.
  throw new Failure('ArtifactFailed', `${response.label} does not match the digest ${artifact.digest}`, {
    fix: 'Have the controller that made the artifact publish it again',
  });
}

function requireSameNamespaceUrl(address: string, { namespace }: ObjectId): URL {
  if (URL.canParse(address) && !isCrossNamespaceUrl(new URL(address), namespace)) return new URL(address);
  throw new Failure('AccessDenied', `status.artifact.url is not a URL of an artifact in ${namespace}`, {
    fix: "To use another namespace's source, refer to it by name",
  });
}

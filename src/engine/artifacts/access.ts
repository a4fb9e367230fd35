import { createHmac } from 'node:crypto';
import { posix } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { Failure } from '../../base/failure.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';

export const ACCESS_TOKEN_HEADER = 'fairlead-artifact-proof';

const NAME = String.raw`[a-z\d][a-z\d.-]*`;
const ARTIFACT_FOLDER = new RegExp(`^[a-z]+/${NAME}/${NAME}$`);
const SOURCE_FOLDER =
  /\/(?:gitrepository|ocirepository|bucket|helmrepository|helmchart|externalartifact)\/([^/]+)\/[^/]+\/[^/]+$/i;

export function isArtifactFolder(path: string): boolean {
  return ARTIFACT_FOLDER.test(path);
}

/** The folder of a source's artifacts, as in Flux. The source must come from the API server, not a status. */
export function artifactFolder({ kind, namespace, name }: ObjectId): string {
  const folder = `${kind.toLowerCase()}/${namespace}/${name}`;
  if (isArtifactFolder(folder)) return folder;
  throw new Failure('InvalidPath', `${JSON.stringify(folder)} cannot name a source`, {
    fix: 'Use a valid Kubernetes name',
    terminal: true,
  });
}

/** Whether a storage server, ours or Flux's, would answer this URL with another namespace's artifact. */
export function isCrossNamespaceUrl(url: URL, ownNamespace: string): boolean {
  const path = posix.normalize(percentDecode(url.pathname)).replace(/\/$/, '');
  const [, namespace = ownNamespace] = SOURCE_FOLDER.exec(path) ?? [];
  return namespace !== ownNamespace;
}

/**
 * The token that one instance sends another to fetch the artifacts in `folder`. It is sent to any URL in the
 * object's status, so it is valid only for that folder and origin, and can't be replayed elsewhere.
 */
export function artifactAccessToken(key: string, origin: string, folder: string): string {
  return createHmac('sha256', key).update(`${origin}/${folder}`).digest('hex');
}

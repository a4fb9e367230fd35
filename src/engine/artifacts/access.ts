import { createHmac, timingSafeEqual } from 'node:crypto';
import { posix } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { Failure } from '../../base/failure.ts';

/** The object that an artifact belongs to. It comes from the API server, never from a status. */
export interface ArtifactOwner {
  kind: string;
  namespace: string;
  name: string;
}

export const PROOF_HEADER = 'fairlead-artifact-proof';

const NAME = String.raw`[a-z\d][a-z\d.-]*`;
const OWNER_FOLDER = new RegExp(`^[a-z]+/${NAME}/${NAME}$`);
const SOURCE_FOLDER =
  /\/(?:gitrepository|ocirepository|bucket|helmrepository|helmchart|externalartifact)\/([^/]+)\/[^/]+\/[^/]+$/i;

export function isOwnerFolder(path: string): boolean {
  return OWNER_FOLDER.test(path);
}

/** Where an object's artifacts lie in the store, and in URLs: Flux's layout. */
export function folderOf({ kind, namespace, name }: ArtifactOwner): string {
  const folder = `${kind.toLowerCase()}/${namespace}/${name}`;
  if (isOwnerFolder(folder)) return folder;
  throw new Failure('InvalidPath', `${JSON.stringify(folder)} cannot name a source`, {
    fix: 'Use a valid Kubernetes name',
    terminal: true,
  });
}

/** Whether a storage server, ours or Flux's, would answer this URL with another namespace's artifact. */
export function leadsToAnotherNamespace(url: URL, owner: ArtifactOwner): boolean {
  const path = posix.normalize(percentDecode(url.pathname)).replace(/\/$/, '');
  const [, namespace = owner.namespace] = SOURCE_FOLDER.exec(path) ?? [];
  return namespace !== owner.namespace;
}

/**
 * What one instance shows another to fetch the artifacts in `folder`. It goes to whatever URL that object's
 * status names, so it must open nothing else, and it is bound to the origin so that it can't be replayed.
 */
export function proofFor(key: string, origin: string, folder: string): string {
  return createHmac('sha256', key).update(`${origin}/${folder}`).digest('hex');
}

export function isProof(given: unknown, expected: string): boolean {
  const [a, b] = [Buffer.from(String(given)), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}

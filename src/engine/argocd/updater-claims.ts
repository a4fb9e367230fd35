import { checkAnnotations, hasDryRunAnnotation } from '../../api/annotations.ts';
import {
  hasImageList,
  type PullRequestAnnotations,
  pullRequestAnnotationsOf,
  readAnnotations,
  type UpdateConfig,
  withPullRequest,
} from '../../api/application-annotations.ts';
import { matchingApplicationRef, type SelectableApp, specificityOf } from '../../api/application-refs.ts';
import { hasSuspendAnnotation, updaterVersionOf } from '../../api/application-requests.ts';
import { type ApplicationRef, ImageUpdater } from '../../api/image-updater.ts';
import { describeError, Failure } from '../../base/failure.ts';
import { formatRef, type KubeObject } from '../../base/objects.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import { parseCached } from '../../runtime/observations.ts';
import { generalFailuresOf } from '../../runtime/validation.ts';
import { imagesOf, verificationOf } from './followed-image.ts';

/** An ImageUpdater's claim on one Application. It is plain JSON, so only a change in it wakes the Application. */
export interface UpdaterClaim extends UpdateConfig {
  updater: ObjectId;
  /** Changes with the ImageUpdater's spec and annotations, and on a reconcile request. */
  version: string;
  generation: number | undefined;
  isSuspended: boolean;
  isDryRun: boolean;
  pullRequest: PullRequestAnnotations;
  useAnnotations: boolean;
  /** For images that come from annotations. */
  verification: ApplicationRef['imagesVerification'];
  specificity: number;
  /** Why none of the ImageUpdater's entries can be used. A fault in one entry doesn't stop the others. */
  specError?: string;
}

export function claimOf(object: KubeObject, app: SelectableApp): UpdaterClaim | undefined {
  const updater = parseCached(ImageUpdater, object);
  const entry = updater.metadata.deletionTimestamp ? undefined : matchingApplicationRef(updater, app);
  if (!entry) return undefined;
  const { metadata, spec } = updater;
  const [specError] = generalFailuresOf(ImageUpdater, object);
  return {
    updater: { kind: ImageUpdater.kind, namespace: metadata.namespace, name: metadata.name },
    version: updaterVersionOf(updater),
    generation: metadata.generation,
    isSuspended: hasSuspendAnnotation(updater),
    isDryRun: hasDryRunAnnotation(updater),
    pullRequest: pullRequestAnnotationsOf(updater),
    useAnnotations: entry.useAnnotations,
    verification: verificationOf(spec, entry),
    specificity: specificityOf(entry),
    specError: specError && describeError(specError),
    images: imagesOf(spec, entry),
    writeBack: {
      method: entry.writeBackConfig?.method ?? spec.writeBackConfig?.method,
      gitConfig: { ...spec.writeBackConfig?.gitConfig, ...entry.writeBackConfig?.gitConfig },
    },
  };
}

/** The first that has access handles the Application: same namespace first, then most specific, then by name. */
export function rankClaims<Claim extends UpdaterClaim>(
  claims: readonly Claim[],
  app: SelectableApp,
): Claim[] {
  const isOwn = ({ updater }: UpdaterClaim) => Number(updater.namespace === app.namespace);
  return claims.toSorted((a, b) => isOwn(b) - isOwn(a) || b.specificity - a.specificity);
}

/** An Application's settings: those of the winning claim, or of its annotations. Undefined if it has none. */
export function updateConfigOf(
  object: KubeObject,
  claim: UpdaterClaim | undefined,
): (UpdateConfig & { warnings?: Failure[] }) | undefined {
  checkAnnotations(object);
  if (claim?.specError) {
    // The error can quote the parts of the ImageUpdater that are about other namespaces.
    const isOwn = claim.updater.namespace === object.metadata.namespace;
    const message = `${formatRef(claim.updater)} is stalled${isOwn ? `: ${claim.specError}` : ''}`;
    const fix = isOwn ? undefined : 'Ask its owner to correct what its status names';
    throw new Failure('InvalidSpec', message, { fix, terminal: true });
  }
  const pullRequest = { ...claim?.pullRequest, ...pullRequestAnnotationsOf(object) };
  if (claim && !claim.useAnnotations) return withPullRequest(claim, pullRequest);
  if (!hasImageList(object.metadata.annotations)) return undefined;
  const config = readAnnotations(object.metadata.annotations);
  const images = config.images.map((image) => ({ ...image, imagesVerification: claim?.verification }));
  return withPullRequest({ ...config, images }, pullRequest);
}

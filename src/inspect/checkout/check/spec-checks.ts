import { Bucket } from '../../../api/bucket.ts';
import type { Kind, Resource } from '../../../api/define-kind.ts';
import { GitRepository } from '../../../api/git-repository.ts';
import { Grant } from '../../../api/grant.ts';
import { HelmChart } from '../../../api/helm-chart.ts';
import { HelmRelease } from '../../../api/helm-release.ts';
import { HelmRepository } from '../../../api/helm-repository.ts';
import { ImagePolicy } from '../../../api/image-policy.ts';
import { ImageRepository } from '../../../api/image-repository.ts';
import { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { ImageUpdater } from '../../../api/image-updater.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { OCIRepository } from '../../../api/oci-repository.ts';
import { policyFilterOf } from '../../../api/policy-filter.ts';
import { Provider } from '../../../api/provider.ts';
import { Receiver } from '../../../api/receiver.ts';
import { Failure } from '../../../base/failure.ts';
import { parseGitUrl } from '../../../clients/git/remote.ts';
import { parseRepository } from '../../../clients/oci/name.ts';
import { imagesOf, parseFollowedImage } from '../../../controllers/argocd/index.ts';
import { checkMessageTemplate } from '../../../controllers/image/index.ts';
import { unsupportedFields as unsupportedInKustomization } from '../../../controllers/kustomize/index.ts';
import { notifierFor, senderOf, targetApiVersion } from '../../../controllers/notification/index.ts';
import { refuseBucket, refuseVerification } from '../../../controllers/source/index.ts';
import { compileCel } from '../../../dialects/cel.ts';
import { parseRange } from '../../../dialects/semver.ts';
import { imageOf } from '../../../engine/artifacts/oci.ts';
import { checkGitProvider } from '../../../engine/credentials/git.ts';
import { checkRegistryProvider } from '../../../engine/credentials/registry.ts';
import { compilePolicy } from '../../../engine/images/select/policy-selector.ts';
import { exclusionFilter } from '../../../engine/images/select/scan-tags.ts';
import { refuseProvider } from '../../../engine/render/helm/charts/repository.ts';
import { unsupportedFields as unsupportedInRelease } from '../../../engine/render/helm/release-place.ts';
import { grantFailure } from '../../../runtime/access/grants.ts';

export interface SpecCheck {
  kind: Kind;
  /** The field below `spec` to report, if the message names none. */
  field: readonly string[];
  failuresOf(resource: Resource): Failure[];
}

/** `check` throws or returns a Failure, or returns a list of them. Any other result is a pass. */
function row<Spec, Status>(
  kind: Kind<Spec, Status>,
  field: string,
  check: (resource: Resource<Spec, Status>) => unknown,
): SpecCheck {
  const failuresOf = (resource: Resource) => failuresFrom(() => check(resource as Resource<Spec, Status>));
  return { kind, field: field.split('.').filter(Boolean), failuresOf };
}

export function failuresFrom(check: () => unknown): Failure[] {
  try {
    return [check()].flat().filter((result) => result instanceof Failure);
  } catch (error) {
    if (error instanceof Failure) return [error];
    throw error;
  }
}

const compileAll = (sources: readonly (string | undefined)[]) =>
  sources.map((source) => source && compileCel(source));

/** The controllers' validations that need only the spec. */
export const specChecks: readonly SpecCheck[] = [
  row(GitRepository, 'provider', ({ spec }) => checkGitProvider(spec)),
  row(GitRepository, 'url', ({ spec }) => parseGitUrl(spec.url)),
  row(GitRepository, 'ref.semver', ({ spec }) => spec.ref?.semver && parseRange(spec.ref.semver)),
  row(OCIRepository, 'verify', ({ spec }) => refuseVerification(spec)),
  row(OCIRepository, 'provider', ({ spec }) => checkRegistryProvider(spec)),
  row(OCIRepository, 'url', ({ spec }) => imageOf(spec.url)),
  row(OCIRepository, 'ref.semver', ({ spec }) => spec.ref?.semver && parseRange(spec.ref.semver)),
  row(Bucket, '', refuseBucket),
  row(Kustomization, '', ({ spec }) => unsupportedInKustomization(spec)),
  row(HelmRepository, 'provider', ({ spec }) =>
    spec.type === 'oci' ? checkRegistryProvider(spec) : refuseProvider(spec),
  ),
  row(HelmChart, 'verify', ({ spec }) => refuseVerification(spec)),
  row(HelmRelease, '', ({ spec }) => unsupportedInRelease(spec)),
  row(ImageRepository, 'provider', ({ spec }) => checkRegistryProvider(spec)),
  row(ImageRepository, 'image', ({ spec }) => parseRepository(spec.image)),
  row(ImageRepository, 'exclusionList', ({ spec }) => exclusionFilter(spec)),
  row(ImagePolicy, 'policy', ({ spec }) => compilePolicy(spec)),
  row(ImageUpdateAutomation, 'git.commit', ({ spec }) =>
    checkMessageTemplate(spec.git?.commit.messageTemplate),
  ),
  row(ImageUpdateAutomation, '', policyFilterOf),
  row(ImageUpdater, 'applicationRefs', ({ spec }) =>
    spec.applicationRefs
      .filter(({ useAnnotations }) => !useAnnotations)
      .flatMap((entry) => imagesOf(spec, entry).map(parseFollowedImage)),
  ),
  row(Provider, 'type', ({ spec }) => notifierFor(spec)),
  row(Receiver, 'type', ({ spec }) => senderOf(spec)),
  row(Receiver, 'resources', ({ spec }) =>
    spec.resources.map(({ kind }, index) => targetApiVersion(kind, index)),
  ),
  row(Grant, '', ({ spec }) => grantFailure(spec)),
  ...[Kustomization, HelmRelease].flatMap((kind: Kind<Kustomization['spec'] | HelmRelease['spec']>) => [
    row(kind, 'dependsOn', ({ spec }) =>
      compileAll((spec.dependsOn ?? []).map(({ readyExpr }) => readyExpr)),
    ),
    row(kind, 'healthCheckExprs', ({ spec }) =>
      compileAll((spec.healthCheckExprs ?? []).flatMap((it) => [it.current, it.failed, it.inProgress])),
    ),
  ]),
];

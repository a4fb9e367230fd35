import type { FeatureGates } from '../../../api/flux-flags/gates.ts';
import type { HelmRelease } from '../../../api/helm-release.ts';

type ReleaseSpec = HelmRelease['spec'];

const RETRY = { name: 'RetryOnFailure' } as const;

/**
 * The spec, with the defaults that feature gates change written out. No digest covers these fields, so
 * switching a gate upgrades nothing.
 */
export function withGateDefaults(given: ReleaseSpec, gates: FeatureGates): ReleaseSpec {
  const spec = { ...given };
  if (gates.UseHelm3Defaults) {
    spec.install = { ...spec.install, serverSideApply: spec.install?.serverSideApply ?? false };
    spec.waitStrategy ??= { name: 'legacy' };
    spec.postRenderStrategy ??= 'nohooks';
  }
  // As in Flux, also where `remediation` is set.
  if (gates.DefaultToRetryOnFailure) {
    spec.install = { ...spec.install, strategy: spec.install?.strategy ?? RETRY };
    spec.upgrade = { ...spec.upgrade, strategy: spec.upgrade?.strategy ?? RETRY };
  }
  return spec;
}

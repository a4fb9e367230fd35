import type { HelmRelease } from '../../api/helm-release.ts';
import type { Kustomization } from '../../api/kustomization.ts';
import type { FieldCheck } from '../../runtime/validation.ts';
import { compileReadyExprs } from './health/depends-on.ts';
import { healthEvaluator } from './health/health.ts';

/** The rules for the fields that Kustomizations and HelmReleases share. */
export function checkOwnerFields(spec: Kustomization['spec'] | HelmRelease['spec'], check: FieldCheck): void {
  check(['dependsOn'], () => compileReadyExprs(spec));
  check(['healthCheckExprs'], () => healthEvaluator(spec.healthCheckExprs));
}

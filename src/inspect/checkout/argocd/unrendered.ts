/** Findings about what could not be built or rendered. */
import type { Failure } from '../../../base/failure.ts';
import type { FieldPath } from '../../../base/field-path.ts';
import { YamlFailure } from '../../../dialects/yaml.ts';
import { BuildFailure, type FilePosition } from '../../../engine/render/kustomize/failures.ts';
import type { ArgoCheckout } from './argo-checkout.ts';
import { type ArgoObject, hasUnknownPart } from './argo-object.ts';
import { mayRenderInCluster } from './argo-sources.ts';
import type { ArgoFindings } from './declarations.ts';
import type { DeployedImages } from './deployed-images.ts';
import type { FollowedApplication } from './followed.ts';

export function reportOriginFaults({ faults }: ArgoCheckout, findings: ArgoFindings): void {
  for (const { origin, failure, isCertain } of faults) {
    const { parent, at = [], root } = origin;
    if (isCertain) reportError(failure, parent, at, root, findings);
    else {
      const problem = {
        reason: 'NotRendered',
        message: `the Applications that it may declare were left out: ${failure.message}`,
      };
      if (parent) findings.add(parent, at, 'note', problem);
      else findings.addAtLine({ file: root || '.' }, 'note', problem);
    }
  }
}

export function reportUnrendered(
  { declared }: FollowedApplication,
  { failures }: DeployedImages,
  { sources }: ArgoCheckout,
  findings: ArgoFindings,
): void {
  for (const { source, failure } of failures) {
    const mayRender = mayRenderInCluster(failure) || (sources.isLocal(source) && hasUnknownPart(source));
    const problem = { reason: 'NotRendered', message: `this source was not rendered: ${failure.message}` };
    if (mayRender) findings.add(declared, source.at, 'note', problem);
    else reportError(failure, declared, source.at, undefined, findings);
  }
}

function reportError(
  failure: Failure,
  owner: ArgoObject | undefined,
  at: FieldPath,
  root: string | undefined,
  findings: ArgoFindings,
) {
  const place = positionOf(failure, root);
  if (owner && !place) findings.add(owner, at, 'error', failure);
  else {
    const problem =
      failure instanceof YamlFailure
        ? failure.with({ message: `invalid YAML: ${failure.problem}` })
        : failure;
    findings.addAtLine(place ?? { file: root || '.' }, 'error', problem);
  }
}

function positionOf(failure: Failure, file: string | undefined): FilePosition | undefined {
  if (failure instanceof BuildFailure) return failure.place;
  return failure instanceof YamlFailure && file ? { file, line: failure.line } : undefined;
}

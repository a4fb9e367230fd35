import { Kustomization } from '../../api/kustomization.ts';
import { type Failure, unsupported } from '../../base/failure.ts';
import { labelOf } from '../../base/objects.ts';
import { parseDuration } from '../../dialects/duration.ts';
import type { Conventions } from '../../engine/apply/conventions.ts';
import { unsupportedIdentityFields } from '../../engine/credentials/cluster.ts';
import type { BuildSpec } from '../../engine/render/kustomize/spec.ts';

type Spec = Kustomization['spec'];

export const CONTROLLER = 'kustomize-controller';

const SHORTEST_DEFAULT_TIMEOUT_MS = 30_000;

export function kustomizeConventions(overrideManagers: readonly string[] = []): Conventions {
  return {
    kind: Kustomization.kind,
    group: Kustomization.group,
    fieldManager: CONTROLLER,
    overriddenManagers: ['kubectl', ...overrideManagers.filter(Boolean)],
  };
}

/** What a spec asks for that Fairlead doesn't do. It needs no cluster. */
export function unsupportedFields(spec: Spec): Failure[] {
  const refusals = unsupportedIdentityFields(spec);
  if (!spec.decryption?.serviceAccountName) return refusals;
  return [
    ...refusals,
    unsupported('spec.decryption.serviceAccountName', 'Put age or PGP keys in spec.decryption.secretRef'),
  ];
}

export function timeoutMsOf({ timeout, interval }: Spec): number {
  if (timeout) return parseDuration(timeout);
  return Math.max(parseDuration(interval) - SHORTEST_DEFAULT_TIMEOUT_MS, SHORTEST_DEFAULT_TIMEOUT_MS);
}

/** Only the fields that shape the objects, so that a change in any other costs no build. */
export function buildSpecOf(spec: Spec): BuildSpec {
  const { path, targetNamespace, namePrefix, nameSuffix, images, patches, components } = spec;
  const { ignoreMissingComponents, buildMetadata, commonMetadata, postBuild, decryption } = spec;
  const placement = { path, targetNamespace, namePrefix, nameSuffix, images, patches, components };
  return { ...placement, ignoreMissingComponents, buildMetadata, commonMetadata, postBuild, decryption };
}

export function sourceOf({ metadata, spec: { sourceRef } }: Kustomization): string {
  return labelOf({ ...sourceRef, namespace: sourceRef.namespace || metadata.namespace });
}

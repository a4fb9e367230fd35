import { Kustomization } from '../../api/kustomization.ts';
import { type Failure, unsupported } from '../../base/failure.ts';
import { formatRef } from '../../base/objects.ts';
import { parseDuration } from '../../dialects/duration.ts';
import type { ApplyConventions } from '../../engine/apply/conventions.ts';
import { unsupportedIdentityFields } from '../../engine/credentials/cluster.ts';
import type { BuildSpec } from '../../engine/render/kustomize/spec.ts';

type KustomizationSpec = Kustomization['spec'];

export const CONTROLLER = 'kustomize-controller';

const MIN_DEFAULT_TIMEOUT_MS = 30_000;

export function kustomizeConventions(overrideManagers: readonly string[] = []): ApplyConventions {
  return {
    kind: Kustomization.kind,
    group: Kustomization.group,
    fieldManager: CONTROLLER,
    overriddenManagers: ['kubectl', ...overrideManagers.filter(Boolean)],
  };
}

/** What a spec asks for that Fairlead doesn't do. It needs no cluster. */
export function unsupportedFields(spec: KustomizationSpec): Failure[] {
  const refusals = unsupportedIdentityFields(spec);
  if (!spec.decryption?.serviceAccountName) return refusals;
  return [
    ...refusals,
    unsupported('spec.decryption.serviceAccountName', 'Put age or PGP keys in spec.decryption.secretRef'),
  ];
}

export function timeoutMsOf({ timeout, interval }: KustomizationSpec): number {
  if (timeout) return parseDuration(timeout);
  return Math.max(parseDuration(interval) - MIN_DEFAULT_TIMEOUT_MS, MIN_DEFAULT_TIMEOUT_MS);
}

/** Only the fields that shape the objects, so that a change in any other costs no build. */
export function buildSpecOf(spec: KustomizationSpec): BuildSpec {
  const { path, targetNamespace, namePrefix, nameSuffix, images, patches, components } = spec;
  const { ignoreMissingComponents, buildMetadata, commonMetadata, postBuild, decryption } = spec;
  const placement = { path, targetNamespace, namePrefix, nameSuffix, images, patches, components };
  return { ...placement, ignoreMissingComponents, buildMetadata, commonMetadata, postBuild, decryption };
}

export function sourceOf({ metadata, spec: { sourceRef } }: Kustomization): string {
  return formatRef({ ...sourceRef, namespace: sourceRef.namespace || metadata.namespace });
}

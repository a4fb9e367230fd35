import type { HelmRelease } from '../../../api/helm-release.ts';
import { sha256 } from '../../../base/digest.ts';
import { Failure, unsupportedSignature } from '../../../base/failure.ts';
import { isDnsLabel, isDnsSubdomain } from '../../../base/objects.ts';
import { unsupportedIdentityFields } from '../../credentials/cluster.ts';

const MAX_NAME_LENGTH = 53;

/** Identifies a Helm release within a cluster. */
export interface ReleasePlace {
  name: string;
  /** Where it is installed. */
  namespace: string;
  storageNamespace: string;
}

type NamedHelmRelease = Pick<HelmRelease, 'metadata' | 'spec'>;

export function releaseName({ metadata, spec }: NamedHelmRelease): string {
  const name = spec.releaseName ?? [spec.targetNamespace, metadata.name].filter(Boolean).join('-');
  return name.length <= MAX_NAME_LENGTH ? name : `${name.slice(0, 40)}-${sha256(name).slice(0, 12)}`;
}

export function releasePlace(release: NamedHelmRelease): ReleasePlace {
  const { metadata, spec } = release;
  return validatePlace({
    name: releaseName(release),
    namespace: spec.targetNamespace ?? metadata.namespace,
    storageNamespace: spec.storageNamespace ?? metadata.namespace,
  });
}

/** Validates the names, because they go into arguments, selectors and URLs. */
export function validatePlace(place: ReleasePlace): ReleasePlace {
  const wrong = [
    ...(isDnsSubdomain(place.name) ? [] : [`the release name ${JSON.stringify(place.name)}`]),
    ...[place.namespace, place.storageNamespace]
      .filter((name) => !isDnsLabel(name))
      .map((name) => `the namespace ${JSON.stringify(name)}`),
  ];
  if (wrong.length === 0) return place;
  throw new Failure('InvalidSpec', `${wrong[0]} is not valid`, {
    fix: 'Use lower-case letters, digits and inner dashes',
    terminal: true,
  });
}

/** A Failure for each field that would stall the HelmRelease as `Unsupported`. */
export function unsupportedFields(spec: HelmRelease['spec']): Failure[] {
  const { verify } = spec.chart?.spec ?? {};
  const signature = verify ? [unsupportedSignature('spec.chart.spec.verify', verify.provider)] : [];
  return [...signature, ...unsupportedIdentityFields(spec)];
}

import type { HelmRelease } from '../../../api/helm-release.ts';
import { sha256 } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import { isDnsLabel, isDnsSubdomain } from '../../../base/objects.ts';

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
  // In a checkout, HelmReleases without a namespace will all get the same one.
  const own = metadata.namespace || 'default';
  return validatePlace({
    name: releaseName(release),
    namespace: spec.targetNamespace ?? own,
    storageNamespace: spec.storageNamespace ?? own,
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

/** Releases with one name share objects if their namespaces match, and records if their storage does. */
export function placesCollide(a: ReleasePlace, b: ReleasePlace): boolean {
  return a.name === b.name && (a.namespace === b.namespace || a.storageNamespace === b.storageNamespace);
}

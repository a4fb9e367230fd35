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

/** The place that the spec names, even if its names are invalid. */
export function uncheckedPlace(release: NamedHelmRelease): ReleasePlace {
  // In a checkout, HelmReleases without a namespace will all get the same one.
  const own = release.metadata.namespace || 'default';
  const { targetNamespace = own, storageNamespace = own } = release.spec;
  return { name: releaseName(release), namespace: targetNamespace, storageNamespace };
}

export function releasePlace(release: NamedHelmRelease): ReleasePlace {
  return validatePlace(uncheckedPlace(release));
}

/** Validates the names, because they go into arguments, selectors and URLs. */
export function validatePlace(place: ReleasePlace): ReleasePlace {
  const invalid = (what: string, name: string) =>
    new Failure('InvalidSpec', `the ${what} ${JSON.stringify(name)} is not valid`, {
      fix: 'Use lower-case letters, digits and inner dashes',
      terminal: true,
    });
  if (!isDnsSubdomain(place.name)) throw invalid('release name', place.name);
  for (const name of [place.namespace, place.storageNamespace])
    if (!isDnsLabel(name)) throw invalid('namespace', name);
  return place;
}

/** Releases with one name share objects if their namespaces match, and records if their storage does. */
export function placesCollide(a: ReleasePlace, b: ReleasePlace): boolean {
  return a.name === b.name && (a.namespace === b.namespace || a.storageNamespace === b.storageNamespace);
}

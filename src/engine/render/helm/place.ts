import type { HelmRelease } from '../../../api/helm-release.ts';
import { sha256 } from '../../../base/digest.ts';
import { Failure, unsupportedSignature } from '../../../base/failure.ts';
import { unsupportedIdentityFields } from '../../credentials/cluster.ts';

const LONGEST_NAME = 53;
const RELEASE_NAME = /^[a-z\d](?:[-a-z\d]*[a-z\d])?(?:\.[a-z\d](?:[-a-z\d]*[a-z\d])?)*$/;
const NAMESPACE_NAME = /^[a-z\d](?:[-a-z\d]*[a-z\d])?$/;

/** Which release a HelmRelease stands for. */
export interface ReleasePlace {
  name: string;
  /** Where it is installed. */
  namespace: string;
  storageNamespace: string;
}

type Release = Pick<HelmRelease, 'metadata' | 'spec'>;

export function releaseName({ metadata, spec }: Release): string {
  const name = spec.releaseName ?? [spec.targetNamespace, metadata.name].filter(Boolean).join('-');
  return name.length <= LONGEST_NAME ? name : `${name.slice(0, 40)}-${sha256(name).slice(0, 12)}`;
}

export function releasePlace(release: Release): ReleasePlace {
  const { metadata, spec } = release;
  return checkedPlace({
    name: releaseName(release),
    namespace: spec.targetNamespace ?? metadata.namespace,
    storageNamespace: spec.storageNamespace ?? metadata.namespace,
  });
}

/** These names become arguments, selectors and URLs. */
export function checkedPlace(place: ReleasePlace): ReleasePlace {
  const wrong = [
    ...(RELEASE_NAME.test(place.name) ? [] : [`the release name ${JSON.stringify(place.name)}`]),
    ...[place.namespace, place.storageNamespace]
      .filter((name) => !NAMESPACE_NAME.test(name))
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

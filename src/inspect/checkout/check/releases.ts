import { HelmRelease } from '../../../api/helm-release.ts';
import { groupBy } from '../../../base/collections.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { unlessInvalid } from '../../../base/failure.ts';
import { formatRef } from '../../../base/objects.ts';
import { placesCollide, releasePlace } from '../../../engine/render/helm/release-place.ts';
import type { CheckoutIndex } from '../walk/checkout-index.ts';
import type { ParsedObject } from '../walk/cluster.ts';
import { hasUnknownValue } from '../walk/placeholders.ts';
import type { FindingCollector } from './findings.ts';

/** Reports each HelmRelease whose release another HelmRelease also claims. */
export function checkReleases({ cluster }: CheckoutIndex, findings: FindingCollector): void {
  const claims = cluster.all(HelmRelease).flatMap((release) => claimOf(release) ?? []);
  for (const group of groupBy(claims, ({ key }) => key).values()) {
    for (const { release, place } of group) {
      const first = group.find((other) => placesCollide(other.place, place))?.release;
      if (!first || first === release) continue;
      const field = release.resource.spec.releaseName ? ['spec', 'releaseName'] : ['metadata', 'name'];
      findings.addAtField(release, field, 'error', {
        reason: 'ReleaseConflict',
        message: `${formatRef(first.id)} also claims the release ${place.name}`,
        fix: 'Give one of them another spec.releaseName',
      });
    }
  }
}

function claimOf(release: ParsedObject<HelmRelease>) {
  const { metadata, spec } = release.resource;
  if (hasUnknownValue([release.id, spec.releaseName, spec.targetNamespace, spec.storageNamespace]))
    return undefined;
  const place = unlessInvalid(() => releasePlace(release.resource));
  const clusters = [
    spec.kubeConfig && [metadata.namespace, spec.kubeConfig],
    release.build.owner?.resource.spec.kubeConfig,
  ];
  return place && { release, place, key: canonicalJson([place.name, clusters]) };
}

import { HelmRelease } from '../../../api/helm-release.ts';
import { groupBy } from '../../../base/collections.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import { releasePlace } from '../../../engine/render/helm/release-place.ts';
import type { CheckoutIndex } from '../walk/checkout-index.ts';
import { labelOfDeclared, type ParsedObject } from '../walk/cluster.ts';
import { hasUnknownValue } from '../walk/placeholders.ts';
import type { FindingCollector } from './findings.ts';

/** Reports each HelmRelease whose release name is invalid, or is already used by another HelmRelease. */
export function checkReleases({ cluster }: CheckoutIndex, findings: FindingCollector): void {
  const claims = cluster.all(HelmRelease).flatMap((release) => claimOf(release, findings) ?? []);
  for (const [first, ...others] of groupBy(claims, ({ key }) => key).values()) {
    for (const { release, name } of others) {
      findings.addAtField(release, namingField(release), 'error', {
        reason: 'ReleaseConflict',
        message: `${labelOfDeclared(first.release)} also claims the release ${name}`,
        fix: 'Give one of them another spec.releaseName',
      });
    }
  }
}

function namingField({ resource }: ParsedObject<HelmRelease>): string[] {
  return resource.spec.releaseName ? ['spec', 'releaseName'] : ['metadata', 'name'];
}

function claimOf(release: ParsedObject<HelmRelease>, findings: FindingCollector) {
  const { metadata, spec } = release.resource;
  if (
    hasUnknownValue([
      metadata.name,
      metadata.namespace,
      spec.releaseName,
      spec.targetNamespace,
      spec.storageNamespace,
    ])
  ) {
    return undefined;
  }
  try {
    // HelmReleases without a namespace will all get the same one.
    const { name, storageNamespace } = releasePlace({
      spec,
      metadata: { ...metadata, namespace: metadata.namespace || 'default' },
    });
    const clusters = [
      spec.kubeConfig && [metadata.namespace, spec.kubeConfig],
      release.build.owner?.resource.spec.kubeConfig,
    ];
    return { release, name, key: canonicalJson([name, storageNamespace, clusters]) };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    findings.addAtField(release, namingField(release), 'error', error);
    return undefined;
  }
}

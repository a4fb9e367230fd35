import { HelmRelease } from '../../../api/helm-release.ts';
import { groupBy } from '../../../base/collections.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import { releasePlace } from '../../../engine/render/helm/place.ts';
import { labelOfDeclared, type Parsed } from '../walk/cluster.ts';
import { isUnknown } from '../walk/unknown.ts';
import type { World } from '../walk/world.ts';
import type { Findings } from './findings.ts';

/** Reports each HelmRelease whose release can't be named, or is that of an earlier one. */
export function checkReleases({ cluster }: World, findings: Findings): void {
  const claims = cluster.all(HelmRelease).flatMap((release) => claimOf(release, findings) ?? []);
  for (const [first, ...others] of groupBy(claims, ({ key }) => key).values()) {
    for (const { release, name } of others) {
      findings.on(release, namingField(release), 'error', {
        reason: 'ReleaseConflict',
        message: `${labelOfDeclared(first.release)} also claims the release ${name}`,
        fix: 'Give one of them another spec.releaseName',
      });
    }
  }
}

function namingField({ resource }: Parsed<HelmRelease>): string[] {
  return resource.spec.releaseName ? ['spec', 'releaseName'] : ['metadata', 'name'];
}

function claimOf(release: Parsed<HelmRelease>, findings: Findings) {
  const { metadata, spec } = release.resource;
  if (
    isUnknown([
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
    // Those with no namespace will all get the same one.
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
    findings.on(release, namingField(release), 'error', error);
    return undefined;
  }
}

import { HelmChart } from '../api/helm-chart.ts';
import { HelmRelease } from '../api/helm-release.ts';
import { findKind } from '../api/kinds.ts';
import { Kustomization } from '../api/kustomization.ts';
import { parseQualifiedName, type SpecReference } from '../api/spec-references.ts';
import type { KubeObject } from '../base/objects.ts';
import { labelledOwner } from '../engine/apply/conventions.ts';
import type { ObjectId } from '../runtime/access/decide.ts';
import { referencesIn } from '../runtime/access/declared-request.ts';
import { tryParse } from '../runtime/observations.ts';

/** What an object's spec refers to, among the kinds that Fairlead knows. */
export function knownReferencesOf(object: KubeObject): SpecReference[] {
  return referencesIn(object).filter(({ to, type }) => type !== 'watched' || findKind(to.kind));
}

/** The HelmChart that was generated for a HelmRelease. */
export function generatedChartOf(object: KubeObject): ObjectId | undefined {
  const release = tryParse(HelmRelease, object);
  const key = release?.spec.chart && release.status.helmChart;
  return key ? { kind: HelmChart.kind, ...parseQualifiedName(key, release.metadata.namespace) } : undefined;
}

/** The Kustomization or HelmRelease that an object's labels name. Whoever may edit the object can set them. */
export function ownerOf(object: Pick<KubeObject, 'metadata'>): ObjectId | undefined {
  for (const kind of [Kustomization, HelmRelease]) {
    const owner = labelledOwner(object, kind);
    if (owner) return { kind: kind.kind, namespace: owner.namespace ?? '', name: owner.name };
  }
  return undefined;
}

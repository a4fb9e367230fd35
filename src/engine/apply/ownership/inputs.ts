/** What each kind reads in order to do its work. A commit reaches an owner along these references. */

import { ArtifactGenerator } from '../../../api/artifact-generator.ts';
import { ExternalArtifact } from '../../../api/external-artifact.ts';
import { generatedChartName } from '../../../api/generated-chart.ts';
import { HelmChart } from '../../../api/helm-chart.ts';
import { HelmRelease } from '../../../api/helm-release.ts';
import { kindOf } from '../../../api/kinds.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { referencesOf, type SpecReference } from '../../../api/spec-references.ts';
import { getOrInsert } from '../../../base/collections.ts';
import { groupOf, type KubeObject, type ObjectRef, type ObjectType } from '../../../base/objects.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';
import type { Watchable } from '../../../runtime/caches.ts';
import { coreKinds } from '../../../runtime/core-kinds.ts';
import { tryParse } from '../../../runtime/observations.ts';
import { sourceKinds } from '../../artifacts/open.ts';

export const ownerKinds = [Kustomization, HelmRelease];
const dataKinds = [coreKinds.ConfigMap, coreKinds.Secret];
const inputKinds = new Map<string, Watchable>(
  [...ownerKinds, ...sourceKinds, ArtifactGenerator, ...dataKinds].map((kind) => [kind.kind, kind]),
);

type OwnerInput = ObjectRef & { optional?: boolean };

/** Undefined for a kind that is neither an owner nor a possible input of one. */
export function inputKindOf({ apiVersion, kind }: ObjectType): Watchable | undefined {
  const known = inputKinds.get(kind);
  return known && groupOf(known.apiVersion) === groupOf(apiVersion) ? known : undefined;
}

export function isOwner(type: ObjectType): boolean {
  return ownerKinds.some((kind) => kind === inputKindOf(type));
}

export function isConfigMapOrSecret(type: ObjectType): boolean {
  return dataKinds.some((kind) => kind === inputKindOf(type));
}

const known = new WeakMap<KubeObject, readonly OwnerInput[]>();

/** In the order of the spec, so an owner's source comes first. */
export function inputsOf(object: KubeObject): readonly OwnerInput[] {
  return getOrInsert(known, object, () =>
    referencesIn(object).flatMap(({ to, type, optional }) => {
      const input = type === 'dependency' ? undefined : inputKinds.get(to.kind);
      return input ? [{ apiVersion: input.apiVersion, ...to, optional }] : [];
    }),
  );
}

/** The ArtifactGenerator that made an ExternalArtifact. */
export function generatorOf(object: KubeObject): ObjectId | undefined {
  const artifact = tryParse(ExternalArtifact, object);
  const ref = artifact?.spec.sourceRef;
  if (!artifact || ref?.kind !== ArtifactGenerator.kind) return undefined;
  return { kind: ref.kind, namespace: ref.namespace || artifact.metadata.namespace, name: ref.name };
}

/** The owners in `spec.dependsOn`. */
export function dependenciesOf(owner: KubeObject): ObjectRef[] {
  return referencesIn(owner)
    .filter(({ type }) => type === 'dependency')
    .map(({ to }) => ({ apiVersion: owner.apiVersion, ...to }));
}

/** The references that a commit travels along. A generated object stands between two of them. */
function referencesIn(object: KubeObject): Pick<SpecReference, 'to' | 'type' | 'optional'>[] {
  const kind = inputKindOf(object) && kindOf(object);
  const resource = kind && tryParse(kind, object);
  if (!kind || !resource) return [];
  const generator = generatorOf(object);
  if (generator) return [{ to: generator, type: 'source', optional: false }];
  const chart = { kind: HelmChart.kind, name: generatedChartName(resource.metadata) };
  return referencesOf(kind, resource).map((reference) =>
    reference.at[1] === 'chart' ? { ...reference, to: { ...reference.to, ...chart } } : reference,
  );
}

/** Whether an owner deletes what leaves its build (`prune`), or what it applied when it is deleted (`finalize`). */
export function deletesObjects({ kind, spec }: ObjectType & { spec?: unknown }, cause: 'prune' | 'finalize') {
  const { deletionPolicy = 'MirrorPrune', prune, suspend } = (spec ?? {}) as Partial<Kustomization['spec']>;
  if (suspend || kind === HelmRelease.kind) return !suspend;
  if (cause === 'prune' || deletionPolicy === 'MirrorPrune') return prune === true;
  return deletionPolicy !== 'Orphan';
}

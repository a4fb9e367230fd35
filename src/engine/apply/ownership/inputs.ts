/** What each kind reads in order to do its work. A commit reaches an owner along these references. */
import { ArtifactGenerator } from '../../../api/artifact-generator.ts';
import type { Kind, Resource } from '../../../api/define-kind.ts';
import { ExternalArtifact } from '../../../api/external-artifact.ts';
import { generatedChartName } from '../../../api/generated-chart.ts';
import { GitRepository } from '../../../api/git-repository.ts';
import { HelmChart } from '../../../api/helm-chart.ts';
import { HelmRelease } from '../../../api/helm-release.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { groupOf, type KubeObject, type ObjectRef, type ObjectType } from '../../../base/objects.ts';
import type { Watchable } from '../../../runtime/caches.ts';
import { coreKinds } from '../../../runtime/core-kinds.ts';
import { parseCached } from '../../../runtime/observations.ts';
import { sourceKinds } from '../../artifacts/open.ts';

export const ownerKinds = [Kustomization, HelmRelease];
const dataKinds = [coreKinds.ConfigMap, coreKinds.Secret];
const inputKinds = new Map<string, Watchable>(
  [...ownerKinds, ...sourceKinds, ArtifactGenerator, ...dataKinds].map((kind) => [kind.kind, kind]),
);

export interface OwnerInput extends ObjectRef {
  optional?: boolean | undefined;
}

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

/** Undefined for another kind, or for an invalid object, whose own reconcile reports the error. */
export function parsedAs<Spec, Status>(
  kind: Kind<Spec, Status>,
  object: KubeObject | undefined,
): Resource<Spec, Status> | undefined {
  try {
    return object?.kind === kind.kind ? parseCached(kind, object) : undefined;
  } catch {
    return undefined;
  }
}

interface InputReference {
  kind: string;
  /** May be `namespace/name` for a ConfigMap or Secret. */
  name: string;
  namespace?: string | undefined;
  optional?: boolean | undefined;
}

function reader<Spec, Status>(
  kind: Kind<Spec, Status>,
  reads: (object: Resource<Spec, Status>) => InputReference[],
) {
  const references = (object: KubeObject) => {
    const parsed = parsedAs(kind, object);
    return parsed ? reads(parsed) : [];
  };
  return [kind.kind, references] as const;
}

const readers = new Map([
  reader(Kustomization, ({ spec }) => [spec.sourceRef, ...(spec.postBuild?.substituteFrom ?? [])]),
  reader(HelmRelease, ({ metadata, spec: { chart, chartRef, valuesFrom = [] } }) => [
    chartRef ?? {
      kind: HelmChart.kind,
      name: generatedChartName(metadata),
      namespace: chart?.spec.sourceRef.namespace,
    },
    ...valuesFrom,
  ]),
  reader(HelmChart, ({ spec }) => [spec.sourceRef]),
  reader(GitRepository, ({ spec: { include = [] } }) =>
    include.map(({ repository: { name } }) => ({ kind: GitRepository.kind, name })),
  ),
  reader(ExternalArtifact, ({ spec: { sourceRef } }) =>
    sourceRef?.kind === ArtifactGenerator.kind ? [sourceRef] : [],
  ),
  reader(ArtifactGenerator, ({ spec }) => spec.sources),
]);

const known = new WeakMap<KubeObject, readonly OwnerInput[]>();

/** In the order of the spec, so an owner's source comes first. */
export function inputsOf(object: KubeObject): readonly OwnerInput[] {
  const inputs =
    known.get(object) ??
    (readers.get(object.kind)?.(object) ?? []).flatMap(({ kind, name: qualified, namespace, optional }) => {
      const type = inputKinds.get(kind);
      const [name = '', qualifier] = qualified.split('/').reverse();
      const place = { name, namespace: qualifier || namespace || object.metadata.namespace };
      return type ? [{ apiVersion: type.apiVersion, kind, ...place, optional }] : [];
    });
  known.set(object, inputs);
  return inputs;
}

/** The owners in `spec.dependsOn`. */
export function dependenciesOf(owner: KubeObject): ObjectRef[] {
  const { spec } = parsedAs(Kustomization, owner) ?? parsedAs(HelmRelease, owner) ?? {};
  return (spec?.dependsOn ?? []).map(({ name, namespace }) => ({
    apiVersion: owner.apiVersion,
    kind: owner.kind,
    name,
    namespace: namespace || owner.metadata.namespace,
  }));
}

/** Whether an owner prunes or, if it is being deleted, whether its finalizer deletes what it applied. */
export function deletesObjects({
  kind,
  metadata,
  spec,
}: Pick<KubeObject, 'kind' | 'metadata'> & { spec?: unknown }) {
  const { deletionPolicy = 'MirrorPrune', prune, suspend } = (spec ?? {}) as Partial<Kustomization['spec']>;
  if (suspend || kind === HelmRelease.kind) return !suspend;
  return metadata.deletionTimestamp && deletionPolicy !== 'MirrorPrune'
    ? deletionPolicy !== 'Orphan'
    : prune === true;
}

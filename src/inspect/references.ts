import { Alert } from '../api/alert.ts';
import { ArtifactGenerator } from '../api/artifact-generator.ts';
import type { Kind } from '../api/define-kind.ts';
import { ExternalArtifact } from '../api/external-artifact.ts';
import { GitRepository } from '../api/git-repository.ts';
import { HelmChart } from '../api/helm-chart.ts';
import { HelmRelease } from '../api/helm-release.ts';
import { ImagePolicy } from '../api/image-policy.ts';
import { ImageUpdateAutomation } from '../api/image-update-automation.ts';
import { findKind, kindOf } from '../api/kinds.ts';
import { Kustomization } from '../api/kustomization.ts';
import { Receiver } from '../api/receiver.ts';
import type { KubeObject, ObjectName } from '../base/objects.ts';
import { labelledOwner } from '../engine/apply/conventions.ts';
import type { YamlFieldPath } from '../engine/render/kustomize/positions.ts';
import type { AccessMode, ObjectId } from '../runtime/access/decide.ts';
import { tryParse } from './cluster/snapshot.ts';

/**
 * - `source` and `needed`: the object can't reconcile without the target.
 * - `watched`: a missing target is not an error.
 * - `data`: a ConfigMap or a Secret.
 */
export type ReferenceType = 'source' | 'needed' | 'watched' | 'data';

/** One reference in a spec. */
export interface SpecReference {
  at: YamlFieldPath;
  to: ObjectId;
  use: AccessMode;
  type: ReferenceType;
}

type ReferenceTarget = ObjectName & { kind: string };
type FoundReference = readonly [
  at: YamlFieldPath,
  to: ReferenceTarget | undefined,
  type: ReferenceType,
  use?: AccessMode,
];

/** Parses `name` or `namespace/name`, as in `substituteFrom` and `valuesFrom`. */
export function parseQualifiedName(qualified: string, ownNamespace: string): Required<ObjectName> {
  const slash = qualified.indexOf('/');
  return {
    namespace: slash > 0 ? qualified.slice(0, slash) : ownNamespace,
    name: qualified.slice(slash + 1),
  };
}

function each<T>(
  at: YamlFieldPath,
  items: readonly T[] | undefined,
  link: (item: T) => [ReferenceTarget | undefined, ReferenceType, AccessMode?],
): FoundReference[] {
  return (items ?? []).map((item, index) => [[...at, index], ...link(item)]);
}

function dependencies(
  kind: string,
  items: readonly (ObjectName & { readyExpr?: string })[] | undefined,
): FoundReference[] {
  return each(['dependsOn'], items, (item) => [
    { ...item, kind },
    'needed',
    item.readyExpr ? 'read' : 'wait',
  ]);
}

function sharedData(at: YamlFieldPath, items: readonly ReferenceTarget[] | undefined): FoundReference[] {
  return each(at, items, ({ kind, name }) => [{ kind, ...parseQualifiedName(name, '') }, 'data']);
}

function row<Spec, Status>(kind: Kind<Spec, Status>, find: (spec: Spec) => FoundReference[]) {
  const findIn = (object: KubeObject) => {
    const resource = tryParse(kind, object);
    return resource ? find(resource.spec) : [];
  };
  return [kind, findIn] as const;
}

const finders = new Map<Kind | undefined, (object: KubeObject) => FoundReference[]>([
  row(Kustomization, (spec) => [
    [['sourceRef'], spec.sourceRef, 'source'],
    ...dependencies(Kustomization.kind, spec.dependsOn),
    ...sharedData(['postBuild', 'substituteFrom'], spec.postBuild?.substituteFrom),
  ]),
  row(HelmRelease, (spec) => [
    [['chart', 'spec', 'sourceRef'], spec.chart?.spec.sourceRef, 'source'],
    [['chartRef'], spec.chartRef, 'source'],
    ...dependencies(HelmRelease.kind, spec.dependsOn),
    ...sharedData(['valuesFrom'], spec.valuesFrom),
  ]),
  row(HelmChart, (spec) => [[['sourceRef'], spec.sourceRef, 'source']]),
  row(GitRepository, (spec) =>
    each(['include'], spec.include, ({ repository }) => [
      { ...repository, kind: GitRepository.kind },
      'source',
    ]),
  ),
  row(ArtifactGenerator, (spec) => each(['sources'], spec.sources, (source) => [source, 'source'])),
  row(ImagePolicy, (spec) => [
    [['imageRepositoryRef'], { ...spec.imageRepositoryRef, kind: 'ImageRepository' }, 'needed'],
  ]),
  row(ImageUpdateAutomation, (spec) => [[['sourceRef'], spec.sourceRef, 'source', 'write']]),
  row(Alert, (spec) => [
    [['providerRef'], { ...spec.providerRef, kind: 'Provider' }, 'needed'],
    ...each(['eventSources'], spec.eventSources, (source) => [findKind(source.kind) && source, 'watched']),
  ]),
  row(Receiver, (spec) => each(['resources'], spec.resources, (resource) => [resource, 'watched'])),
]);

/** What an object's spec refers to. The name of a `watched` target may be `*`. */
export function referencesOf(object: KubeObject): SpecReference[] {
  const found = finders.get(kindOf(object))?.(object) ?? [];
  return found.flatMap(([at, target, type, use = 'read']) => {
    if (!target) return [];
    const namespace = target.namespace || object.metadata.namespace || '';
    return [{ at: ['spec', ...at], to: { kind: target.kind, namespace, name: target.name }, use, type }];
  });
}

/** The HelmChart that was generated for a HelmRelease. */
export function generatedChartOf(object: KubeObject): ObjectId | undefined {
  const release = object.kind === HelmRelease.kind ? tryParse(HelmRelease, object) : undefined;
  const key = release?.spec.chart && release.status.helmChart;
  return key ? { kind: HelmChart.kind, ...parseQualifiedName(key, release.metadata.namespace) } : undefined;
}

/** The ArtifactGenerator that made an ExternalArtifact. */
export function generatorOf(object: KubeObject): ObjectId | undefined {
  const artifact = object.kind === ExternalArtifact.kind ? tryParse(ExternalArtifact, object) : undefined;
  const ref = artifact?.spec.sourceRef;
  if (!artifact || ref?.kind !== ArtifactGenerator.kind) return undefined;
  return { kind: ref.kind, namespace: ref.namespace || artifact.metadata.namespace, name: ref.name };
}

/** The Kustomization or HelmRelease that an object's labels name. Whoever may edit the object can set them. */
export function ownerOf(object: Pick<KubeObject, 'metadata'>): ObjectId | undefined {
  for (const kind of [Kustomization, HelmRelease]) {
    const owner = labelledOwner(object, kind);
    if (owner) return { kind: kind.kind, namespace: owner.namespace ?? '', name: owner.name };
  }
  return undefined;
}

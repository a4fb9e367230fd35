import { Alert, eventSourcesOf, namespacePatternOf } from '../../api/alert.ts';
import { Application } from '../../api/application.ts';
import { hasImageList, readAnnotations } from '../../api/application-annotations.ts';
import { matchingApplicationRef, otherNamespacesOf, targetNamespaceOf } from '../../api/application-refs.ts';
import { generatedChartName } from '../../api/generated-chart.ts';
import { ImagePolicy } from '../../api/image-policy.ts';
import { ImageRepository } from '../../api/image-repository.ts';
import { ImageUpdateAutomation } from '../../api/image-update-automation.ts';
import { ImageUpdater } from '../../api/image-updater.ts';
import { policyFilterOf } from '../../api/policy-filter.ts';
import { matchesSelector } from '../../api/selectors.ts';
import type { ReferenceType } from '../../api/spec-references.ts';
import { unlessInvalid } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { canonicalImageName } from '../../clients/oci/name.ts';
import { matchesPattern } from '../../dialects/patterns.ts';
import { generatorOf } from '../../engine/apply/ownership/inputs.ts';
import type { AccessRequest, ObjectId } from '../../runtime/access/decide.ts';
import { requestFor } from '../../runtime/access/declared-request.ts';
import { generatedChartOf, knownReferencesOf, ownerOf } from '../references.ts';
import { deploysHere, resourcesOf } from './applications/argo-status.ts';
import { updatesOf } from './applications/updates.ts';
import { evaluateAccess } from './cross-namespace.ts';
import { type ClusterSnapshot, objectIdOf } from './snapshot.ts';

/**
 * What `to` gets from `from`.
 * - `image`: tags from a registry, or from an ImageRepository.
 * - `choice`: the tag of an ImagePolicy, for an automation.
 * - `commit`: an automation's pushes, for a GitRepository.
 * - `update`: an ImageUpdater's changes, for an Application.
 * - `source`: files or a chart.
 * - `dependency`: it must be Ready first.
 * - `data`: values or variables that another namespace shares.
 * - `applies`: `to` is one of its objects.
 * - `notice`: events for an Alert or its Provider, or a Receiver's reconcile request.
 */
export type Relation =
  'image' | 'choice' | 'commit' | 'update' | 'source' | 'dependency' | 'data' | 'applies' | 'notice';

/** A path along which changes propagate. Its direction may be opposite to that of its reference. */
export interface Flow {
  from: ObjectId;
  to: ObjectId;
  relation: Relation;
  reference?: AccessRequest | undefined;
}

/** The kind of a node for an image in a registry. It is not a Kubernetes kind. */
export const IMAGE_KIND = 'Image';

export function flowsIn(snapshot: ClusterSnapshot): Flow[] {
  return [
    ...snapshot.objects.flatMap((object) => [
      ...fromGenerator(object),
      ...fromSpec(object),
      ...fromOwner(object),
    ]),
    ...[fromRegistries, fromPolicies, fromApplications, fromUpdaters, fromAlertPatterns].flatMap((find) =>
      find(snapshot),
    ),
  ];
}

function fromImage(name: string, to: ObjectId): Flow {
  return { from: { kind: IMAGE_KIND, namespace: '', name: canonicalImageName(name) }, to, relation: 'image' };
}

const relations: Record<ReferenceType, Relation> = {
  source: 'source',
  needed: 'dependency',
  dependency: 'dependency',
  watched: 'notice',
  data: 'data',
};

function fromSpec(object: KubeObject): Flow[] {
  const self = objectIdOf(object);
  return knownReferencesOf(object).flatMap((declared): Flow[] => {
    const { to: other, use, type } = declared;
    const reference = requestFor(self, declared);
    if (type === 'data' && other.namespace === self.namespace) return [];
    if (use === 'write') return [{ from: self, to: other, relation: 'commit', reference }];
    if (self.kind === 'Receiver' || other.kind === 'Provider')
      return [{ from: self, to: other, relation: 'notice', reference }];
    const relation = other.kind === ImageRepository.kind ? 'image' : relations[type];
    return [{ from: other, to: self, relation, reference }];
  });
}

function fromGenerator(object: KubeObject): Flow[] {
  const from = generatedChartOf(object) ?? generatorOf(object);
  return from ? [{ from, to: objectIdOf(object), relation: 'source' }] : [];
}

function fromOwner(object: KubeObject): Flow[] {
  const owner = ownerOf(object);
  const isGenerated =
    owner && object.kind === 'HelmChart' && object.metadata.name === generatedChartName(owner);
  return owner && !isGenerated ? [{ from: owner, to: objectIdOf(object), relation: 'applies' }] : [];
}

function fromRegistries(snapshot: ClusterSnapshot): Flow[] {
  return snapshot.resources(ImageRepository).map((it) => fromImage(it.spec.image, objectIdOf(it)));
}

function fromPolicies(snapshot: ClusterSnapshot): Flow[] {
  const namespaces = [...new Set(snapshot.list(ImagePolicy).map(({ metadata }) => metadata.namespace ?? ''))];
  return snapshot.resources(ImageUpdateAutomation).flatMap((automation) => {
    const following = unlessInvalid(() => policyFilterOf(automation));
    if (!following) return [];
    const to = objectIdOf(automation);
    return (following.namespaces ?? namespaces.filter(following.follows))
      .flatMap((namespace) => snapshot.list({ kind: ImagePolicy.kind, namespace }))
      .filter(({ metadata }) => matchesSelector(metadata.labels, following.selector))
      .map(objectIdOf)
      .map(
        (from): Flow => ({ from, to, relation: 'choice', reference: { from: to, to: from, use: 'read' } }),
      );
  });
}

function fromUpdaters(snapshot: ClusterSnapshot): Flow[] {
  const flowsOf = (updater: ImageUpdater) => {
    const from = objectIdOf(updater);
    const others = otherNamespacesOf(updater).exactNames;
    const namespaces = others ? [...new Set([targetNamespaceOf(updater), ...others])] : [undefined];
    return namespaces
      .flatMap((namespace) => snapshot.list({ kind: Application.kind, namespace }))
      .flatMap((application): Flow[] => {
        const entry = matchingApplicationRef(updater, application.metadata);
        if (!entry) return [];
        const to = objectIdOf(application);
        return [
          { from, to, relation: 'update', reference: { from, to, use: 'write' } },
          ...(entry.images ?? []).map(({ imageName }) => fromImage(imageName, from)),
        ];
      });
  };
  return snapshot.resources(ImageUpdater).flatMap((updater) => unlessInvalid(() => flowsOf(updater)) ?? []);
}

/** What an Application has deployed in this cluster. */
export function deployedBy(application: KubeObject): ObjectId[] {
  if (!deploysHere(application)) return [];
  return resourcesOf(application).map(({ kind, namespace = '', name }) => ({ kind, namespace, name }));
}

function fromApplications(snapshot: ClusterSnapshot): Flow[] {
  return snapshot.list(Application).flatMap((application) => {
    const self = objectIdOf(application);
    const { annotations } = application.metadata;
    const followed = hasImageList(annotations)
      ? unlessInvalid(() => readAnnotations(annotations).images)
      : [];
    // The report names the ImageUpdater and its images to those who may not read that.
    const { updater, images = [] } = updatesOf(application, snapshot) ?? {};
    const isHidden = updater && !snapshot.get(updater);
    return [
      ...(followed ?? []).map(({ imageName }) => fromImage(imageName, self)),
      ...(isHidden
        ? [
            { from: updater, to: self, relation: 'update' } as const,
            ...images.map(({ image }) => fromImage(image, updater)),
          ]
        : []),
      ...deployedBy(application)
        .filter((to) => snapshot.get(to))
        .map((to): Flow => ({ from: self, to, relation: 'applies' })),
    ];
  });
}

/** A namespace that matches an Alert's pattern and grants it nothing is no refusal: it is just left out. */
function fromAlertPatterns(snapshot: ClusterSnapshot): Flow[] {
  return snapshot.resources(Alert).flatMap((alert) =>
    eventSourcesOf(alert).flatMap(({ kind, name, ...source }) => {
      const pattern = namespacePatternOf(source);
      if (!pattern) return [];
      const to = objectIdOf(alert);
      const named = snapshot
        .list({ kind })
        .map(objectIdOf)
        .filter((id) => name === '*' || id.name === name);
      return [...new Set(named.map(({ namespace }) => namespace))]
        .filter((namespace) => unlessInvalid(() => matchesPattern(pattern, namespace)))
        .flatMap((namespace): Flow[] => {
          const reference: AccessRequest = { from: to, to: { kind, namespace, name }, use: 'status' };
          const isRefused = evaluateAccess(reference, snapshot)?.state === 'refused';
          return isRefused ? [] : [{ from: reference.to, to, relation: 'notice', reference }];
        });
    }),
  );
}

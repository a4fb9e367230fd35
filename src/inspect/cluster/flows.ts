import { z } from 'zod';
import { Application } from '../../api/application.ts';
import { ImagePolicy } from '../../api/image-policy.ts';
import { ImageRepository } from '../../api/image-repository.ts';
import { ImageUpdateAutomation } from '../../api/image-update-automation.ts';
import { ImageUpdater } from '../../api/image-updater.ts';
import { matchesSelector } from '../../api/selectors.ts';
import { groupBy } from '../../base/collections.ts';
import { valueAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';
import { canonicalName } from '../../clients/oci/name.ts';
import {
  entryFor,
  hasImageList,
  otherNamespacesOf,
  readAnnotations,
} from '../../controllers/argocd/index.ts';
import { followingOf } from '../../controllers/image/index.ts';
import type { Party, Reference } from '../../runtime/access/decide.ts';
import { type Bond, generatedChartOf, generatorOf, ownerOf, referencesOf } from '../references.ts';
import { partyOf, type Snapshot, unlessInvalid } from './snapshot.ts';
import { textAt } from './summary.ts';

/**
 * What `to` has of `from`.
 * - `image`: tags from a registry, or from an ImageRepository.
 * - `choice`: the tag of an ImagePolicy, for an automation.
 * - `commit`: an automation's pushes, for a GitRepository.
 * - `update`: an ImageUpdater's changes, for an Application.
 * - `source`: files or a chart.
 * - `dependency`: it must be Ready first.
 * - `data`: values or variables that another namespace shares.
 * - `applies`: `to` is one of its objects.
 * - `notice`: events for an Alert or its Provider, or a Receiver's wake-up.
 */
export type Relation =
  'image' | 'choice' | 'commit' | 'update' | 'source' | 'dependency' | 'data' | 'applies' | 'notice';

/** A way that change travels. It may run against the reference that makes it. */
export interface Flow {
  from: Party;
  to: Party;
  relation: Relation;
  reference?: Reference | undefined;
}

/** The kind of the nodes that stand for an image in a registry. They are no objects of the cluster. */
export const IMAGE = 'Image';

export function flowsIn(snapshot: Snapshot): Flow[] {
  return [
    ...snapshot.objects.flatMap((object) => [...fromMaker(object), ...bySpec(object), ...fromOwner(object)]),
    ...[fromRegistries, fromPolicies, fromUpdaters, byApplications].flatMap((find) => find(snapshot)),
  ];
}

function image(name: string): Party {
  return { kind: IMAGE, namespace: '', name: canonicalName(name) };
}

const relations: Record<Bond, Relation> = {
  source: 'source',
  needed: 'dependency',
  watched: 'notice',
  data: 'data',
};

function bySpec(object: KubeObject): Flow[] {
  const self = partyOf(object);
  return referencesOf(object).flatMap(({ to: other, use, bond }): Flow[] => {
    const reference = { from: self, to: other, use };
    if (bond === 'data' && other.namespace === self.namespace) return [];
    if (use === 'write') return [{ from: self, to: other, relation: 'commit', reference }];
    if (self.kind === 'Receiver' || other.kind === 'Provider')
      return [{ from: self, to: other, relation: 'notice', reference }];
    return [
      {
        from: other,
        to: self,
        relation: other.kind === ImageRepository.kind ? 'image' : relations[bond],
        reference,
      },
    ];
  });
}

function fromMaker(object: KubeObject): Flow[] {
  const from = generatedChartOf(object) ?? generatorOf(object);
  return from ? [{ from, to: partyOf(object), relation: 'source' }] : [];
}

function fromOwner(object: KubeObject): Flow[] {
  const owner = ownerOf(object);
  const isGenerated =
    object.kind === 'HelmChart' && object.metadata.name === `${owner?.namespace}-${owner?.name}`;
  return owner && !isGenerated ? [{ from: owner, to: partyOf(object), relation: 'applies' }] : [];
}

function fromRegistries(snapshot: Snapshot): Flow[] {
  return snapshot.resources(ImageRepository).map((repository) => ({
    from: image(repository.spec.image),
    to: partyOf(repository),
    relation: 'image',
  }));
}

function fromPolicies(snapshot: Snapshot): Flow[] {
  const namespaces = [
    ...groupBy(snapshot.list(ImagePolicy), ({ metadata }) => metadata.namespace ?? '').keys(),
  ];
  return snapshot.resources(ImageUpdateAutomation).flatMap((automation) => {
    const following = unlessInvalid(() => followingOf(automation));
    if (!following) return [];
    const to = partyOf(automation);
    return (following.namespaces ?? namespaces.filter(following.follows))
      .flatMap((namespace) => snapshot.list({ kind: ImagePolicy.kind, namespace }))
      .filter(({ metadata }) => matchesSelector(metadata.labels, following.selector))
      .map(partyOf)
      .map(
        (from): Flow => ({ from, to, relation: 'choice', reference: { from: to, to: from, use: 'read' } }),
      );
  });
}

function fromUpdaters(snapshot: Snapshot): Flow[] {
  const flowsOf = (updater: ImageUpdater) => {
    const from = partyOf(updater);
    const others = otherNamespacesOf(updater).exactNames;
    const namespaces = others ? [...new Set([from.namespace, ...others])] : [undefined];
    return namespaces
      .flatMap((namespace) => snapshot.list({ kind: Application.kind, namespace }))
      .flatMap((application): Flow[] => {
        const entry = entryFor(updater, application.metadata);
        if (!entry) return [];
        const to = partyOf(application);
        return [
          { from, to, relation: 'update', reference: { from, to, use: 'write' } },
          ...(entry.images ?? []).map(
            ({ imageName }): Flow => ({ from: image(imageName), to: from, relation: 'image' }),
          ),
        ];
      });
  };
  return snapshot.resources(ImageUpdater).flatMap((updater) => unlessInvalid(() => flowsOf(updater)) ?? []);
}

const argoResources = z
  .array(z.object({ kind: z.string(), name: z.string(), namespace: z.string().default('') }))
  .catch([]);

/** What an Application has deployed in this cluster. */
export function deployedBy({ spec, status }: KubeObject): Party[] {
  const isLocal =
    textAt(spec, 'destination', 'name') === 'in-cluster' ||
    textAt(spec, 'destination', 'server').startsWith('https://kubernetes.default.svc');
  return isLocal ? argoResources.parse(valueAt(status, 'resources')) : [];
}

function byApplications(snapshot: Snapshot): Flow[] {
  return snapshot.list(Application).flatMap((application) => {
    const self = partyOf(application);
    const { annotations } = application.metadata;
    const followed = hasImageList(annotations)
      ? unlessInvalid(() => readAnnotations(annotations).images)
      : [];
    return [
      ...(followed ?? []).map(
        ({ imageName }): Flow => ({ from: image(imageName), to: self, relation: 'image' }),
      ),
      ...deployedBy(application)
        .filter((to) => snapshot.get(to))
        .map((to): Flow => ({ from: self, to, relation: 'applies' })),
    ];
  });
}

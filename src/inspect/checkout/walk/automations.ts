import { ImagePolicy, type ImageRef } from '../../../api/image-policy.ts';
import { ImageRepository } from '../../../api/image-repository.ts';
import { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { matchesSelector } from '../../../api/selectors.ts';
import { groupBy } from '../../../base/collections.ts';
import { Failure } from '../../../base/failure.ts';
import { type FileTree, filesIn } from '../../../base/file-tree.ts';
import { clamp } from '../../../base/paths.ts';
import { followingOf } from '../../../controllers/image/index.ts';
import type { Policy, PolicyName } from '../../../engine/images/fields/claims.ts';
import type { PlanRequest } from '../../../engine/images/fields/plan.ts';
import { isYamlPath, type MarkerScan, scanMarkers } from '../../../engine/yaml-edit/markers.ts';
import { type Declared, type Parsed, referent } from './cluster.ts';
import type { SourceRef } from './sources.ts';
import { isUnknown } from './unknown.ts';
import type { World } from './world.ts';

/** An ImagePolicy under a name that markers can use. */
export interface KnownPolicy extends PolicyName {
  declared: Declared;
  /** Each is absent if it is invalid, or is not in the checkout. */
  policy: Parsed<ImagePolicy> | undefined;
  repository: Parsed<ImageRepository> | undefined;
}

/** What follows markers in the checkout: an automation, or a user who runs `update` where there is none. */
export interface Follower {
  automation: Parsed<ImageUpdateAutomation> | undefined;
  source: SourceRef;
  path: string;
  follows(namespace: string): boolean;
  policies: (KnownPolicy & { excluded: boolean })[];
}

export type MarkersByFile = ReadonlyMap<string, MarkerScan>;

export async function markersIn(tree: FileTree): Promise<MarkersByFile> {
  const scans = new Map<string, MarkerScan>();
  for (const file of [...filesIn(tree)].filter(isYamlPath)) {
    const scan = await scanMarkers(await tree.read(file));
    if (scan.markers.length + scan.broken.length > 0) scans.set(file, scan);
  }
  return scans;
}

function isSettled(namespace: string | undefined): namespace is string {
  return Boolean(namespace) && !isUnknown(namespace);
}

const markedNamespaces = new WeakMap<MarkersByFile, ReadonlyMap<string, string[]>>();

/** The namespaces that markers give for a policy's name. */
function namespacesMarked(name: string, markers: MarkersByFile): string[] {
  if (!markedNamespaces.has(markers)) {
    const setters = [...markers.values()].flatMap((scan) => scan.markers.map(({ setter }) => setter));
    const entries = [...groupBy(setters, (setter) => setter.name)].map(([key, same]): [string, string[]] => [
      key,
      [...new Set(same.map(({ namespace }) => namespace))],
    ]);
    markedNamespaces.set(markers, new Map(entries));
  }
  return markedNamespaces.get(markers)?.get(name) ?? [];
}

/** A policy whose namespace is set outside the checkout is taken to be in those that markers give for its name. */
export function policiesOf(
  world: World,
  markers: MarkersByFile,
  among = world.cluster.named(ImagePolicy),
): KnownPolicy[] {
  return among.flatMap((declared) => {
    const { namespace, name } = declared.object.metadata;
    const policy = world.cluster.parse(ImagePolicy, declared);
    const repository =
      policy &&
      world.get(ImageRepository, referent(policy.resource.spec.imageRepositoryRef, policy.resource));
    const marked = isSettled(namespace) ? [] : namespacesMarked(name, markers);
    const namespaces = marked.length > 0 ? marked : [namespace ?? ''];
    return namespaces.map((guess) => ({ namespace: guess, name, declared, policy, repository }));
  });
}

/** The automations that write to this repository. One with a fault in its own spec is left out. */
export function followersOf(
  world: World,
  markers: MarkersByFile,
  onInvalid?: (automation: Declared) => void,
): Follower[] {
  const visible = world.named(ImagePolicy);
  return world.cluster.named(ImageUpdateAutomation).flatMap((declared) => {
    const automation = world.cluster.parse(ImageUpdateAutomation, declared);
    if (!automation) {
      onInvalid?.(declared);
      return [];
    }
    const { resource } = automation;
    const source = referent(resource.spec.sourceRef, resource);
    if (world.sources.isElsewhere(source)) return [];
    try {
      const following = followingOf(resource);
      const follows = isSettled(resource.metadata.namespace) ? following.follows : () => true;
      const candidates = visible.filter(
        ({
          object: {
            metadata: { namespace },
          },
        }) => !isSettled(namespace) || follows(namespace),
      );
      const followed = policiesOf(world, markers, candidates)
        .filter(({ namespace }) => follows(namespace))
        .map((policy) => ({
          ...policy,
          excluded: !matchesSelector(policy.declared.object.metadata.labels, following.selector),
        }));
      return [
        { automation, source, path: clamp(resource.spec.update.path ?? ''), follows, policies: followed },
      ];
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      onInvalid?.(declared);
      return [];
    }
  });
}

/** Follows every marker and annotation. */
export function everything(world: World, policies: readonly KnownPolicy[]): Follower {
  const built = world.cluster.builds.find(
    ({ owner }) => owner?.resource.spec.sourceRef.kind === 'GitRepository',
  )?.owner?.resource;
  return {
    automation: undefined,
    source: built ? referent(built.spec.sourceRef, built) : { kind: 'GitRepository', name: '' },
    path: '',
    follows: () => true,
    policies: policies.map((policy) => ({ ...policy, excluded: false })),
  };
}

export function imageOf({ repository }: KnownPolicy): string | undefined {
  const image = repository?.resource.spec.image;
  return isUnknown(image) ? undefined : image;
}

/** A choice to plan with when only the places matter. */
export function anyChoice(policy: KnownPolicy): ImageRef | undefined {
  const name = imageOf(policy);
  return name === undefined ? undefined : { name, tag: 'any' };
}

export function planRequest(
  { source, path, follows, policies }: Follower,
  choiceOf: (policy: KnownPolicy) => ImageRef | undefined,
  { tree, signal }: { tree: FileTree; signal: AbortSignal },
): PlanRequest {
  const chosen = policies.map((policy): Policy => {
    const { namespace, name, excluded } = policy;
    return { namespace, name, excluded, latest: excluded ? undefined : choiceOf(policy) };
  });
  return { tree, signal, source, path, follows, policies: chosen };
}

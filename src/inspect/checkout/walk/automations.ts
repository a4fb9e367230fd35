import { ImagePolicy, type ImageRef } from '../../../api/image-policy.ts';
import { ImageRepository } from '../../../api/image-repository.ts';
import { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { policyFilterOf } from '../../../api/policy-filter.ts';
import { matchesSelector } from '../../../api/selectors.ts';
import { groupBy } from '../../../base/collections.ts';
import { Failure } from '../../../base/failure.ts';
import { type FileTree, filesIn } from '../../../base/file-tree.ts';
import { clampPath } from '../../../base/paths.ts';
import type { PlanRequest } from '../../../engine/images/fields/plan.ts';
import type { PolicyName, PolicySummary } from '../../../engine/images/fields/policy-claims.ts';
import { isYamlPath, type MarkerScan, scanMarkers } from '../../../engine/yaml-edit/markers.ts';
import type { CheckoutIndex } from './checkout-index.ts';
import { type DeclaredObject, type ParsedObject, withDefaultNamespace } from './cluster.ts';
import { hasUnknownValue } from './placeholders.ts';
import type { DeclaredSourceRef } from './sources.ts';

/** An ImagePolicy under a name that markers can use. */
export interface KnownPolicy extends PolicyName {
  declared: DeclaredObject;
  /** `policy` and `repository` are undefined if invalid or not in the checkout. */
  policy: ParsedObject<ImagePolicy> | undefined;
  repository: ParsedObject<ImageRepository> | undefined;
}

/** The files and policies that one automation covers. `automation` is undefined for `catchAllJob`. */
export interface AutomationJob {
  automation: ParsedObject<ImageUpdateAutomation> | undefined;
  source: DeclaredSourceRef;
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

function isKnownNamespace(namespace: string | undefined): namespace is string {
  return Boolean(namespace) && !hasUnknownValue(namespace);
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

/** If a policy's namespace is set outside the checkout, the namespaces in its markers are assumed. */
export function knownPoliciesOf(
  index: CheckoutIndex,
  markers: MarkersByFile,
  among = index.cluster.ofType(ImagePolicy),
): KnownPolicy[] {
  return among.flatMap((declared) => {
    const { namespace, name } = declared.object.metadata;
    const policy = index.cluster.parse(ImagePolicy, declared);
    const repository =
      policy &&
      index.get(
        ImageRepository,
        withDefaultNamespace(policy.resource.spec.imageRepositoryRef, policy.resource),
      );
    const marked = isKnownNamespace(namespace) ? [] : namespacesMarked(name, markers);
    const namespaces = marked.length > 0 ? marked : [namespace ?? ''];
    return namespaces.map((guess) => ({ namespace: guess, name, declared, policy, repository }));
  });
}

/** One job for each automation that writes to this repository. Invalid automations are left out. */
export function automationJobsOf(
  index: CheckoutIndex,
  markers: MarkersByFile,
  onInvalid?: (automation: DeclaredObject) => void,
): AutomationJob[] {
  const visible = index.ofType(ImagePolicy);
  return index.cluster.ofType(ImageUpdateAutomation).flatMap((declared) => {
    const automation = index.cluster.parse(ImageUpdateAutomation, declared);
    if (!automation) {
      onInvalid?.(declared);
      return [];
    }
    const { resource } = automation;
    const source = withDefaultNamespace(resource.spec.sourceRef, resource);
    if (index.sources.isElsewhere(source)) return [];
    try {
      const following = policyFilterOf(resource);
      const follows = isKnownNamespace(resource.metadata.namespace) ? following.follows : () => true;
      const candidates = visible.filter(
        ({
          object: {
            metadata: { namespace },
          },
        }) => !isKnownNamespace(namespace) || follows(namespace),
      );
      const followed = knownPoliciesOf(index, markers, candidates)
        .filter(({ namespace }) => follows(namespace))
        .map((policy) => ({
          ...policy,
          excluded: !matchesSelector(policy.declared.object.metadata.labels, following.selector),
        }));
      return [
        { automation, source, path: clampPath(resource.spec.update.path ?? ''), follows, policies: followed },
      ];
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      onInvalid?.(declared);
      return [];
    }
  });
}

/** A job with no automation, which follows every marker and annotation. */
export function catchAllJob(index: CheckoutIndex, policies: readonly KnownPolicy[]): AutomationJob {
  const built = index.cluster.builds.find(
    ({ owner }) => owner?.resource.spec.sourceRef.kind === 'GitRepository',
  )?.owner?.resource;
  return {
    automation: undefined,
    source: built ? withDefaultNamespace(built.spec.sourceRef, built) : { kind: 'GitRepository', name: '' },
    path: '',
    follows: () => true,
    policies: policies.map((policy) => ({ ...policy, excluded: false })),
  };
}

export function imageOfPolicy({ repository }: KnownPolicy): string | undefined {
  const image = repository?.resource.spec.image;
  return hasUnknownValue(image) ? undefined : image;
}

/** For plans in which only the locations of the edits matter. */
export function placeholderImage(policy: KnownPolicy): ImageRef | undefined {
  const name = imageOfPolicy(policy);
  return name === undefined ? undefined : { name, tag: 'any' };
}

export function planRequestFor(
  { source, path, follows, policies }: AutomationJob,
  choiceOf: (policy: KnownPolicy) => ImageRef | undefined,
  { tree, signal }: { tree: FileTree; signal: AbortSignal },
): PlanRequest {
  const chosen = policies.map((policy): PolicySummary => {
    const { namespace, name, excluded } = policy;
    return { namespace, name, excluded, latest: excluded ? undefined : choiceOf(policy) };
  });
  return { tree, signal, source, path, follows, policies: chosen };
}

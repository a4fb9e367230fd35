import { annotationOf } from '../../../api/annotations.ts';
import type { Kind } from '../../../api/define-kind.ts';
import { HelmRelease } from '../../../api/helm-release.ts';
import { kindOf } from '../../../api/kinds.ts';
import { Kustomization, sourceOf } from '../../../api/kustomization.ts';
import { parseResource } from '../../../api/parse.ts';
import { Failure } from '../../../base/failure.ts';
import { formatRef, type KubeObject, type ObjectRef, refOf } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import {
  hasBehaviour,
  helmConventions,
  kustomizeConventions,
  ownerLabels,
  withLabels,
} from '../../../engine/apply/conventions.ts';
import { fluxPruneProtection, isFluxItself } from '../../../engine/apply/flux-installation.ts';
import { refsIn } from '../../../engine/apply/inventory.ts';
import type { CompareOptions } from '../../../engine/apply/ssa/compare.ts';
import { releasePlace } from '../../../engine/render/helm/release-place.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';
import { parseReferent } from '../../../runtime/observations.ts';
import { refTo } from '../../cluster/actions.ts';
import { objectIdOf, tryParse } from '../../cluster/snapshot.ts';
import { lookupWithSiblings, type OwnerDefinition } from './definition.ts';
import { renderKustomization } from './kustomization.ts';
import { renderHelmRelease } from './release.ts';
import type { Workspace } from './workspace.ts';

const MAX_BUILDS = 2000;

/** What one Kustomization or HelmRelease would apply, and by which rules. */
export interface RenderedOwner {
  owner: ObjectId;
  objects: KubeObject[];
  /** A chart's hooks, which run but are not part of the release's objects. */
  hooks: KubeObject[];
  /** Set if an unreadable input makes the objects differ from the controller's. */
  missingInput: Failure | undefined;
  /** It applies to another cluster. */
  remote: boolean;
  rules: Omit<CompareOptions, 'kube'>;
  /** For objects that name no namespace. */
  namespace?: string;
  /** Namespaces that are missing are created. */
  createsNamespaces: boolean;
  /** Previously applied objects, which are deleted if the build no longer declares them. */
  prunable: readonly ObjectRef[];
  skipsPrune(live: KubeObject): boolean;
}

/** `recursive` also renders the declared HelmReleases, and declared Kustomizations with the same source. */
export async function renderOwners(
  first: OwnerDefinition,
  workspace: Workspace,
  recursive: boolean,
): Promise<RenderedOwner[]> {
  const definitions = new Map([[formatRef(refOf(first.object)), first]]);
  const results: RenderedOwner[] = [];
  // The map grows as it is read.
  for (const [label, definition] of definitions) {
    const path = definition === first ? workspace.path : undefined;
    const reader = workspace.reader.withLookup(lookupWithSiblings(definition, workspace.reader.lookup));
    const rendered = await render(definition, { ...workspace, path, reader }).catch((error: unknown) =>
      Promise.reject(error instanceof Failure ? error.wrap(label) : error),
    );
    results.push(rendered);
    const siblings = [...rendered.objects, ...definition.siblings];
    for (const object of recursive ? childrenOf(definition.object, rendered, workspace) : []) {
      if (!definitions.has(formatRef(refOf(object))))
        definitions.set(formatRef(refOf(object)), { object, siblings });
    }
    if (definitions.size > MAX_BUILDS)
      throw new Failure('LimitExceeded', `--recursive leads to more than ${MAX_BUILDS} builds`, {
        fix: 'Name a Kustomization further down, or leave out --recursive',
      });
  }
  return results;
}

function childrenOf(
  parent: KubeObject,
  { objects, remote }: RenderedOwner,
  { notes }: Workspace,
): KubeObject[] {
  const owner = kindOf(parent) === Kustomization ? tryParse(Kustomization, parent) : undefined;
  return objects.filter((object) => {
    if (!owner || remote) return false;
    if (kindOf(object) !== Kustomization) return kindOf(object) === HelmRelease;
    const isLocal = sourceOf(parseReferent(Kustomization, object)) === sourceOf(owner);
    if (!isLocal) notes.add(`${formatRef(refOf(object))} has another source, and is not built`);
    return isLocal;
  });
}

function render(definition: OwnerDefinition, workspace: Workspace): Promise<RenderedOwner> {
  return definition.object.kind === HelmRelease.kind
    ? renderReleaseOwner(definition, workspace)
    : renderKustomizationOwner(definition, workspace);
}

async function liveOf<Spec, Status>(kind: Kind<Spec, Status>, { metadata }: KubeObject, { kube }: Workspace) {
  return tryParse(kind, await kube?.get(refTo(kind, metadata)));
}

async function renderKustomizationOwner(
  { object, files }: OwnerDefinition,
  workspace: Workspace,
): Promise<RenderedOwner> {
  const self = parseResource(Kustomization, object);
  const { kubeConfig, ignore, force, prune } = self.spec;
  const conventions = kustomizeConventions();
  const { objects, missingInput } = await renderKustomization(self, workspace, files?.tree);
  const flux = kubeConfig ? [] : objects.filter((built) => isFluxItself(built, objects));
  if (flux.length > 0)
    workspace.notes.add(
      `Flux itself is neither applied nor pruned: ${shortList(
        flux.map((it) => formatRef(refOf(it))),
        3,
      )}`,
    );
  const isFlux = fluxPruneProtection({ cluster: '', serviceAccount: undefined }).isProtected;
  return {
    owner: objectIdOf(self),
    objects: objects
      .filter((built) => !flux.includes(built))
      .map((built) => withLabels(built, ownerLabels(self.metadata, conventions))),
    hooks: [],
    missingInput,
    remote: kubeConfig !== undefined,
    rules: { conventions, ignore, force },
    createsNamespaces: annotationOf(self, 'create-namespace') === 'true',
    prunable: prune ? refsIn((await liveOf(Kustomization, object, workspace))?.status.inventory) : [],
    skipsPrune: (live) => hasBehaviour('keep', conventions, live) || isFlux?.(live) === true,
  };
}

async function renderReleaseOwner({ object }: OwnerDefinition, workspace: Workspace): Promise<RenderedOwner> {
  const self = parseResource(HelmRelease, object);
  const live = await liveOf(HelmRelease, object, workspace);
  const { objects, crds, hooks, missingInput } = await renderHelmRelease(self, live, workspace);
  return {
    owner: objectIdOf(self),
    objects: [...crds, ...objects],
    hooks,
    missingInput,
    remote: self.spec.kubeConfig !== undefined,
    rules: { conventions: helmConventions },
    namespace: releasePlace(self).namespace,
    createsNamespaces:
      annotationOf(self, 'create-namespace') === 'true' || self.spec.install?.createNamespace === true,
    prunable: refsIn(live?.status.inventory),
    skipsPrune: ({ kind, metadata: { annotations } }) =>
      annotations?.['helm.sh/resource-policy']?.trim().toLowerCase() === 'keep' ||
      (kind === 'CustomResourceDefinition' && !annotations?.['meta.helm.sh/release-name']),
  };
}

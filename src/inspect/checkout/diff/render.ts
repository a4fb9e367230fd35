import { annotationOf } from '../../../api/annotations.ts';
import { HelmRelease } from '../../../api/helm-release.ts';
import type { Kind } from '../../../api/kind.ts';
import { kindOf } from '../../../api/kinds.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { parseResource } from '../../../api/parse.ts';
import { Failure } from '../../../base/failure.ts';
import { type KubeObject, labelOf, type ObjectRef, refOf } from '../../../base/objects.ts';
import { some } from '../../../base/text.ts';
import { helmConventions } from '../../../controllers/helm/index.ts';
import { kustomizeConventions, sourceOf } from '../../../controllers/kustomize/index.ts';
import { asksTo, ownerLabels, withLabels } from '../../../engine/apply/conventions.ts';
import { isFluxItself, sparingFlux } from '../../../engine/apply/flux.ts';
import { refsIn } from '../../../engine/apply/inventory.ts';
import type { CompareOptions } from '../../../engine/apply/ssa/compare.ts';
import { releasePlace } from '../../../engine/render/helm/place.ts';
import type { Party } from '../../../runtime/access/decide.ts';
import { parseReferent } from '../../../runtime/observations.ts';
import { refTo } from '../../cluster/actions.ts';
import { parsed, partyOf } from '../../cluster/snapshot.ts';
import { type Definition, lookupBeside } from './definition.ts';
import { renderKustomization } from './kustomization.ts';
import { renderHelmRelease } from './release.ts';
import type { Workspace } from './workspace.ts';

const MOST_BUILDS = 2000;

/** What one Kustomization or HelmRelease would apply, and by which rules. */
export interface Rendered {
  owner: Party;
  objects: KubeObject[];
  /** A chart's hooks, which run and are not kept. */
  hooks: KubeObject[];
  /** Why the objects are not quite what the controller would make, if they aren't. */
  shortfall: Failure | undefined;
  /** It applies to another cluster. */
  remote: boolean;
  rules: Omit<CompareOptions, 'kube'>;
  /** For objects that name no namespace. */
  namespace?: string;
  /** Namespaces that are missing are created. */
  createsNamespaces: boolean;
  /** What it has applied before, and would delete if no longer built. */
  prunable: readonly ObjectRef[];
  spares(live: KubeObject): boolean;
}

/** `recursive` goes on to the HelmReleases that a build declares, and its Kustomizations of the same source. */
export async function renderAll(
  first: Definition,
  workspace: Workspace,
  recursive: boolean,
): Promise<Rendered[]> {
  const definitions = new Map([[labelOf(refOf(first.object)), first]]);
  const results: Rendered[] = [];
  // The map grows as it is read.
  for (const [label, definition] of definitions) {
    const path = definition === first ? workspace.path : undefined;
    const reach = workspace.reach.through(lookupBeside(definition, workspace.reach.lookup));
    const rendered = await render(definition, { ...workspace, path, reach }).catch((error: unknown) =>
      Promise.reject(error instanceof Failure ? error.within(label) : error),
    );
    results.push(rendered);
    const beside = [...rendered.objects, ...definition.beside];
    for (const object of recursive ? childrenOf(definition.object, rendered, workspace) : []) {
      if (!definitions.has(labelOf(refOf(object))))
        definitions.set(labelOf(refOf(object)), { object, beside });
    }
    if (definitions.size > MOST_BUILDS)
      throw new Failure('LimitExceeded', `--recursive leads to more than ${MOST_BUILDS} builds`, {
        fix: 'Name a Kustomization further down, or leave out --recursive',
      });
  }
  return results;
}

function childrenOf(parent: KubeObject, { objects, remote }: Rendered, { notes }: Workspace): KubeObject[] {
  const owner = kindOf(parent) === Kustomization ? parsed(Kustomization, parent) : undefined;
  return objects.filter((object) => {
    if (!owner || remote) return false;
    if (kindOf(object) !== Kustomization) return kindOf(object) === HelmRelease;
    const isLocal = sourceOf(parseReferent(Kustomization, object)) === sourceOf(owner);
    if (!isLocal) notes.add(`${labelOf(refOf(object))} has another source, and is not built`);
    return isLocal;
  });
}

function render(definition: Definition, workspace: Workspace): Promise<Rendered> {
  return definition.object.kind === HelmRelease.kind
    ? ofRelease(definition, workspace)
    : ofKustomization(definition, workspace);
}

async function liveOf<Spec, Status>(kind: Kind<Spec, Status>, { metadata }: KubeObject, { kube }: Workspace) {
  return parsed(kind, await kube?.get(refTo(kind, metadata)));
}

async function ofKustomization({ object, files }: Definition, workspace: Workspace): Promise<Rendered> {
  const self = parseResource(Kustomization, object);
  const { kubeConfig, ignore, force, prune } = self.spec;
  const conventions = kustomizeConventions();
  const { objects, shortfall } = await renderKustomization(self, workspace, files?.tree);
  const flux = kubeConfig ? [] : objects.filter((built) => isFluxItself(built, objects));
  if (flux.length > 0)
    workspace.notes.add(
      `Flux itself is neither applied nor pruned: ${some(
        flux.map((it) => labelOf(refOf(it))),
        3,
      )}`,
    );
  const isFlux = sparingFlux({ cluster: '', serviceAccount: undefined }).spares;
  return {
    owner: partyOf(self),
    objects: objects
      .filter((built) => !flux.includes(built))
      .map((built) => withLabels(built, ownerLabels(self.metadata, conventions))),
    hooks: [],
    shortfall,
    remote: kubeConfig !== undefined,
    rules: { conventions, ignore, force },
    createsNamespaces: annotationOf(self, 'create-namespace') === 'true',
    prunable: prune ? refsIn((await liveOf(Kustomization, object, workspace))?.status.inventory) : [],
    spares: (live) => asksTo('keep', conventions, live) || isFlux?.(live) === true,
  };
}

async function ofRelease({ object }: Definition, workspace: Workspace): Promise<Rendered> {
  const self = parseResource(HelmRelease, object);
  const live = await liveOf(HelmRelease, object, workspace);
  const { objects, crds, hooks, shortfall } = await renderHelmRelease(self, live, workspace);
  return {
    owner: partyOf(self),
    objects: [...crds, ...objects],
    hooks,
    shortfall,
    remote: self.spec.kubeConfig !== undefined,
    rules: { conventions: helmConventions },
    namespace: releasePlace(self).namespace,
    createsNamespaces:
      annotationOf(self, 'create-namespace') === 'true' || self.spec.install?.createNamespace === true,
    prunable: refsIn(live?.status.inventory),
    spares: ({ kind, metadata: { annotations } }) =>
      annotations?.['helm.sh/resource-policy']?.trim().toLowerCase() === 'keep' ||
      (kind === 'CustomResourceDefinition' && !annotations?.['meta.helm.sh/release-name']),
  };
}

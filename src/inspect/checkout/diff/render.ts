import { wantsNamespaces } from '../../../api/annotations.ts';
import type { Kind } from '../../../api/define-kind.ts';
import { HelmRelease } from '../../../api/helm-release.ts';
import { kindOf } from '../../../api/kinds.ts';
import { Kustomization } from '../../../api/kustomization.ts';
import { parseResource } from '../../../api/parse.ts';
import { Failure } from '../../../base/failure.ts';
import { formatRef, type KubeObject, keyOf, type ObjectRef, refOf } from '../../../base/objects.ts';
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
import { CRD, groupKindOf } from '../../../engine/apply/order.ts';
import type { CompareOptions } from '../../../engine/apply/ssa/compare.ts';
import { isMarkedToKeep, RELEASE_NAME_ANNOTATION } from '../../../engine/render/helm/manifest.ts';
import { releasePlace } from '../../../engine/render/helm/release-place.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';
import { parseReferent, tryParse } from '../../../runtime/observations.ts';
import { refTo } from '../../cluster/actions.ts';
import { objectIdOf } from '../../cluster/snapshot.ts';
import { DeclaredCluster, type LocalBuild } from '../walk/cluster.ts';
import { lookupDeclared, type OwnerDefinition } from './definition.ts';
import {
  builtObjects,
  checkoutAsSource,
  limitBuilds,
  onlineWalker,
  sameSourceScope,
} from './kustomization.ts';
import { renderHelmRelease } from './release.ts';
import type { Workspace } from './workspace.ts';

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
  outer: Workspace,
  recursive: boolean,
): Promise<RenderedOwner[]> {
  const cluster = new DeclaredCluster({ path: outer.path ?? '', bootstrapped: false });
  const reader = outer.reader.withLookup(lookupDeclared(cluster, first, outer.reader.lookup));
  const workspace = { ...outer, reader };
  if (first.object.kind === HelmRelease.kind)
    return [await about(first.object, renderReleaseOwner(first.object, workspace))];

  await about(first.object, walkFrom(first, cluster, workspace, recursive));
  const builds = new Map(cluster.builds.map((build) => [keyOf(build.self.metadata), build]));
  const owners = new Map([[formatRef(refOf(first.object)), first.object]]);
  const results: RenderedOwner[] = [];
  // The map grows as it is read, so each owner comes after the one that declares it.
  for (const [label, object] of owners) {
    const build = builds.get(keyOf(object.metadata));
    if (object.kind === HelmRelease.kind) {
      // `--path` replaces only the files of the owner that the user named.
      results.push(await about(object, renderReleaseOwner(object, { ...workspace, path: undefined })));
    } else if (build) {
      const rendered = await about(object, renderKustomizationOwner(object, build, workspace));
      results.push(rendered);
      for (const child of recursive && !rendered.remote ? rendered.objects.filter(isOwner) : []) {
        if (!owners.has(formatRef(refOf(child)))) owners.set(formatRef(refOf(child)), child);
      }
      limitBuilds(owners.size);
    } else {
      // The walk also skips an invalid Kustomization, which is an error.
      parseReferent(Kustomization, object);
      workspace.notes.add(`${label} has another source, and is not built`);
    }
  }
  return results;
}

async function walkFrom(
  { object, files }: OwnerDefinition,
  cluster: DeclaredCluster,
  workspace: Workspace,
  recursive: boolean,
): Promise<void> {
  const self = parseResource(Kustomization, object);
  const { reader, path = self.spec.path } = workspace;
  const walker = onlineWalker(reader);
  const source = files ?? (await checkoutAsSource(self, workspace));
  cluster.add(await walker.build({ ...self, spec: { ...self.spec, path } }, source, reader));
  if (recursive && !self.spec.kubeConfig)
    await walker.descend(cluster, sameSourceScope(self, files, workspace));
}

function isOwner(object: KubeObject): boolean {
  return kindOf(object) === Kustomization || kindOf(object) === HelmRelease;
}

/** Names the owner in a Failure. */
function about<T>(owner: KubeObject, step: Promise<T>): Promise<T> {
  return step.catch((error: unknown) =>
    Promise.reject(error instanceof Failure ? error.wrap(formatRef(refOf(owner))) : error),
  );
}

async function liveOf<Spec, Status>(kind: Kind<Spec, Status>, { metadata }: KubeObject, { kube }: Workspace) {
  return tryParse(kind, await kube?.get(refTo(kind, metadata)));
}

async function renderKustomizationOwner(
  object: KubeObject,
  build: LocalBuild,
  workspace: Workspace,
): Promise<RenderedOwner> {
  const self = parseResource(Kustomization, object);
  const { kubeConfig, ignore, force, prune } = self.spec;
  const conventions = kustomizeConventions();
  const { objects, missingInput } = builtObjects(build, workspace.notes);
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
    createsNamespaces: wantsNamespaces(self),
    prunable: prune ? refsIn((await liveOf(Kustomization, object, workspace))?.status.inventory) : [],
    skipsPrune: (live) => hasBehaviour('keep', conventions, live) || isFlux?.(live) === true,
  };
}

async function renderReleaseOwner(object: KubeObject, workspace: Workspace): Promise<RenderedOwner> {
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
    createsNamespaces: wantsNamespaces(self) || self.spec.install?.createNamespace === true,
    prunable: refsIn(live?.status.inventory),
    skipsPrune: (old) =>
      isMarkedToKeep(old) ||
      (groupKindOf(old) === CRD && !old.metadata.annotations?.[RELEASE_NAME_ANNOTATION]),
  };
}

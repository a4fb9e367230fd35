import { wantsNamespaces } from '../../../api/annotations.ts';
import { findKind } from '../../../api/kinds.ts';
import { Kustomization, sourceOf } from '../../../api/kustomization.ts';
import { parseResource } from '../../../api/parse.ts';
import { getOrInsert } from '../../../base/collections.ts';
import { Failure } from '../../../base/failure.ts';
import { listAt } from '../../../base/json.ts';
import { formatRef, type KubeObject, refOf, refTo } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import {
  hasBehaviour,
  kustomizeConventions,
  ownerLabels,
  withLabels,
} from '../../../engine/apply/conventions.ts';
import { isFluxItself, isNeverPruned } from '../../../engine/apply/flux-installation.ts';
import { deletionUninstallsFlux, withFluxPaused } from '../../../engine/apply/flux-pause.ts';
import { refsIn } from '../../../engine/apply/inventory.ts';
import { tryParse } from '../../../runtime/observations.ts';
import { objectIdOf } from '../../cluster/snapshot.ts';
import { type LocalReader, UnreadableError, unlessUnreadable } from '../../local-reader.ts';
import { type LocalBuild, type MissingInputs, sourceIdOf } from '../walk/cluster.ts';
import { ignoreRulesOf, type SourceFiles, wholeCheckout } from '../walk/source-files.ts';
import { Walker, type WalkScope } from '../walk/walker.ts';
import type { RenderedOwner } from './rendered-owner.ts';
import type { Workspace } from './workspace.ts';

const MAX_BUILDS = 2000;

/** A walker that fetches remote bases, and leaves a variable that it can't read as it is written. */
export function onlineWalker(reader: LocalReader, remoteBases = true): Walker {
  return new Walker({
    remotes: remoteBases ? reader.remotes() : undefined,
    placeholder: (name) => `\${${name}}`,
    laxSubstitution: !reader.gates.StrictPostBuildSubstitutions,
    signal: reader.signal,
  });
}

export function limitBuilds(count: number): void {
  if (count <= MAX_BUILDS) return;
  throw new Failure('LimitExceeded', `--recursive leads to more than ${MAX_BUILDS} builds`, {
    fix: 'Name a Kustomization further down, or leave out --recursive',
  });
}

/**
 * The scope of `--recursive`: the Kustomizations with the source of `root`, which is the checkout or `generated` from
 * it, and those with one of `--local-sources`.
 */
export function sameSourceScope(
  root: Kustomization,
  generated: SourceFiles | undefined,
  workspace: Workspace,
): WalkScope {
  // A build may declare the source anew, so it is looked up once for the Kustomizations of each build.
  const sources = new Map<LocalBuild, Promise<SourceFiles>>();
  const followed = new Set<string>();
  return {
    data: workspace.reader,
    followsKubeConfig: false,
    async filesOf({ id, resource, build }) {
      const isOther = sourceOf(resource) !== sourceOf(root);
      const local = workspace.localSources.get(sourceOf(resource));
      if (isOther && !local) return undefined;
      limitBuilds(followed.add(formatRef(id)).size);
      const files =
        isOther && local
          ? checkoutAsSource(resource, { ...workspace, checkout: local })
          : (generated ?? getOrInsert(sources, build, () => checkoutAsSource(resource, workspace)));
      return grantedFiles(resource, await files, workspace);
    },
  };
}

/** The part of a source that Grants share with a Kustomization. */
export async function grantedFiles(
  self: Kustomization,
  files: SourceFiles,
  { tenancy }: Workspace,
): Promise<SourceFiles> {
  return { ...files, tree: await tenancy.restrict(files.tree, objectIdOf(self), sourceIdOf(self)) };
}

/** The checkout in place of a Kustomization's source, under that source's ignore rules. */
export async function checkoutAsSource(self: Kustomization, workspace: Workspace): Promise<SourceFiles> {
  const checkout = await workspace.checkout();
  const sourceRef = sourceIdOf(self);
  const kind = findKind(sourceRef.kind);
  const skipUnreadable = (error: unknown) => {
    if (error instanceof UnreadableError && error.reason === 'Forbidden')
      workspace.notes.add(`${error.message}, so any spec.ignore of it is not applied`);
    return unlessUnreadable(error);
  };
  const source = kind && (await workspace.reader.lookup(refTo(kind, sourceRef)).catch(skipUnreadable));
  if (listAt(source, 'spec', 'include').length > 0)
    workspace.notes.add(
      `${sourceRef.kind}/${sourceRef.name} includes other repositories, which the checkout must hold itself`,
    );
  const rules = [ignoreRulesOf(source) ?? [], workspace.ignorePaths].flat().join('\n');
  return wholeCheckout(await checkout.treeIgnoring(rules));
}

/** Throws if the build failed. */
export async function renderKustomization(
  object: KubeObject,
  { outcome, missing }: LocalBuild,
  { kube, notes, reader }: Workspace,
): Promise<RenderedOwner> {
  const self = parseResource(Kustomization, object);
  if (outcome instanceof Failure) throw outcome;
  const { objects, warnings = [] } = outcome;
  for (const warning of warnings) notes.add(warning);
  const missingInput = noteMissingInputs(missing, objects, notes);

  const { kubeConfig, ignore, force, prune } = self.spec;
  const flux = kubeConfig ? [] : objects.filter((built) => isFluxItself(built, objects));
  const fluxLabels = shortList(flux.map(refOf).map(formatRef), 3);
  if (flux.length > 0) notes.add(`Flux itself is neither applied nor pruned: ${fluxLabels}`);
  const stored = prune ? await kube?.get(refTo(Kustomization, self.metadata)) : undefined;
  const conventions = kustomizeConventions([], reader.gates);
  return {
    owner: objectIdOf(self),
    objects: objects
      .filter((built) => !flux.includes(built))
      .map((built) => (kubeConfig ? built : withFluxPaused(built)))
      .map((built) => withLabels(built, ownerLabels(self.metadata, conventions))),
    hooks: [],
    missingInput,
    remote: kubeConfig !== undefined,
    rules: { conventions, ignore, force },
    createsNamespaces: wantsNamespaces(self),
    prunable: refsIn(tryParse(Kustomization, stored)?.status.inventory),
    skipsPrune: (live) =>
      hasBehaviour('keep', conventions, live) || isNeverPruned(live) || deletionUninstallsFlux(live),
  };
}

/** Returns the first input whose absence makes the objects differ from the controller's. */
function noteMissingInputs(
  { unreadable: { variables, keys }, encrypted }: MissingInputs,
  objects: readonly KubeObject[],
  notes: Set<string>,
): Failure | undefined {
  for (const { message } of variables) notes.add(`${message}, so its variables are left as they are`);
  const hasEncrypted = encrypted.length > 0 || objects.some((object) => 'sops' in object);
  if (variables.length + keys.length > 0 && hasEncrypted)
    notes.add(`${keys[0]?.message ?? 'the build lacks variables'}, so nothing is decrypted`);
  return variables[0] ?? (encrypted.length > 0 ? keys[0] : undefined);
}

import { findKind } from '../../../api/kinds.ts';
import { type Kustomization, sourceOf } from '../../../api/kustomization.ts';
import { Failure } from '../../../base/failure.ts';
import { listAt } from '../../../base/json.ts';
import { formatRef, type KubeObject, refOf } from '../../../base/objects.ts';
import { refTo } from '../../cluster/actions.ts';
import { type LocalReader, UnreadableError, unlessUnreadable } from '../../local-reader.ts';
import { type LocalBuild, withDefaultNamespace } from '../walk/cluster.ts';
import { ignoreRulesOf, type SourceFiles, wholeCheckout } from '../walk/source-files.ts';
import { Walker, type WalkScope } from '../walk/walker.ts';
import type { Workspace } from './workspace.ts';

const MAX_BUILDS = 2000;

/** A walker that fetches remote bases, and leaves a variable that it can't read as it is written. */
export function onlineWalker(reader: LocalReader): Walker {
  return new Walker({
    remotes: reader.remotes(),
    placeholder: (name) => `\${${name}}`,
    signal: reader.signal,
  });
}

export function limitBuilds(count: number): void {
  if (count <= MAX_BUILDS) return;
  throw new Failure('LimitExceeded', `--recursive leads to more than ${MAX_BUILDS} builds`, {
    fix: 'Name a Kustomization further down, or leave out --recursive',
  });
}

/** The scope of `--recursive`: the Kustomizations with the source of `root`, which is the checkout or `generated` from it. */
export function sameSourceScope(
  root: Kustomization,
  generated: SourceFiles | undefined,
  workspace: Workspace,
): WalkScope {
  // A build may declare the source anew, so it is looked up once for the Kustomizations of each build.
  const sources = new Map<LocalBuild, SourceFiles>();
  const followed = new Set<string>();
  return {
    data: workspace.reader,
    followsKubeConfig: false,
    async filesOf({ resource, build }) {
      if (sourceOf(resource) !== sourceOf(root)) return undefined;
      limitBuilds(followed.add(formatRef(refOf(resource))).size);
      const files = generated ?? sources.get(build) ?? (await checkoutAsSource(resource, workspace));
      sources.set(build, files);
      return files;
    },
  };
}

/** The checkout in place of a Kustomization's source, under that source's ignore rules. */
export async function checkoutAsSource(self: Kustomization, workspace: Workspace): Promise<SourceFiles> {
  const checkout = await workspace.checkout();
  const sourceRef = withDefaultNamespace(self.spec.sourceRef, self);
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
  return wholeCheckout(await checkout.treeIgnoring(ignoreRulesOf(source)));
}

/** Throws if the build failed. `missingInput` is set if the objects differ from the controller's. */
export function builtObjects(
  { outcome, missing: { unreadable, encrypted } }: LocalBuild,
  notes: Set<string>,
): { objects: KubeObject[]; missingInput: Failure | undefined } {
  if (outcome instanceof Failure) throw outcome;
  const { objects, warnings = [] } = outcome;
  for (const warning of warnings) notes.add(warning);
  for (const { message } of unreadable.variables)
    notes.add(`${message}, so its variables are left as they are`);
  const isPreview = unreadable.variables.length + unreadable.keys.length > 0;
  if (isPreview && (encrypted.length > 0 || objects.some((object) => 'sops' in object)))
    notes.add(`${unreadable.keys[0]?.message ?? 'the build lacks variables'}, so nothing is decrypted`);
  return {
    objects,
    missingInput: unreadable.variables[0] ?? (encrypted.length > 0 ? unreadable.keys[0] : undefined),
  };
}

import { findKind } from '../../../api/kinds.ts';
import type { Kustomization } from '../../../api/kustomization.ts';
import type { Failure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { listAt } from '../../../base/json.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { buildRequest } from '../../../controllers/kustomize/index.ts';
import {
  type Build,
  Builder,
  type BuildRequest,
  type Preview,
} from '../../../engine/render/kustomize/build.ts';
import { refTo } from '../../cluster/actions.ts';
import { textAt } from '../../cluster/summary.ts';
import { type Reach, Unreadable, unlessUnreadable } from '../../reach.ts';
import type { Workspace } from './workspace.ts';

interface Prepared {
  request: BuildRequest;
  /** For a build that goes without what could not be read. */
  preview: Preview;
  /** What could not be read. */
  gaps: { variables: Unreadable[]; keys: Unreadable[] };
}

/** The controller's request, as far as the user may read its inputs. A variable that is out of reach stays as it is. */
export async function previewOf(
  { metadata, spec }: Kustomization,
  tree: FileTree,
  reach: Reach,
): Promise<Prepared> {
  const data = reach.dataIn(metadata.namespace);
  const gaps: Prepared['gaps'] = { variables: [], keys: [] };
  const noteIn = (list: Unreadable[]) => (error: unknown) => {
    if (!(error instanceof Unreadable)) throw error;
    list.push(error);
    return {};
  };
  const request = await buildRequest(spec, tree, {
    sharedData: (kind, name) => data.sharedData(kind, name).catch(noteIn(gaps.variables)),
    secret: (name) => data.secret(name).catch(noteIn(gaps.keys)),
  });
  const standIn = gaps.variables.length > 0 ? (name: string) => `\${${name}}` : undefined;
  return { request, gaps, preview: { remotes: reach.remotes(), standIn, onEncrypted() {} } };
}

export interface Rendering {
  objects: KubeObject[];
  /** Why the objects are not quite what the controller would make, if they aren't. */
  shortfall?: Failure | undefined;
}

/** With the checkout in place of the Kustomization's source, unless `files` are given. */
export async function renderKustomization(
  self: Kustomization,
  workspace: Workspace,
  files?: FileTree,
): Promise<Rendering> {
  const { reach, notes, path = self.spec.path } = workspace;
  const spec = { ...self.spec, path };
  const { request, preview, gaps } = await previewOf(
    { ...self, spec },
    files ?? (await sourceFiles(self, workspace)),
    reach,
  );
  const builder = new Builder({ remotes: preview.remotes });
  const noted = <T extends Build>(built: T) => {
    for (const warning of built.warnings ?? []) notes.add(warning);
    return built;
  };
  if (gaps.variables.length + gaps.keys.length === 0) return builder.build(request, reach.signal).then(noted);

  const encrypted: string[] = [];
  const { objects } = await builder
    .preview(request, { ...preview, onEncrypted: (file) => void encrypted.push(file) }, reach.signal)
    .then(noted);
  for (const { message } of gaps.variables) notes.add(`${message}, so its variables are left as they are`);
  if (encrypted.length > 0 || objects.some((object) => 'sops' in object))
    notes.add(`${gaps.keys[0]?.message ?? 'the build lacks variables'}, so nothing is decrypted`);
  return { objects, shortfall: gaps.variables[0] ?? (encrypted.length > 0 ? gaps.keys[0] : undefined) };
}

async function sourceFiles(
  { metadata, spec: { sourceRef } }: Kustomization,
  workspace: Workspace,
): Promise<FileTree> {
  const checkout = await workspace.checkout();
  const kind = findKind(sourceRef.kind);
  const ref =
    kind && refTo(kind, { name: sourceRef.name, namespace: sourceRef.namespace || metadata.namespace });
  const goWithout = (error: unknown) => {
    if (error instanceof Unreadable && error.reason === 'Forbidden')
      workspace.notes.add(`${error.message}, so any spec.ignore of it is not applied`);
    return unlessUnreadable(error);
  };
  const source = ref && (await workspace.reach.lookup(ref).catch(goWithout));
  if (listAt(source, 'spec', 'include').length > 0)
    workspace.notes.add(
      `${sourceRef.kind}/${sourceRef.name} includes other repositories, which the checkout must hold itself`,
    );
  return checkout.treeIgnoring(textAt(source, 'spec', 'ignore'));
}

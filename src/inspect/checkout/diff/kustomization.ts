import { findKind } from '../../../api/kinds.ts';
import type { Kustomization } from '../../../api/kustomization.ts';
import type { Failure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { listAt } from '../../../base/json.ts';
import type { KubeObject } from '../../../base/objects.ts';
import {
  Builder,
  type BuildRequest,
  type BuildResult,
  type PreviewOptions,
} from '../../../engine/render/kustomize/build.ts';
import { buildRequest } from '../../../engine/render/kustomize/build-request.ts';
import { refTo } from '../../cluster/actions.ts';
import { textAt } from '../../cluster/summary.ts';
import { type LocalReader, UnreadableError, unlessUnreadable } from '../../local-reader.ts';
import type { Workspace } from './workspace.ts';

interface PreparedBuild {
  request: BuildRequest;
  /** Options for building without the unreadable inputs. */
  preview: PreviewOptions;
  /** What could not be read. */
  unreadable: { variables: UnreadableError[]; keys: UnreadableError[] };
}

/** The controller's build request, from the inputs that the user may read. Other variables stay as written. */
export async function prepareLocalBuild(
  { metadata, spec }: Kustomization,
  tree: FileTree,
  reader: LocalReader,
): Promise<PreparedBuild> {
  const data = reader.dataIn(metadata.namespace);
  const unreadable: PreparedBuild['unreadable'] = { variables: [], keys: [] };
  const noteIn = (list: UnreadableError[]) => (error: unknown) => {
    if (!(error instanceof UnreadableError)) throw error;
    list.push(error);
    return {};
  };
  const request = await buildRequest(spec, tree, {
    sharedData: (kind, name) => data.sharedData(kind, name).catch(noteIn(unreadable.variables)),
    secret: (name) => data.secret(name).catch(noteIn(unreadable.keys)),
  });
  const placeholder = unreadable.variables.length > 0 ? (name: string) => `\${${name}}` : undefined;
  return { request, unreadable, preview: { remotes: reader.remotes(), placeholder, onEncrypted() {} } };
}

export interface RenderedKustomization {
  objects: KubeObject[];
  /** Set if an unreadable input makes the objects differ from the controller's. */
  missingInput?: Failure | undefined;
}

/** Builds from the checkout instead of the Kustomization's source, unless `files` are given. */
export async function renderKustomization(
  self: Kustomization,
  workspace: Workspace,
  files?: FileTree,
): Promise<RenderedKustomization> {
  const { reader, notes, path = self.spec.path } = workspace;
  const spec = { ...self.spec, path };
  const { request, preview, unreadable } = await prepareLocalBuild(
    { ...self, spec },
    files ?? (await sourceFiles(self, workspace)),
    reader,
  );
  const builder = new Builder({ remotes: preview.remotes });
  const noted = <T extends BuildResult>(built: T) => {
    for (const warning of built.warnings ?? []) notes.add(warning);
    return built;
  };
  if (unreadable.variables.length + unreadable.keys.length === 0)
    return builder.build(request, reader.signal).then(noted);

  const encrypted: string[] = [];
  const { objects } = await builder
    .preview(request, { ...preview, onEncrypted: (file) => void encrypted.push(file) }, reader.signal)
    .then(noted);
  for (const { message } of unreadable.variables)
    notes.add(`${message}, so its variables are left as they are`);
  if (encrypted.length > 0 || objects.some((object) => 'sops' in object))
    notes.add(`${unreadable.keys[0]?.message ?? 'the build lacks variables'}, so nothing is decrypted`);
  return {
    objects,
    missingInput: unreadable.variables[0] ?? (encrypted.length > 0 ? unreadable.keys[0] : undefined),
  };
}

async function sourceFiles(
  { metadata, spec: { sourceRef } }: Kustomization,
  workspace: Workspace,
): Promise<FileTree> {
  const checkout = await workspace.checkout();
  const kind = findKind(sourceRef.kind);
  const ref =
    kind && refTo(kind, { name: sourceRef.name, namespace: sourceRef.namespace || metadata.namespace });
  const skipUnreadable = (error: unknown) => {
    if (error instanceof UnreadableError && error.reason === 'Forbidden')
      workspace.notes.add(`${error.message}, so any spec.ignore of it is not applied`);
    return unlessUnreadable(error);
  };
  const source = ref && (await workspace.reader.lookup(ref).catch(skipUnreadable));
  if (listAt(source, 'spec', 'include').length > 0)
    workspace.notes.add(
      `${sourceRef.kind}/${sourceRef.name} includes other repositories, which the checkout must hold itself`,
    );
  return checkout.treeIgnoring(textAt(source, 'spec', 'ignore'));
}

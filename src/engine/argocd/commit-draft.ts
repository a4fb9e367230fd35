import { posix } from 'node:path';
import { asFailure, Failure } from '../../base/failure.ts';
import type { FileTree } from '../../base/file-tree.ts';
import { confinePath } from '../../base/paths.ts';
import { DamagedClone } from '../../clients/git/failures.ts';
import { parseYaml } from '../../dialects/yaml.ts';
import type { ScalarReader } from '../images/fields/image-field.ts';
import { overrideLists } from '../images/fields/manifest-targets.ts';
import { kustomizationIn } from '../images/fields/used-images.ts';
import type { WriteBackPlan } from '../writeback/write-back.ts';
import { assignmentsOf, jsonNodeAt, jsonReaderOf } from '../yaml-edit/json-path.ts';
import { getValue, setSharedValue } from '../yaml-edit/set-value.ts';
import { bytesOf, nodeAt, readYamlFile, type YamlFile } from '../yaml-edit/yaml-file.ts';
import type { ArgoApp } from './application.ts';
import { type GitImageLocation, mayReadValues } from './git-destination.ts';
import { type ChosenImage, changeFor, type ImageChange } from './image-location.ts';

/** One that needs no write is left alone, since its version may come from another layer. */
export type GitTarget = GitImageLocation & ChosenImage & { needsWrite?: boolean };
export type GitImageChange = GitTarget & ImageChange & { file: string };

export interface CommitDraft extends WriteBackPlan<GitImageChange> {
  /** The targets that caused no problem, whether or not they needed a change. */
  edited: GitTarget[];
  problems: Array<{ followed: GitTarget['followed']; file: string | undefined; failure: Failure }>;
}

/** Edits the files of one Application's commit, image after image. One image's problem never stops another. */
export async function draftCommit(
  tree: FileTree,
  app: ArgoApp,
  targets: readonly GitTarget[],
  holds: (change: GitImageChange) => boolean,
): Promise<CommitDraft> {
  const draft: CommitDraft = { files: new Map(), changes: [], held: [], edited: [], problems: [] };
  const read = async (file: string) => draft.files.get(file) ?? (tree.entry(file) && (await tree.read(file)));
  const edit = async (target: GitTarget, file: string) => {
    let yaml = await readYamlFile((await read(file)) ?? Buffer.alloc(0));
    const inherited = await inheritedList(target, yaml, read);
    const get: ScalarReader = inherited ? jsonReaderOf(inherited.from) : (path) => getValue(yaml, path);
    const change = changeFor({ ...target, file }, get, app);
    if (!change) return;
    if (holds(change)) return void draft.held.push(change);
    for (const assignment of [...(inherited?.copy ?? []), ...change.assignments])
      yaml = await setSharedValue(yaml, assignment);
    draft.files.set(file, bytesOf(yaml));
    draft.changes.push(change);
  };

  for (const target of targets) {
    let file: string | undefined;
    try {
      if (target.needsWrite !== false) {
        file = fileOf(target, tree, app);
        await edit(target, file);
      }
      draft.edited.push(target);
    } catch (error) {
      if (error instanceof DamagedClone) throw error;
      draft.problems.push({ followed: target.followed, file, failure: asFailure(error, 'UpdateFailed') });
    }
  }
  return draft;
}

function fileOf(target: GitImageLocation, tree: FileTree, app: ArgoApp): string {
  const { layout, path } = target;
  if (layout === 'kustomization') {
    const file = kustomizationIn(tree, path);
    if (file) return file;
    throw new Failure('NotFound', `the repository has no kustomization file in ${JSON.stringify(path)}`, {
      fix: 'Add one, or correct the write-back target',
    });
  }
  if (tree.entry(path)) return path;

  // A new file that Argo CD never reads would be reported as an update, and change nothing.
  const folder = confinePath(posix.dirname(path));
  if (layout === 'values' ? target.inGit && mayReadValues(app, target.inGit) : tree.entry(folder))
    return path;
  const lacks =
    layout === 'values'
      ? `no file ${JSON.stringify(path)}, and the Application would not read it`
      : `no folder ${JSON.stringify(folder)}`;
  throw new Failure('NotFound', `the repository has ${lacks}`, {
    fix: "Correct the Git repository, the branch, or the write-back target, which starts at the source's path or, after /, at the root",
  });
}

/** In Argo CD, a list in an overrides file replaces the inherited list, so a new one starts as a copy. */
async function inheritedList(
  { layout, source, path }: GitImageLocation,
  yaml: YamlFile,
  read: (file: string) => Promise<Buffer | undefined>,
) {
  if (layout === 'values' || layout === 'kustomization') return undefined;
  const list = overrideLists[layout];
  if (nodeAt(yaml.documents[0]?.contents, list)) return undefined;
  const general = await read(posix.join(posix.dirname(path), '.argocd-source.yaml'));
  const from = [general && parseYaml(general), source].find((layer) => jsonNodeAt(layer, list));
  return { from, copy: assignmentsOf(jsonNodeAt(from, list), list) };
}

import { posix } from 'node:path';
import { asFailure, Failure } from '../../base/failure.ts';
import type { FileTree } from '../../base/file-tree.ts';
import { confinePath } from '../../base/paths.ts';
import { DamagedClone } from '../../clients/git/failures.ts';
import { parseYaml } from '../../dialects/yaml.ts';
import type { ScalarReader } from '../../engine/images/fields/image-field.ts';
import { overrideLists } from '../../engine/images/fields/manifest-targets.ts';
import { kustomizationIn } from '../../engine/images/fields/used-images.ts';
import type { WriteBackPlan } from '../../engine/writeback/write-back.ts';
import { type Assignment, getValue, setValue } from '../../engine/yaml-edit/set-value.ts';
import { bytesOf, nodeAt, readYamlFile, type YamlFile } from '../../engine/yaml-edit/yaml-file.ts';
import type { ArgoApp } from './application.ts';
import { type GitImageLocation, mayReadValues } from './git-destination.ts';
import { type ChosenImage, changeFor, type ImageChange } from './image-location.ts';
import { assignmentsOf, jsonNodeAt, jsonReaderOf } from './json-path.ts';
import { imageLabel } from './update-result.ts';

export type GitTarget = GitImageLocation & ChosenImage;
export type GitImageChange = ImageChange & { file: string };

/** The files of one Application's commit, edited one image after another. */
export class CommitDraft implements WriteBackPlan<GitImageChange> {
  readonly files = new Map<string, Buffer>();
  readonly changes: GitImageChange[] = [];
  readonly held: GitImageChange[] = [];
  readonly problems: Failure[] = [];
  readonly #tree: FileTree;
  readonly #app: ArgoApp;

  constructor(tree: FileTree, app: ArgoApp) {
    this.#tree = tree;
    this.#app = app;
  }

  /** One image's problem never stops another. */
  async addAll(targets: readonly GitTarget[], holds: (change: GitImageChange) => boolean): Promise<this> {
    for (const target of targets) {
      await this.#add(target, holds).catch((error: unknown) => {
        if (error instanceof DamagedClone) throw error;
        this.problems.push(asFailure(error, 'UpdateFailed').wrap(imageLabel(target.followed)));
      });
    }
    return this;
  }

  async #add(target: GitTarget, holds: (change: GitImageChange) => boolean): Promise<void> {
    const file = this.#fileOf(target);
    try {
      let yaml = await readYamlFile((await this.#read(file)) ?? Buffer.alloc(0));
      const inherited = await this.#inherited(target, yaml);
      const get: ScalarReader = inherited ? jsonReaderOf(inherited.from) : (path) => getValue(yaml, path);
      const needed = changeFor(target, get, this.#app);
      if (!needed) return;
      const change = { ...needed, file };
      if (holds(change)) return void this.held.push(change);
      for (const assignment of [...(inherited?.copy ?? []), ...change.assignments])
        yaml = await setValue(yaml, assignment);
      this.files.set(file, bytesOf(yaml));
      this.changes.push(change);
    } catch (error) {
      throw error instanceof Failure && !(error instanceof DamagedClone) ? error.wrap(file) : error;
    }
  }

  #fileOf(target: GitImageLocation): string {
    const { layout, path } = target;
    if (layout !== 'kustomization') {
      if (!this.#tree.entry(path)) this.#requireReader(target);
      return path;
    }
    const file = kustomizationIn(this.#tree, path);
    if (file) return file;
    throw new Failure('NotFound', `the repository has no kustomization file in ${JSON.stringify(path)}`, {
      fix: 'Add one, or correct the write-back target',
    });
  }

  /** A new file that Argo CD never reads would be reported as an update, and change nothing. */
  #requireReader(target: GitImageLocation): void {
    const folder = confinePath(posix.dirname(target.path));
    if (target.layout === 'values' ? mayReadValues(this.#app, target) : this.#tree.entry(folder)) return;
    const lacks =
      target.layout === 'values'
        ? `no file ${JSON.stringify(target.path)}, and the Application would not read it`
        : `no folder ${JSON.stringify(folder)}`;
    throw new Failure('NotFound', `the repository has ${lacks}`, {
      fix: "Correct the Git repository, the branch, or the write-back target, which starts at the source's path or, after /, at the root",
    });
  }

  async #read(file: string): Promise<Buffer | undefined> {
    return this.files.get(file) ?? (this.#tree.entry(file) && (await this.#tree.read(file)));
  }

  /** In Argo CD, a list in an overrides file replaces the inherited list, so a new one starts as a copy. */
  async #inherited(
    { layout, source, path }: GitImageLocation,
    yaml: YamlFile,
  ): Promise<{ from: unknown; copy: Assignment[] } | undefined> {
    if (
      layout === 'values' ||
      layout === 'kustomization' ||
      nodeAt(yaml.documents[0]?.contents, overrideLists[layout])
    )
      return undefined;
    const general = await this.#read(posix.join(posix.dirname(path), '.argocd-source.yaml'));
    const from = [general && parseYaml(general), source].find((layer) =>
      jsonNodeAt(layer, overrideLists[layout]),
    );
    return { from, copy: assignmentsOf(jsonNodeAt(from, overrideLists[layout]), overrideLists[layout]) };
  }
}

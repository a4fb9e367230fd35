import { lstat, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Failure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { parseYamlDocuments } from '../../../dialects/yaml.ts';
import { folderTree } from '../../../engine/artifacts/folder.ts';
import { copyTree, Snapshot, walk } from '../../../engine/artifacts/snapshot.ts';

/** An automation edits the repository itself, where no ignore rule applies. */
export const EVERY_YAML_FILE = ['*', '!*.yaml', '!*.yml', '!Kustomization', 'node_modules/'].join('\n');

/** A working tree on disk, read once. */
export class Checkout {
  readonly root: string;
  /** The files that its artifact would hold. */
  readonly tree: FileTree;
  /** The files that an automation would look at. */
  readonly yamlFiles: FileTree;
  /** The URLs of its Git remotes. */
  readonly remoteUrls: readonly string[];
  readonly #documents = new Map<string, Promise<unknown[]>>();
  readonly #trees = new Map<string, Promise<FileTree>>();

  static async open(root: string): Promise<Checkout> {
    const tree = await folderTree(root);
    return new Checkout(root, tree, await ownYamlFiles(root), await remoteUrlsOf(root));
  }

  private constructor(root: string, tree: FileTree, yamlFiles: FileTree, remoteUrls: readonly string[]) {
    this.root = root;
    this.tree = tree;
    this.yamlFiles = yamlFiles;
    this.remoteUrls = remoteUrls;
  }

  /** The files of a source with this `spec.ignore`. They may be more than `tree`, since any rule ends the default ones. */
  async treeIgnoring(rules: string | undefined): Promise<FileTree> {
    if (!rules) return this.tree;
    const tree = this.#trees.get(rules) ?? folderTree(this.root, rules);
    this.#trees.set(rules, tree);
    return tree;
  }

  /** Rules that pass a limit give the default files, so that the rest of the checkout can still be looked at. */
  async tryIgnoring(rules: string | undefined): Promise<{ tree: FileTree; failure?: Failure }> {
    try {
      return { tree: await this.treeIgnoring(rules) };
    } catch (failure) {
      if (!(failure instanceof Failure)) throw failure;
      return { tree: this.tree, failure };
    }
  }

  read(path: string): Promise<Buffer> {
    return (this.tree.entry(path) ? this.tree : this.yamlFiles).read(path);
  }

  /** A file's YAML documents as written. One that is broken has none: its build reports it. */
  documentsOf(path: string): Promise<unknown[]> {
    const documents =
      this.#documents.get(path) ??
      this.read(path)
        .then(parseYamlDocuments)
        .catch((error: unknown) => (error instanceof Failure ? [] : Promise.reject(error)));
    this.#documents.set(path, documents);
    return documents;
  }
}

/** A submodule, or another clone or worktree below the root, is no part of what an automation checks out. */
async function ownYamlFiles(root: string): Promise<FileTree> {
  const tree = await folderTree(root, EVERY_YAML_FILE);
  const folders = [...walk(tree)].filter(([path, { type }]) => path && type === 'directory');
  const nested = new Set(
    await Promise.all(
      folders.map(([path]) =>
        lstat(join(root, path, '.git')).then(
          () => path,
          () => undefined,
        ),
      ),
    ),
  );
  const own = new Snapshot();
  await copyTree(tree, '', own, '', (path) => nested.has(path));
  return own;
}

/** Only a hint, so the file is read rather than `git` run, and a folder that is no clone has none. */
async function remoteUrlsOf(root: string): Promise<string[]> {
  const config = await readFile(join(root, '.git', 'config'), 'utf8').catch(() => '');
  const remotes = config.split(/^(?=\[)/m).filter((section) => section.startsWith('[remote '));
  return remotes.flatMap((section) => /^\s*url\s*=\s*(\S+)/m.exec(section)?.[1] ?? []);
}

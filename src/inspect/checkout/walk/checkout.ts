import { lstat, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Failure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { parseYamlDocuments } from '../../../dialects/yaml.ts';
import { readFolderAsArtifact } from '../../../engine/artifacts/folder.ts';
import { copyTree, MemoryTree, walkTree } from '../../../engine/artifacts/memory-tree.ts';

/** Ignore rules that keep all YAML. An automation edits the repository, where a source's rules don't apply. */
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
    const tree = await readFolderAsArtifact(root);
    return new Checkout(root, tree, await ownYamlFiles(root), await remoteUrlsOf(root));
  }

  private constructor(root: string, tree: FileTree, yamlFiles: FileTree, remoteUrls: readonly string[]) {
    this.root = root;
    this.tree = tree;
    this.yamlFiles = yamlFiles;
    this.remoteUrls = remoteUrls;
  }

  /** A source's files under this `spec.ignore`. It replaces the default rules, so they may exceed `tree`. */
  async treeIgnoring(rules: string | undefined): Promise<FileTree> {
    if (!rules) return this.tree;
    const tree = this.#trees.get(rules) ?? readFolderAsArtifact(this.root, rules);
    this.#trees.set(rules, tree);
    return tree;
  }

  /** Falls back to the default files if the rules exceed a limit, so that the other checks can still run. */
  async treeIgnoringOrDefault(rules: string | undefined): Promise<{ tree: FileTree; failure?: Failure }> {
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

  /** A file's YAML documents as written. Empty for an invalid file, which its build reports. */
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

/** Leaves out submodules and nested clones or worktrees, which an automation doesn't check out. */
async function ownYamlFiles(root: string): Promise<FileTree> {
  const tree = await readFolderAsArtifact(root, EVERY_YAML_FILE);
  const folders = [...walkTree(tree)].filter(([path, { type }]) => path && type === 'directory');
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
  const own = new MemoryTree();
  await copyTree(tree, '', own, '', (path) => nested.has(path));
  return own;
}

/** The URLs are only a hint, so this reads `.git/config` instead of running `git`. Empty outside a clone. */
async function remoteUrlsOf(root: string): Promise<string[]> {
  const config = await readFile(join(root, '.git', 'config'), 'utf8').catch(() => '');
  const remotes = config.split(/^(?=\[)/m).filter((section) => section.startsWith('[remote '));
  return remotes.flatMap((section) => /^\s*url\s*=\s*(\S+)/m.exec(section)?.[1] ?? []);
}

import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { getOrInsert } from '../../../base/collections.ts';
import { Failure, orFailure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { parseYamlDocuments } from '../../../dialects/yaml.ts';
import { type ReadOptions, readFolderAsArtifact } from '../../../engine/artifacts/folder.ts';
import type { Symlinks } from '../../../engine/images/fields/symlinks.ts';
import { symlinksIn } from './symlinks.ts';

/** Ignore rules that keep all YAML. An automation edits the repository, where a source's rules don't apply. */
export const EVERY_YAML_FILE = ['*', '!*.yaml', '!*.yml', '!Kustomization', 'node_modules/'].join('\n');

type TreeReader = (options: ReadOptions) => Promise<FileTree>;

/** The files of a repository on the user's machine: its working tree, or one of its commits. */
export class Checkout {
  readonly root: string;
  /** The files that its artifact would hold. */
  readonly tree: FileTree;
  /** The files that an automation would look at. It checks out no submodule. */
  readonly yamlFiles: FileTree;
  /** The URLs of its Git remotes. */
  readonly remoteUrls: readonly string[];
  readonly #readTree: TreeReader;
  readonly #documents = new Map<string, Promise<unknown[]>>();
  readonly #trees = new Map<string, Promise<FileTree>>();
  #symlinks: Promise<Symlinks> | undefined;

  static open(root: string): Promise<Checkout> {
    return Checkout.#load(root, (options) => readFolderAsArtifact(root, options));
  }

  /** The folder `root` as it is in the commit `ref` of the clone around it. */
  static async openCommit(root: string, ref: string, signal: AbortSignal): Promise<Checkout> {
    // Loaded here, so that a command that reads only the working tree starts without the Git client.
    const { openLocalCommit } = await import('../../../engine/artifacts/checkout.ts');
    return Checkout.#load(root, await openLocalCommit(root, ref, signal));
  }

  static async #load(root: string, readTree: TreeReader): Promise<Checkout> {
    const tree = await readTree({});
    const yamlFiles = await readTree({ ignore: EVERY_YAML_FILE, recurseSubmodules: false });
    return new Checkout({ root, tree, yamlFiles, remoteUrls: await remoteUrlsOf(root) }, readTree);
  }

  private constructor(
    read: Pick<Checkout, 'root' | 'tree' | 'yamlFiles' | 'remoteUrls'>,
    readTree: TreeReader,
  ) {
    this.root = read.root;
    this.tree = read.tree;
    this.yamlFiles = read.yamlFiles;
    this.remoteUrls = read.remoteUrls;
    this.#readTree = readTree;
  }

  /** A source's files under this `spec.ignore`. It replaces the default rules, so they may exceed `tree`. */
  async treeIgnoring(rules: string | undefined): Promise<FileTree> {
    return rules ? getOrInsert(this.#trees, rules, () => this.#readTree({ ignore: rules })) : this.tree;
  }

  /** Falls back to the default files if the rules exceed a limit, so that the other checks can still run. */
  async treeIgnoringOrDefault(rules: string | undefined): Promise<{ tree: FileTree; failure?: Failure }> {
    const tree = await orFailure(() => this.treeIgnoring(rules));
    return tree instanceof Failure ? { tree: this.tree, failure: tree } : { tree };
  }

  /** Those of the working tree. They are listed on first use, since only automations follow them. */
  symlinks(): Promise<Symlinks> {
    this.#symlinks ??= symlinksIn(this.root);
    return this.#symlinks;
  }

  read(path: string): Promise<Buffer> {
    return (this.tree.entry(path) ? this.tree : this.yamlFiles).read(path);
  }

  /** A file's YAML documents as written. Empty for an invalid file, which its build reports. */
  documentsOf(path: string): Promise<unknown[]> {
    return getOrInsert(this.#documents, path, () =>
      this.read(path)
        .then(parseYamlDocuments)
        .catch((error: unknown) => (error instanceof Failure ? [] : Promise.reject(error))),
    );
  }
}

/** The URLs are only a hint, so this reads `.git/config` instead of running `git`. Empty outside a clone. */
async function remoteUrlsOf(root: string): Promise<string[]> {
  const config = await readFile(join(root, '.git', 'config'), 'utf8').catch(() => '');
  const remotes = config.split(/^(?=\[)/m).filter((section) => section.startsWith('[remote '));
  return remotes.flatMap((section) => /^\s*url\s*=\s*(\S+)/m.exec(section)?.[1] ?? []);
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createYielder } from '../../base/concurrency.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import type { FileTree } from '../../base/file-tree.ts';
import { clampPath, confinePath, isWithin } from '../../base/paths.ts';
import type { GitCache } from '../../clients/git/cache.ts';
import type { Clone, ObjectDatabase, TreeItem } from '../../clients/git/clone.ts';
import type { GitLimits } from '../../clients/git/connection.ts';
import { LocalRepository } from '../../clients/git/local-repository.ts';
import { fetchRef } from '../../clients/git/refs.ts';
import type { GitRemote } from '../../clients/git/remote.ts';
import { submoduleRemote, submoduleUrls } from '../../clients/git/submodules.ts';
import type { ReadOptions } from './folder.ts';
import {
  checkIgnoreRulesSize,
  filterTree,
  ignoreMatcher,
  isSourceIgnoreFile,
  keptFiles,
  ruleFilesIn,
} from './ignore.ts';
import { artifactTooLarge, joinPath, MAX_ARTIFACT_BYTES, MemoryTree, memoryFile } from './memory-tree.ts';

const MAX_SUBMODULES = 100;

export interface CheckoutOptions extends GitLimits {
  recurseSubmodules?: boolean;
  /** Sparse checkout: what the included paths start with. */
  sparse?: readonly string[];
  /** Rules that come after those of .sourceignore files. */
  ignore?: string | undefined;
  /** Files added on top of the repository's, before the ignore rules apply. */
  overlay?: FileTree;
  /** An earlier checkout, whose unchanged files are shared instead of read. */
  previous?: MemoryTree;
}

/** What one repository or submodule adds to a checkout. Paths are relative to the checkout's root. */
interface CheckoutPart {
  read(ids: string[]): Promise<Map<string, Buffer>>;
  items: TreeItem[];
  ruleFiles: Array<[string, Buffer]>;
}

/** The files of a commit as an artifact holds them. It lists first, so an ignored file is never read. */
export async function checkoutCommit(
  cache: GitCache,
  remote: GitRemote,
  commit: string,
  options: CheckoutOptions,
): Promise<MemoryTree> {
  const parts = await listParts(cache, remote, commit, options);
  requireSparseFolders(parts, options.sparse ?? []);
  return assemble(parts, options);
}

/**
 * Returns a reader for the folder `root` as it is in a commit of the user's clone. As in the working tree,
 * a submodule that isn't checked out has no files.
 */
export async function openLocalCommit(root: string, ref: string, signal: AbortSignal) {
  const treeId = await new LocalRepository(root, signal).treeAt(ref);
  return async ({ ignore, recurseSubmodules = true }: ReadOptions): Promise<MemoryTree> => {
    const list = async (id: string, folder: string) => {
      const repository = new LocalRepository(join(root, folder), signal);
      const read = (ids: string[]) => repository.readObjects(ids);
      return { read, ...(await listPart(repository, id, folder)) };
    };
    const parts = [await list(treeId, '')];
    // The loop also visits the parts that it appends.
    for (const { all } of recurseSubmodules ? parts : []) {
      for (const { type, path, id } of all) {
        if (type === 'submodule' && existsSync(join(root, confinePath(path), '.git')))
          parts.push(await list(id, path));
      }
    }
    return assemble(parts, { ignore });
  };
}

async function assemble(
  parts: readonly CheckoutPart[],
  options: Pick<CheckoutOptions, 'ignore' | 'overlay' | 'previous'>,
): Promise<MemoryTree> {
  const { overlay = new MemoryTree() } = options;
  const ruleFiles = new Map([...parts.flatMap((part) => part.ruleFiles), ...(await ruleFilesIn(overlay))]);
  const ignored = ignoreMatcher(ruleFiles, options.ignore);
  const tree = new MemoryTree();
  for (const { items, read } of parts)
    await addFiles(tree, await keptFiles(items, ignored, tree), read, options.previous);
  return filterTree(overlay, ignored, tree);
}

/** Clones are locked one at a time, since two repositories may be each other's submodules. */
async function listParts(cache: GitCache, remote: GitRemote, head: string, options: CheckoutOptions) {
  const limits = { signal: options.signal, timeoutMs: options.timeoutMs };
  const sparse = options.sparse?.length ? options.sparse.map(sparsePrefix) : [''];
  const list = (from: GitRemote, commit: string, folder: string) => {
    const inClone = <T>(task: (clone: Clone) => Promise<T>) =>
      cache.withClone(from, limits, async (clone) => {
        // The caller has usually fetched the commit, but the clone may have been recreated since.
        if (!(await clone.has(commit))) await fetchRef(clone, { commit, pinned: true });
        return task(clone);
      });
    const read = (ids: string[]) => inClone((clone) => clone.readObjects(ids));
    return inClone(async (clone) => {
      const { all, ...part } = await listPart(clone, commit, folder, sparse);
      const submodules = options.recurseSubmodules ? await submodulesIn(clone, all, folder, sparse) : [];
      return { ...part, remote: from, read, submodules };
    });
  };
  const parts = [await list(remote, head, '')];
  // The loop also visits the parts that it appends.
  for (const parent of parts) {
    if (parts.flatMap(({ submodules }) => submodules).length > MAX_SUBMODULES) {
      throw new Failure('LimitExceeded', `the repository has more than ${MAX_SUBMODULES} submodules`, {
        fix: 'Name the folders that you need in spec.sparseCheckout',
      });
    }
    for (const { path, url, commit } of parent.submodules) {
      try {
        parts.push(await list(submoduleRemote(parent.remote, url), commit, path));
      } catch (error) {
        throw asFailure(error, 'GitOperationFailed').wrap(`the submodule ${path}`);
      }
    }
  }
  return parts;
}

/** As in Flux, an entry is a prefix of text: `app` also selects `apple/`, and `app/` doesn't. */
function sparsePrefix(entry: string): string {
  const path = clampPath(entry);
  return path && entry.endsWith('/') ? `${path}/` : path;
}

async function listPart(objects: ObjectDatabase, commit: string, folder: string, sparse = ['']) {
  const own = await objects.listTree(commit);
  const all = folder ? own.map((item) => ({ ...item, path: joinPath(folder, item.path) })) : own;
  const items = all.filter(
    ({ type, path }) => type !== 'submodule' && sparse.some((prefix) => path.startsWith(prefix)),
  );
  const rules = items.filter(({ type, path }) => type === 'file' && isSourceIgnoreFile(path));
  checkIgnoreRulesSize(rules.map(({ size }) => size));
  const texts = await objects.readObjects(rules.map(({ id }) => id));
  const ruleFiles = rules.map(({ path, id }): [string, Buffer] => [path, texts.get(id) ?? Buffer.alloc(0)]);
  return { all, items, ruleFiles };
}

/** The submodules that have a URL, and that hold or lie in a folder of `sparse`. */
async function submodulesIn(
  clone: Clone,
  all: readonly TreeItem[],
  folder: string,
  sparse: readonly string[],
) {
  const gitmodules = all.find(({ path }) => path === joinPath(folder, '.gitmodules'));
  const urls = gitmodules ? await submoduleUrls(clone, gitmodules.id) : new Map<string, string>();
  return all.flatMap(({ type, path, id }) => {
    const url = type === 'submodule' ? urls.get(folder ? path.slice(folder.length + 1) : path) : undefined;
    const wanted =
      url !== undefined && sparse.some((prefix) => path.startsWith(prefix) || isWithin(prefix, path));
    return wanted ? [{ path, url, commit: id }] : [];
  });
}

function requireSparseFolders(parts: readonly CheckoutPart[], sparse: readonly string[]): void {
  const exists = (folder: string) =>
    parts.some(({ items }) => items.some(({ path }) => isWithin(path, folder)));
  const missing = sparse.find((folder) => !exists(clampPath(folder)));
  if (missing === undefined) return;
  throw new Failure('GitOperationFailed', `the repository has no folder ${JSON.stringify(missing)}`, {
    code: 'NotInSource',
    fix: 'Commit it, or remove it from spec.sparseCheckout',
  });
}

async function addFiles(
  tree: MemoryTree,
  items: readonly TreeItem[],
  read: CheckoutPart['read'],
  previous: MemoryTree | undefined,
): Promise<void> {
  if (items.reduce((bytes, { size }) => bytes + size, 0) > MAX_ARTIFACT_BYTES) throw artifactTooLarge();
  const isExecutable = ({ mode }: TreeItem) => mode === '100755';
  const changed: TreeItem[] = [];
  const pace = createYielder();
  for (const item of items) {
    await pace();
    const old = previous?.files.get(item.path);
    if (old?.gitId === item.id && old.executable === isExecutable(item)) tree.addFile(item.path, old);
    else changed.push(item);
  }
  if (changed.length === 0) return;
  const blobs = await read(changed.map(({ id }) => id));
  for (const item of changed) {
    await pace();
    // Copied, or one small file that never changes would keep all of git's output in memory.
    const content = Buffer.from(blobs.get(item.id) ?? []);
    tree.addFile(item.path, { ...memoryFile(content, isExecutable(item)), gitId: item.id });
  }
}

import { createYielder } from '../../base/concurrency.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import type { FileTree } from '../../base/file-tree.ts';
import { clampPath, isWithin } from '../../base/paths.ts';
import type { GitCache } from '../../clients/git/cache.ts';
import type { Clone, TreeItem } from '../../clients/git/clone.ts';
import type { GitLimits } from '../../clients/git/connection.ts';
import { fetchRef } from '../../clients/git/refs.ts';
import type { GitRemote } from '../../clients/git/remote.ts';
import { submoduleRemote, submoduleUrls } from '../../clients/git/submodules.ts';
import {
  checkIgnoreRulesSize,
  type IgnoreMatcher,
  ignoreMatchPacer,
  ignoreRules,
  isSourceIgnoreFile,
} from './ignore.ts';
import {
  artifactTooLarge,
  checkPathLength,
  joinPath,
  MAX_ARTIFACT_BYTES,
  MemoryTree,
  memoryFile,
  parentOf,
  readMemoryFile,
  walkTree,
} from './memory-tree.ts';

const MAX_SUBMODULES = 100;

export interface CheckoutOptions extends GitLimits {
  recurseSubmodules?: boolean;
  /** Sparse checkout: the only folders to include. */
  sparse?: readonly string[];
  /** Rules that come after those of .sourceignore files. */
  ignore?: string;
  /** Files added on top of the repository's, before the ignore rules apply. */
  overlay?: FileTree;
  /** An earlier checkout, whose unchanged files are shared instead of read. */
  previous?: MemoryTree;
}

/** What one repository or submodule adds to a checkout. Paths are relative to the checkout's root. */
interface CheckoutPart {
  remote: GitRemote;
  commit: string;
  items: TreeItem[];
  ruleFiles: Array<[string, Buffer]>;
  submodules: Array<{ path: string; url: string; commit: string }>;
}

/** The files of a commit as an artifact holds them. It lists first, so an ignored file is never read. */
export async function checkoutCommit(
  cache: GitCache,
  remote: GitRemote,
  commit: string,
  options: CheckoutOptions,
): Promise<MemoryTree> {
  const { overlay = new MemoryTree(), signal, timeoutMs } = options;
  const limits = { signal, timeoutMs };
  const parts = await listParts(cache, remote, commit, options);
  requireSparseFolders(parts, options.sparse ?? []);

  const overlayEntries = [...walkTree(overlay)];
  const ruleFiles = new Map(parts.flatMap((part) => part.ruleFiles));
  for (const [path, { type }] of overlayEntries) {
    if (type === 'file' && isSourceIgnoreFile(path)) ruleFiles.set(path, await overlay.read(path));
  }
  const ignored = ignoreRules(ruleFiles, options.ignore);

  const snapshot = new MemoryTree();
  for (const part of parts) {
    const read = (ids: string[]) =>
      cache.withClone(part.remote, limits, async (clone) => {
        await ensureCommit(clone, part.commit);
        return clone.readObjects(ids);
      });
    await addFiles(snapshot, await filterIgnored(part.items, ignored, snapshot), read, options.previous);
  }
  for (const [path, { type }] of overlayEntries) {
    if (ignored(path, type === 'directory')) continue;
    if (type === 'file') snapshot.addFile(path, await readMemoryFile(overlay, path));
    else snapshot.addFolder(path);
  }
  return snapshot;
}

/** Clones are locked one at a time, since two repositories may be each other's submodules. */
async function listParts(cache: GitCache, remote: GitRemote, head: string, options: CheckoutOptions) {
  const limits = { signal: options.signal, timeoutMs: options.timeoutMs };
  const list = (from: GitRemote, commit: string, folder: string) =>
    cache.withClone(from, limits, async (clone) => {
      await ensureCommit(clone, commit);
      return { remote: from, commit, ...(await listPart(clone, commit, folder, options)) };
    });
  const parts: CheckoutPart[] = [await list(remote, head, '')];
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

/** The caller has usually fetched the commit, but the clone may have been recreated since. */
async function ensureCommit(clone: Clone, commit: string): Promise<void> {
  if (!(await clone.has(commit))) await fetchRef(clone, { commit, pinned: true });
}

async function listPart(clone: Clone, commit: string, folder: string, options: CheckoutOptions) {
  const sparse = options.sparse?.length ? options.sparse.map(clampPath) : [''];
  const own = await clone.listTree(commit);
  const gitmodules = options.recurseSubmodules && own.find(({ path }) => path === '.gitmodules');
  const urls = gitmodules ? await submoduleUrls(clone, gitmodules.id) : new Map<string, string>();
  const submodules = own.flatMap(({ type, path: ownPath, id }) => {
    const url = type === 'submodule' ? urls.get(ownPath) : undefined;
    const path = joinPath(folder, ownPath);
    const wanted = url !== undefined && sparse.some((only) => isWithin(path, only) || isWithin(only, path));
    return wanted ? [{ path, url, commit: id }] : [];
  });

  const placed = folder ? own.map((item) => ({ ...item, path: joinPath(folder, item.path) })) : own;
  const items = placed.filter(
    ({ type, path }) => type !== 'submodule' && sparse.some((only) => isWithin(path, only)),
  );
  const rules = items.filter(({ type, path }) => type === 'file' && isSourceIgnoreFile(path));
  checkIgnoreRulesSize(rules.map(({ size }) => size));
  const texts = await clone.readObjects(rules.map(({ id }) => id));
  const ruleFiles = rules.map(({ path, id }): [string, Buffer] => [path, texts.get(id) ?? Buffer.alloc(0)]);
  return { items, ruleFiles, submodules };
}

function requireSparseFolders(parts: readonly CheckoutPart[], sparse: readonly string[]): void {
  const exists = (folder: string) =>
    parts.some(({ items }) => items.some(({ path }) => isWithin(path, folder)));
  const missing = sparse.find((folder) => !exists(clampPath(folder)));
  if (missing === undefined) return;
  throw new Failure('GitOperationFailed', `the repository has no folder ${JSON.stringify(missing)}`, {
    fix: 'Commit it, or remove it from spec.sparseCheckout',
  });
}

/** Also adds each folder that isn't ignored, since a folder still exists when all its files are ignored. */
async function filterIgnored(
  items: readonly TreeItem[],
  ignored: IgnoreMatcher,
  snapshot: MemoryTree,
): Promise<TreeItem[]> {
  const kept: TreeItem[] = [];
  const seen = new Set(['']);
  const pace = ignoreMatchPacer();
  for (const item of items) {
    await pace();
    checkPathLength(item.path);
    for (let folder = parentOf(item.path); !seen.has(folder); folder = parentOf(folder)) {
      seen.add(folder);
      await pace();
      if (!ignored(folder, true)) snapshot.addFolder(folder);
    }
    if (item.type === 'file' && !ignored(item.path)) kept.push(item);
  }
  return kept;
}

async function addFiles(
  snapshot: MemoryTree,
  items: readonly TreeItem[],
  read: (ids: string[]) => Promise<Map<string, Buffer>>,
  previous: MemoryTree | undefined,
): Promise<void> {
  if (items.reduce((bytes, { size }) => bytes + size, 0) > MAX_ARTIFACT_BYTES) throw artifactTooLarge();
  const isExecutable = ({ mode }: TreeItem) => mode === '100755';
  const changed: TreeItem[] = [];
  const pace = createYielder();
  for (const item of items) {
    await pace();
    const old = previous?.files.get(item.path);
    if (old?.gitId === item.id && old.executable === isExecutable(item)) snapshot.addFile(item.path, old);
    else changed.push(item);
  }
  if (changed.length === 0) return;
  const blobs = await read(changed.map(({ id }) => id));
  for (const item of changed) {
    await pace();
    // Copied, or one small file that never changes would keep all of git's output in memory.
    const content = Buffer.from(blobs.get(item.id) ?? []);
    snapshot.addFile(item.path, { ...memoryFile(content, isExecutable(item)), gitId: item.id });
  }
}

import { pacer } from '../../base/concurrency.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import type { FileTree } from '../../base/file-tree.ts';
import { clamp, isWithin } from '../../base/paths.ts';
import type { GitCache } from '../../clients/git/cache.ts';
import type { Clone, TreeItem } from '../../clients/git/clone.ts';
import type { GitLimits } from '../../clients/git/connection.ts';
import { fetchRef } from '../../clients/git/refs.ts';
import type { GitRemote } from '../../clients/git/remote.ts';
import { submoduleRemote, submoduleUrls } from '../../clients/git/submodules.ts';
import { type Ignored, ignoreRules, isRuleFile, matchingPacer, requireFewRules } from './ignore.ts';
import {
  fileAt,
  fileOf,
  joinPath,
  MOST_BYTES,
  parentOf,
  requireShortPath,
  Snapshot,
  tooLarge,
  walk,
} from './snapshot.ts';

const MOST_SUBMODULES = 100;

export interface CheckoutOptions extends GitLimits {
  recurseSubmodules?: boolean;
  /** The only folders to take. */
  sparse?: readonly string[];
  /** Rules that come after those of .sourceignore files. */
  ignore?: string;
  /** Files to lay over the repository's own, before the rules apply. */
  overlay?: FileTree;
  /** An earlier checkout, whose unchanged files are shared instead of read. */
  previous?: Snapshot;
}

/** One repository's share of a checkout. Paths start at the checkout's root. */
interface Part {
  remote: GitRemote;
  commit: string;
  items: TreeItem[];
  ruleFiles: Array<[string, Buffer]>;
  submodules: Array<{ path: string; url: string; commit: string }>;
}

/** The files of a commit as an artifact holds them. It lists first, so an ignored file is never read. */
export async function checkout(
  cache: GitCache,
  remote: GitRemote,
  commit: string,
  options: CheckoutOptions,
): Promise<Snapshot> {
  const { overlay = new Snapshot(), signal, timeoutMs } = options;
  const limits = { signal, timeoutMs };
  const parts = await listParts(cache, remote, commit, options);
  requireSparseFolders(parts, options.sparse ?? []);

  const laid = [...walk(overlay)];
  const ruleFiles = new Map(parts.flatMap((part) => part.ruleFiles));
  for (const [path, { type }] of laid) {
    if (type === 'file' && isRuleFile(path)) ruleFiles.set(path, await overlay.read(path));
  }
  const ignored = ignoreRules(ruleFiles, options.ignore);

  const snapshot = new Snapshot();
  for (const part of parts) {
    const read = (ids: string[]) =>
      cache.use(part.remote, limits, async (clone) => {
        await holdCommit(clone, part.commit);
        return clone.readObjects(ids);
      });
    await addFiles(snapshot, await keptFiles(part.items, ignored, snapshot), read, options.previous);
  }
  for (const [path, { type }] of laid) {
    if (ignored(path, type === 'directory')) continue;
    if (type === 'file') snapshot.addFile(path, await fileAt(overlay, path));
    else snapshot.addFolder(path);
  }
  return snapshot;
}

/** Clones are locked one at a time, since two repositories may be each other's submodules. */
async function listParts(cache: GitCache, remote: GitRemote, head: string, options: CheckoutOptions) {
  const limits = { signal: options.signal, timeoutMs: options.timeoutMs };
  const list = (from: GitRemote, commit: string, folder: string) =>
    cache.use(from, limits, async (clone) => {
      await holdCommit(clone, commit);
      return { remote: from, commit, ...(await listPart(clone, commit, folder, options)) };
    });
  const parts: Part[] = [await list(remote, head, '')];
  // The list grows as it is read.
  for (const parent of parts) {
    if (parts.flatMap(({ submodules }) => submodules).length > MOST_SUBMODULES) {
      throw new Failure('LimitExceeded', `the repository has more than ${MOST_SUBMODULES} submodules`, {
        fix: 'Name the folders that you need in spec.sparseCheckout',
      });
    }
    for (const { path, url, commit } of parent.submodules) {
      try {
        parts.push(await list(submoduleRemote(parent.remote, url), commit, path));
      } catch (error) {
        throw asFailure(error, 'GitOperationFailed').within(`the submodule ${path}`);
      }
    }
  }
  return parts;
}

/** The caller has fetched it as a rule, but the clone may have been made anew since. */
async function holdCommit(clone: Clone, commit: string): Promise<void> {
  if (!(await clone.has(commit))) await fetchRef(clone, { commit, pinned: true });
}

async function listPart(clone: Clone, commit: string, folder: string, options: CheckoutOptions) {
  const sparse = options.sparse?.length ? options.sparse.map(clamp) : [''];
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
  const rules = items.filter(({ type, path }) => type === 'file' && isRuleFile(path));
  requireFewRules(rules.map(({ size }) => size));
  const texts = await clone.readObjects(rules.map(({ id }) => id));
  const ruleFiles = rules.map(({ path, id }): [string, Buffer] => [path, texts.get(id) ?? Buffer.alloc(0)]);
  return { items, ruleFiles, submodules };
}

function requireSparseFolders(parts: readonly Part[], sparse: readonly string[]): void {
  const exists = (folder: string) =>
    parts.some(({ items }) => items.some(({ path }) => isWithin(path, folder)));
  const missing = sparse.find((folder) => !exists(clamp(folder)));
  if (missing === undefined) return;
  throw new Failure('GitOperationFailed', `the repository has no folder ${JSON.stringify(missing)}`, {
    fix: 'Commit it, or remove it from spec.sparseCheckout',
  });
}

/** Also adds each folder that no rule names, since one whose files are all left out still exists, empty. */
async function keptFiles(
  items: readonly TreeItem[],
  ignored: Ignored,
  snapshot: Snapshot,
): Promise<TreeItem[]> {
  const kept: TreeItem[] = [];
  const seen = new Set(['']);
  const pace = matchingPacer();
  for (const item of items) {
    await pace();
    requireShortPath(item.path);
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
  snapshot: Snapshot,
  items: readonly TreeItem[],
  read: (ids: string[]) => Promise<Map<string, Buffer>>,
  previous: Snapshot | undefined,
): Promise<void> {
  if (items.reduce((bytes, { size }) => bytes + size, 0) > MOST_BYTES) throw tooLarge();
  const isExecutable = ({ mode }: TreeItem) => mode === '100755';
  const changed: TreeItem[] = [];
  const pace = pacer();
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
    snapshot.addFile(item.path, { ...fileOf(content, isExecutable(item)), gitId: item.id });
  }
}

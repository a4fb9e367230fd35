import type { Clone } from './clone.ts';
import type { Author } from './commit.ts';

export interface LogEntry {
  commit: string;
  author: Required<Author>;
  /** The committer's email. Amending or rebasing changes it. */
  committer: string;
  message: string;
}

/** Newest first. `range` is a commit's hash, or two with `..` between them. */
export async function gitLog(
  clone: Clone,
  range: string,
  { maxCount, paths = [], containing }: { maxCount: number; paths?: readonly string[]; containing?: string },
): Promise<LogEntry[]> {
  const args = [
    'log',
    '-z',
    '--format=%H%n%an%n%ae%n%ce%n%B',
    `--max-count=${maxCount}`,
    ...(containing ? ['--fixed-strings', `--grep=${containing}`] : []),
    range,
    '--',
    ...paths,
  ];
  const entries = (await clone.git(args)).stdout.toString().split('\0').slice(0, -1);
  return entries.map((entry) => {
    const [commit = '', name = '', email = '', committer = '', ...lines] = entry.split('\n');
    return { commit, author: { name, email }, committer, message: lines.join('\n') };
  });
}

/** False also when the clone lacks `ancestor`. */
export async function isAncestor(clone: Clone, ancestor: string, commit: string): Promise<boolean> {
  if (ancestor === commit) return true;
  const { code } = await clone.git(['merge-base', '--is-ancestor', ancestor, commit], {
    okCodes: [0, 1, 128],
  });
  return code === 0;
}

/** The paths that differ between two commits. A rename counts as both of its paths. */
export async function changedPaths(clone: Clone, from: string, to: string): Promise<string[]> {
  if (from === to) return [];
  const { stdout } = await clone.git(['diff-tree', '-r', '-z', '--name-only', '--no-renames', from, to]);
  return stdout.toString().split('\0').slice(0, -1);
}

/** The paths that any commit after `from` changed, even if a later one changed them back. */
export async function touchedPaths(clone: Clone, from: string, to: string): Promise<string[]> {
  if (from === to) return [];
  const { stdout } = await clone.git([
    'log',
    '-z',
    '--format=',
    '--name-only',
    '--no-renames',
    `${from}..${to}`,
    '--',
  ]);
  return stdout.toString().split('\0').filter(Boolean);
}

/** The paths that `commit` changed since its merge base with `other`. Without a merge base: the root, ''. */
export async function changedSinceMergeBase(clone: Clone, other: string, commit: string): Promise<string[]> {
  if (other === commit) return [];
  const { stdout } = await clone.git(['merge-base', '--all', other, commit], { okCodes: [0, 1] });
  const bases = stdout.toString().split('\n').slice(0, -1);
  const changes = await Promise.all(bases.map((base) => changedPaths(clone, base, commit)));
  return bases.length > 0 ? changes.flat() : [''];
}

import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { usageError } from '../../../base/failure.ts';
import { clampPath } from '../../../base/paths.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import type { LocalReader } from '../../local-reader.ts';
import { Checkout } from '../walk/checkout.ts';
import type { LocalTenancy } from './tenancy.ts';

/** What a build on the user's machine has to work with. */
export interface Workspace {
  /** Read when it is first needed. */
  checkout(): Promise<Checkout>;
  /** `--path`, from the root of the checkout. */
  path: string | undefined;
  /** `--local-sources`: by `Kind/namespace/name`, the checkouts that stand for other sources. */
  localSources: ReadonlyMap<string, () => Promise<Checkout>>;
  /** `--ignore-paths`. */
  ignorePaths: readonly string[];
  /** Absent if there is no cluster to ask. */
  kube: KubeClient | undefined;
  reader: LocalReader;
  tenancy: LocalTenancy;
  /** What the user should know about the result. */
  notes: Set<string>;
}

export interface FolderFlags {
  checkout?: string | undefined;
  path?: string | undefined;
  /** These two are repeatable, and each value is a comma-separated list. */
  localSources?: readonly string[] | undefined;
  ignorePaths?: readonly string[] | undefined;
}

/** `specPath` is the `spec.path` that `folders.path` replaces. Outside a Git clone, it locates the root. */
export function openFolders(
  folders: FolderFlags,
  specPath = '',
): Omit<Workspace, 'kube' | 'reader' | 'tenancy' | 'notes'> {
  const folder = folders.path === undefined ? undefined : resolve(folders.path);
  const fix = 'Correct --path or --checkout';
  if (folder && !existsSync(folder)) throw usageError(`there is no ${folders.path}`, fix);
  const root = resolve(folders.checkout ?? gitRootOf(folder ?? resolve()) ?? plainRootOf(folder, specPath));
  if (folder && !isBelow(folder, root))
    throw usageError(`${folders.path} is outside the checkout ${root}`, fix);
  return {
    checkout: openLazily(root),
    path: folder && relative(root, folder).replaceAll(sep, '/'),
    localSources: new Map(itemsOf(folders.localSources).map(parseLocalSource)),
    ignorePaths: itemsOf(folders.ignorePaths),
  };
}

function openLazily(root: string): () => Promise<Checkout> {
  let opening: Promise<Checkout> | undefined;
  return () => {
    opening ??= Checkout.open(root);
    return opening;
  };
}

function itemsOf(lists: readonly string[] = []): string[] {
  return lists.flatMap((list) => list.split(',')).filter(Boolean);
}

function parseLocalSource(pair: string): [string, () => Promise<Checkout>] {
  const [, source, folder] = /^([A-Z]\w+\/[^/=]+\/[^/=]+)=(.+)$/.exec(pair) ?? [];
  if (!source || !folder)
    throw usageError(
      `${JSON.stringify(pair)} is not a local source`,
      'Write Kind/namespace/name=folder, such as GitRepository/flux-system/apps=../apps',
    );
  if (!existsSync(folder)) throw usageError(`there is no ${folder}`, 'Correct --local-sources');
  return [source, openLazily(resolve(folder))];
}

function isBelow(folder: string, root: string): boolean {
  return relative(root, folder).split(sep)[0] !== '..';
}

export function gitRootOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : gitRootOf(dirname(folder));
}

function plainRootOf(folder: string | undefined, specPath: string): string {
  if (!folder) return '.';
  const ending = join(sep, clampPath(specPath));
  if (ending !== sep && folder.endsWith(ending)) return folder.slice(0, -ending.length) || sep;
  return isBelow(folder, resolve()) ? '.' : folder;
}

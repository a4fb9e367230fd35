import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { usageError } from '../../../base/failure.ts';
import { clampPath } from '../../../base/paths.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import type { LocalReader } from '../../local-reader.ts';
import { Checkout } from '../walk/checkout.ts';

/** What a build on the user's machine has to work with. */
export interface Workspace {
  /** Read when it is first needed. */
  checkout(): Promise<Checkout>;
  /** `--path`, from the root of the checkout. */
  path: string | undefined;
  /** Absent if there is no cluster to ask. */
  kube: KubeClient | undefined;
  reader: LocalReader;
  /** What the user should know about the result. */
  notes: Set<string>;
}

export interface FolderFlags {
  checkout?: string | undefined;
  path?: string | undefined;
}

/** `specPath` is the `spec.path` that `folders.path` replaces. Outside a Git clone, it locates the root. */
export function openFolders(folders: FolderFlags, specPath = ''): Pick<Workspace, 'checkout' | 'path'> {
  const folder = folders.path === undefined ? undefined : resolve(folders.path);
  const fix = 'Correct --path or --checkout';
  if (folder && !existsSync(folder)) throw usageError(`there is no ${folders.path}`, fix);
  const root = resolve(folders.checkout ?? gitRootOf(folder ?? resolve()) ?? plainRootOf(folder, specPath));
  if (folder && !isBelow(folder, root))
    throw usageError(`${folders.path} is outside the checkout ${root}`, fix);
  let opening: Promise<Checkout> | undefined;
  const checkout = () => {
    opening ??= Checkout.open(root);
    return opening;
  };
  return { checkout, path: folder && relative(root, folder).replaceAll(sep, '/') };
}

function isBelow(folder: string, root: string): boolean {
  return relative(root, folder).split(sep)[0] !== '..';
}

function gitRootOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : gitRootOf(dirname(folder));
}

function plainRootOf(folder: string | undefined, specPath: string): string {
  if (!folder) return '.';
  const ending = join(sep, clampPath(specPath));
  if (ending !== sep && folder.endsWith(ending)) return folder.slice(0, -ending.length) || sep;
  return isBelow(folder, resolve()) ? '.' : folder;
}

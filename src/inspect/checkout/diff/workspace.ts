import { stat } from 'node:fs/promises';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { Failure } from '../../../base/failure.ts';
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
export async function openFolders(
  folders: FolderFlags,
  specPath = '',
): Promise<Pick<Workspace, 'checkout' | 'path'>> {
  const folder = folders.path === undefined ? undefined : resolve(folders.path);
  if (folder && !(await exists(folder))) throw badFolder(`there is no ${folders.path}`);
  const root = resolve(
    folders.checkout ?? (await gitRootOf(folder ?? resolve())) ?? plainRootOf(folder, specPath),
  );
  if (folder && !isBelow(folder, root)) throw badFolder(`${folders.path} is outside the checkout ${root}`);
  let opening: Promise<Checkout> | undefined;
  const checkout = () => {
    opening ??= Checkout.open(root);
    return opening;
  };
  return { checkout, path: folder && relative(root, folder).replaceAll(sep, '/') };
}

function badFolder(message: string): Failure {
  return new Failure('InvalidUsage', message, { fix: 'Correct --path or --checkout' });
}

function exists(path: string): Promise<boolean> {
  return stat(path).then(
    () => true,
    () => false,
  );
}

function isBelow(folder: string, root: string): boolean {
  return relative(root, folder).split(sep)[0] !== '..';
}

async function gitRootOf(folder: string): Promise<string | undefined> {
  if (await exists(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : gitRootOf(dirname(folder));
}

function plainRootOf(folder: string | undefined, specPath: string): string {
  if (!folder) return '.';
  const ending = join(sep, clampPath(specPath));
  if (ending !== sep && folder.endsWith(ending)) return folder.slice(0, -ending.length) || sep;
  return isBelow(folder, resolve()) ? '.' : folder;
}

import { posix } from 'node:path';
import { inScope, isWithin, type PathScope } from '../../../base/paths.ts';
import { isYamlPath } from '../../yaml-edit/markers.ts';

const MAX_HOPS = 40;

/** The target of each symlink of a commit, as written, by the symlink's path. */
export type Symlinks = ReadonlyMap<string, string>;

/** What `spec.update.path` covers once symlinks are resolved. */
export interface UpdateScope {
  path: string;
  /** By the path of its target, each symlink below `path` that has the name of a YAML file. */
  linked: ReadonlyMap<string, string>;
}

/** As in Flux, symlinks to folders are followed only in `path` itself. None is followed out of `writable`. */
export function updateScopeOf(path: string, symlinks: Symlinks, writable: PathScope): UpdateScope {
  const root = resolve(path, symlinks, writable) ?? path;
  const linked = new Map<string, string>();
  for (const link of symlinks.keys()) {
    const target = isWithin(link, root) && isYamlPath(link) && resolve(link, symlinks, writable);
    if (target && !(isWithin(target, root) && isYamlPath(target))) linked.set(target, link);
  }
  return { path: root, linked };
}

/** What a commit message calls a file: its path from the update path, by way of its symlink if it has one. */
export function nameInScope(file: string, { path, linked }: UpdateScope): string {
  return posix.relative(`/${path}`, `/${linked.get(file) ?? file}`) || posix.basename(file);
}

/** Undefined if it leads out of the repository or `scope`, or in a circle. */
function resolve(path: string, symlinks: Symlinks, scope: PathScope): string | undefined {
  const done: string[] = [];
  const rest = path.split('/');
  let hops = 0;
  for (let name = rest.shift(); name !== undefined; name = rest.shift()) {
    if (name === '..' && done.pop() === undefined) return undefined;
    if (['', '.', '..'].includes(name)) continue;
    const target = symlinks.get([...done, name].join('/'));
    if (target === undefined) done.push(name);
    else if (posix.isAbsolute(target) || ++hops > MAX_HOPS) return undefined;
    else rest.unshift(...target.split('/'));
  }
  return inScope(done.join('/'), scope) ? done.join('/') : undefined;
}

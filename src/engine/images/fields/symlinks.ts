import { posix } from 'node:path';
import { Failure } from '../../../base/failure.ts';
import { inScope, isWithin, type PathScope } from '../../../base/paths.ts';
import { isYamlPath } from '../../yaml-edit/markers.ts';
import type { MarkerProblem } from './policy-claims.ts';
import type { SteeringCheck } from './steering.ts';

const MAX_HOPS = 40;
/** Of all the paths that one run looks up. It keeps a repository's symlinks from blocking the process. */
const MAX_LOOKUP_CHARACTERS = 16 * 1024 * 1024;
/** What each name in a path costs besides its length. */
const CHARACTERS_PER_NAME = 32;

/** The target of each symlink of a commit, as written, by the symlink's path. */
export type Symlinks = ReadonlyMap<string, string>;

/** What `spec.update.path` covers once symlinks are resolved. */
export interface UpdateScope {
  path: string;
  /** By the path of its target, each symlink below `path` that has the name of a YAML file. */
  linked: ReadonlyMap<string, string>;
  /** The symlinks that were not followed, because they lead out of their author's files. */
  refusedLinks: readonly MarkerProblem[];
}

/** As in Flux, symlinks to folders are followed only in `path` itself. None is followed out of `writable`. */
export function updateScopeOf(
  path: string,
  symlinks: Symlinks,
  writable: PathScope,
  checkSteering?: SteeringCheck,
): UpdateScope {
  const resolver = new SymlinkResolver(symlinks, writable);
  const refused = new Map<string, MarkerProblem>();
  // Each symlink on the way decides where it ends, and they may have different authors.
  const isAllowed = ({ target, hops }: ResolvedPath) =>
    hops.every((from) => {
      const failure = checkSteering?.({ from, file: target });
      if (failure) refused.set(from, { file: from, line: 1, failure, deniedToTenant: true });
      return !failure;
    });
  const start = resolver.resolve(path);
  const root = start && isAllowed(start) ? start.target : path;
  const linked = new Map<string, string>();
  for (const link of symlinks.keys()) {
    const end = isWithin(link, root) && isYamlPath(link) ? resolver.resolve(link) : undefined;
    if (!end?.target || (isWithin(end.target, root) && isYamlPath(end.target))) continue;
    if (isAllowed(end)) linked.set(end.target, link);
  }
  return { path: root, linked, refusedLinks: [...refused.values()] };
}

/** What a commit message calls a file: its path from the update path, by way of its symlink if it has one. */
export function nameInScope(file: string, { path, linked }: Pick<UpdateScope, 'path' | 'linked'>): string {
  return posix.relative(`/${path}`, `/${linked.get(file) ?? file}`) || posix.basename(file);
}

interface ResolvedPath {
  target: string;
  /** The symlinks that lead there. */
  hops: readonly string[];
}

class SymlinkResolver {
  readonly #symlinks: Symlinks;
  readonly #scope: PathScope;
  #budget = MAX_LOOKUP_CHARACTERS;

  constructor(symlinks: Symlinks, scope: PathScope) {
    this.#symlinks = symlinks;
    this.#scope = scope;
  }

  /** Undefined if it leads out of the repository or the scope, or in a circle. */
  resolve(path: string): ResolvedPath | undefined {
    // The whole path at each depth.
    const done: string[] = [];
    const rest = this.#namesIn(path);
    const hops: string[] = [];
    for (let name = rest.pop(); name !== undefined; name = rest.pop()) {
      if (name === '..' && done.pop() === undefined) return undefined;
      if (['', '.', '..'].includes(name)) continue;
      const next = done.length > 0 ? `${done.at(-1)}/${name}` : name;
      this.#spend(next.length);
      const target = this.#symlinks.get(next);
      if (target === undefined) done.push(next);
      else if (posix.isAbsolute(target) || hops.push(next) > MAX_HOPS) return undefined;
      else rest.push(...this.#namesIn(target));
    }
    const resolved = done.at(-1) ?? '';
    return inScope(resolved, this.#scope) ? { target: resolved, hops } : undefined;
  }

  /** The first name comes last. */
  #namesIn(path: string): string[] {
    const names = path.split('/').reverse();
    this.#spend(path.length + names.length * CHARACTERS_PER_NAME);
    return names;
  }

  #spend(characters: number): void {
    this.#budget -= characters;
    if (this.#budget >= 0) return;
    throw new Failure(
      'LimitExceeded',
      'spec.update.path has too many symlinks, or too long ones, to follow',
      {
        fix: 'Narrow spec.update.path, or remove symlinks',
      },
    );
  }
}

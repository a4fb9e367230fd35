import { posix } from 'node:path';
import { Failure } from '../../../base/failure.ts';
import { inScope, isWithin, isYamlPath, type PathScope } from '../../../base/paths.ts';
import type { MarkerProblem } from './policy-claims.ts';
import type { SteeringCheck } from './steering.ts';

const MAX_HOPS = 40;
/**
 * Of all the paths that one run looks up. It keeps a repository's symlinks from blocking the process. Each symlink
 * has an equal share, which is always enough for an ordinary one, so that one team's can't use up the others'.
 */
const MAX_LOOKUP_CHARACTERS = 16 * 1024 * 1024;
const MIN_SHARE_CHARACTERS = 2048;
/** What each name in a path costs besides its length. */
const CHARACTERS_PER_NAME = 32;

const TOO_LONG = new Failure('LimitExceeded', 'the symlink is too long to follow', {
  fix: 'Shorten its target, or remove symlinks',
});

/** The target of each symlink of a commit, as written, by the symlink's path. */
export type Symlinks = ReadonlyMap<string, string>;

/** What `spec.update.path` covers once symlinks are resolved. */
export interface UpdateScope {
  path: string;
  /** By the path of its target, each symlink below `path` that has the name of a YAML file. */
  linked: ReadonlyMap<string, string>;
  /** The symlinks that were not followed, because they are too long, or lead out of their author's files. */
  refusedLinks: readonly MarkerProblem[];
}

/** As in Flux, symlinks to folders are followed only in `path` itself. None is followed out of `writable`. */
export function updateScopeOf(
  path: string,
  symlinks: Symlinks,
  writable: PathScope,
  checkSteering?: SteeringCheck,
): UpdateScope {
  const share = Math.max(MAX_LOOKUP_CHARACTERS / (symlinks.size + 1), MIN_SHARE_CHARACTERS);
  const refused = new Map<string, MarkerProblem>();
  const resolve = (file: string) => {
    const end = resolvePath(file, symlinks, share);
    if (end !== 'too long') return end && inScope(end.target, writable) ? end : undefined;
    refused.set(file, { file, line: 1, failure: TOO_LONG });
    return undefined;
  };
  // Each symlink on the way decides where it ends, and they may have different authors.
  const isAllowed = ({ target, hops }: ResolvedPath) =>
    hops.every((from) => {
      const failure = checkSteering?.({ from, file: target });
      if (failure) refused.set(from, { file: from, line: 1, failure, deniedToTenant: true });
      return !failure;
    });
  const start = resolve(path);
  const root = start && isAllowed(start) ? start.target : path;
  const linked = new Map<string, string>();
  for (const link of symlinks.keys()) {
    const end = isWithin(link, root) && isYamlPath(link) ? resolve(link) : undefined;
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

/** Undefined if it leads out of the repository, or in a circle. `budget` is in characters. */
function resolvePath(
  path: string,
  symlinks: Symlinks,
  budget: number,
): ResolvedPath | 'too long' | undefined {
  // The whole path at each depth.
  const done: string[] = [];
  // The first name comes last.
  const rest = path.split('/').reverse();
  const hops: string[] = [];
  let spent = 0;
  for (let name = rest.pop(); name !== undefined; name = rest.pop()) {
    spent += CHARACTERS_PER_NAME;
    if (spent > budget) return 'too long';
    if (name === '..' && done.pop() === undefined) return undefined;
    if (['', '.', '..'].includes(name)) continue;
    const next = done.length > 0 ? `${done.at(-1)}/${name}` : name;
    const target = symlinks.get(next);
    spent += next.length + (target?.length ?? 0);
    if (target === undefined) done.push(next);
    else if (posix.isAbsolute(target) || hops.push(next) > MAX_HOPS) return undefined;
    else if (spent > budget) return 'too long';
    else rest.push(...target.split('/').reverse());
  }
  return { target: done.at(-1) ?? '', hops };
}

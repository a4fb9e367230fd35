import { Failure } from '../../../base/failure.ts';
import { expandBraces } from '../../artifacts/glob.ts';
import { limits, MIB } from '../kustomize/limits.ts';
import { type RemoteTree, UnfetchedSubmodule } from '../kustomize/remote-address.ts';

/** In all paths that are looked up, since a lookup takes time for each name. */
const MAX_NAMES = 250_000;
const MAX_DEPTH = 32;
/** Listing a folder's child costs much less than looking it up. */
const CHILDREN_PER_NAME = 8;
/** Helm's limit for a whole chart. */
const MAX_FILE_MIB = 100;
const MAX_GLOB_LENGTH = 4096;

/** A few symlinks to folders can make a tree of any size, so whatever walks one takes this view. */
export function boundedTree(tree: RemoteTree): RemoteTree {
  return treeBounder()(tree);
}

/** As `boundedTree`, for views that share one limit. */
export function treeBounder(): (tree: RemoteTree) => RemoteTree {
  let names = 0;
  const tooMuch = (problem: string, fix = 'Look for a symlink that leads back to its own folder') =>
    new Failure('LimitExceeded', `the render looks at ${problem}`, { fix });
  return (tree) => ({
    realPath: tree.realPath?.bind(tree),
    async read(path) {
      const entry = tree.entry(path);
      if (entry?.type !== 'file' || entry.size <= MAX_FILE_MIB * MIB) return tree.read(path);
      throw tooMuch(`${path}, which is larger than ${MAX_FILE_MIB} MiB`, 'Leave it out with .helmignore');
    },
    entry(path) {
      const depth = path.split('/').length;
      names += depth;
      if (depth > MAX_DEPTH) throw tooMuch(`a path of more than ${MAX_DEPTH} names`);
      if (names > MAX_NAMES) throw tooMuch(`paths of more than ${MAX_NAMES} names in all`);
      const entry = tree.entry(path);
      if (entry?.type === 'directory') names += entry.children.length / CHILDREN_PER_NAME;
      return entry;
    },
  });
}

/** The patterns that one of Argo CD's globs offers in braces, as `nameMatcher` takes them. */
export function alternativesOf(glob: string): string[] {
  const patterns = glob.length > MAX_GLOB_LENGTH ? [glob] : expandBraces(glob);
  if (patterns.join('').length <= MAX_GLOB_LENGTH)
    return patterns.map((pattern) => pattern.replace(/(?<!\\)\[!/g, '[^'));
  throw new Failure('LimitExceeded', `a glob's choices have more than ${MAX_GLOB_LENGTH} characters`, {
    fix: 'Use wildcards instead',
  });
}

/** Runs `task` again after fetching each submodule that it looks into. */
export async function withSubmodules<T>(task: () => Promise<T> | T): Promise<T> {
  for (let fetched = 0; fetched <= limits.remotes; fetched++) {
    try {
      return await task();
    } catch (error) {
      const cause = error instanceof Failure ? rootCauseOf(error) : error;
      if (!(cause instanceof UnfetchedSubmodule)) throw error;
      await cause.fetch();
    }
  }
  throw new Failure('LimitExceeded', `the render needs more than ${limits.remotes} submodules`, {
    fix: 'Split the Application',
  });
}

function rootCauseOf(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCauseOf(error.cause) : error;
}

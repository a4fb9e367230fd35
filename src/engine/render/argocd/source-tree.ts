import { Failure } from '../../../base/failure.ts';
import { limits } from '../kustomize/limits.ts';
import { type RemoteTree, UnfetchedSubmodule } from '../kustomize/remote-address.ts';

/** In all paths that are looked up, since a lookup takes time for each name. */
const MAX_NAMES = 250_000;
const MAX_DEPTH = 32;

/** A few symlinks to folders can make a tree of any size, so whatever walks one takes this view. */
export function boundedTree(tree: RemoteTree): RemoteTree {
  let names = 0;
  return {
    realPath: tree.realPath?.bind(tree),
    read: (path) => tree.read(path),
    entry(path) {
      const depth = path.split('/').length;
      names += depth;
      if (depth <= MAX_DEPTH && names <= MAX_NAMES) return tree.entry(path);
      const problem =
        depth > MAX_DEPTH
          ? `a path of more than ${MAX_DEPTH} names`
          : `paths of more than ${MAX_NAMES} names in all`;
      throw new Failure('LimitExceeded', `the render looks at ${problem}`, {
        fix: 'Look for a symlink that leads back to its own folder',
      });
    },
  };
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

import { Failure } from '../../../base/failure.ts';
import { limits } from '../kustomize/limits.ts';
import { type RemoteTree, UnfetchedSubmodule } from '../kustomize/remote-address.ts';

const MAX_LOOKUPS = 200_000;

/** A few symlinks to folders can make a tree of any size, so whatever walks one takes this view. */
export function boundedTree(tree: RemoteTree): RemoteTree {
  let lookups = 0;
  return {
    realPath: tree.realPath?.bind(tree),
    read: (path) => tree.read(path),
    entry(path) {
      if (++lookups <= MAX_LOOKUPS) return tree.entry(path);
      throw new Failure('LimitExceeded', `the render looks at more than ${MAX_LOOKUPS} paths`, {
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

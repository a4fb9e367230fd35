import { z } from 'zod';
import type { World } from '../world.ts';
import { action } from './action.ts';
import { fileChanges, filesSchema } from './files.ts';

const repository = z.string().optional();
const from = z.string().optional();
const message = z.string().optional();

async function pushingTo(world: World, name: string | undefined) {
  const git = await world.repository(name);
  world.pushedTo.add(`/${git.name}.git`);
  return git;
}

/** `{files}` with options, or the files alone. */
const commit = z.union([
  z.strictObject({ files: filesSchema, repository, branch: z.string().optional(), message }),
  filesSchema.transform((files) => ({ files, repository: undefined })),
]);

export const gitActions = {
  commit: action(commit, async (world, { files, repository, ...options }) => {
    const git = await pushingTo(world, repository);
    world.name('commit', await git.commit(await fileChanges(world, files), options));
  }),

  tag: action(z.strictObject({ name: z.string(), from, message, repository }), async (world, input) => {
    const git = await pushingTo(world, input.repository);
    await git.tag(input.name, input);
    // An annotated tag has a hash of its own.
    world.name('tag', (await git.git(['rev-parse', `refs/tags/${input.name}`])).trim());
  }),

  /** Any Git command in the bare repository, such as `update-ref`. */
  git: action(z.strictObject({ args: z.array(z.string()), repository }), async (world, input) =>
    (await pushingTo(world, input.repository)).git(input.args),
  ),
};

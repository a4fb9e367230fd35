import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { createSshKey, type SshKey } from '../../../../lab/keys.ts';
import { withTempDir } from '../../../../src/base/temp-dir.ts';
import { fill } from '../placeholders.ts';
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

export function signingKey(world: World, signer = 'main'): Promise<SshKey> {
  return world.once(`signer ${signer}`, createSshKey);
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

  /** With the key `<signer:NAME>`, adds a signed commit that changes no file, or makes a signed tag. */
  sign: action(z.strictObject({ by: z.string(), tag: z.string().optional() }), async (world, { by, tag }) => {
    const git = await pushingTo(world, undefined);
    await withTempDir('signer', async (folder) => {
      const file = join(folder, 'key');
      await writeFile(file, (await signingKey(world, by)).privateKey, { mode: 0o600 });
      const signing = async (...args: string[]) =>
        (
          await git.git(['-c', 'gpg.format=ssh', '-c', `user.signingKey=${file}`, ...args, '-m', 'Signed'])
        ).trim();
      if (tag) {
        await signing('tag', '--sign', tag, 'main');
        return world.name('tag', (await git.git(['rev-parse', `refs/tags/${tag}`])).trim());
      }
      const commit = await signing('commit-tree', '-S', '-p', 'main', 'main^{tree}');
      await git.git(['update-ref', 'refs/heads/main', commit]);
      world.name('commit', commit);
    });
  }),

  /** Any Git command in the bare repository, such as `update-ref`. */
  git: action(z.strictObject({ args: z.array(z.string()), repository }), async (world, input) =>
    (await pushingTo(world, input.repository)).git(await fill(world, input.args)),
  ),
};

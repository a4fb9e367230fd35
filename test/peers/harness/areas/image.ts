import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { runCommand } from '../../../../lab/command.ts';
import { StandInRegistry } from '../../../../lab/stand-in-registry.ts';
import { withTempDir } from '../../../../src/base/temp-dir.ts';
import { withPgpSigner } from '../../../controllers/source/signing.ts';
import { action } from '../actions/action.ts';
import type { World } from '../world.ts';
import type { Area } from './area.ts';

function standIn(world: World, name = 'main'): Promise<StandInRegistry> {
  return world.once(
    `stand-in ${name}`,
    () => StandInRegistry.start({ auth: 'token', pageSize: 5 }),
    (registry) => registry[Symbol.asyncDispose](),
  );
}

const privatePgpKey = () =>
  withTempDir('pgp', (home) =>
    withPgpSigner(home, ({ env }) =>
      runCommand('gpg', ['--batch', '--armor', '--export-secret-keys'], { env }),
    ),
  );

const tags = z.array(z.string()).default([]);

export const image: Area = {
  actions: {
    /** Changes the image `<stand-in>/web` all at once. An `unlisted` tag keeps its manifest. */
    standIn: action(
      z.strictObject({ name: z.string().optional(), push: tags, delete: tags, unlisted: tags }),
      async (world, input) => {
        const registry = await standIn(world, input.name);
        if (input.push.length > 0) registry.push('web', input.push);
        for (const tag of input.delete) registry.deleteTag('web', tag);
        for (const tag of input.unlisted) registry.unlisted.add(tag);
        world.pushedTo.add(`${registry.host}/web`);
      },
    ),

    /** A shell command that has to succeed for `<git>` to accept a push. */
    preReceive: action(z.string(), async (world, command) => {
      const hooks = join((await world.repository()).folder, 'hooks');
      await mkdir(hooks, { recursive: true });
      await writeFile(join(hooks, 'pre-receive'), `#!/bin/sh\n${command}\n`, { mode: 0o755 });
    }),
  },
  placeholders: {
    'pgp-key': privatePgpKey,
    'stand-in': async (world, name) => (await standIn(world, name)).host,
  },
  idleMessages: ['repository up-to-date', 'no change since last reconciliation'],
  phrases: [
    /^successful scan: found \d+ tags? with checksum/,
    /^scan failed/,
    /^failed to configure authentication options/,
    /^Latest image tag for \S+ resolved to [\w.-]+( with digest \S+)?( \(previously \S+\))?/,
    /^failed to get the referred ImageRepository/,
    /^failed fetching digest/,
    /no tags in database/,
    /^unable to determine latest version/,
    /^version list argument cannot be empty/,
    /^failed to parse invalid numeric value/,
    /^pushed commit '.*/s,
    /^repository up-to-date/,
    /^failed (configuring source manager|to apply policies|to update source)/,
  ],
};

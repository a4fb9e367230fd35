import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { temporaryFolder } from '../../../../lab/daemon.ts';
import { action } from '../actions/action.ts';
import { fill } from '../placeholders.ts';
import type { Area } from './area.ts';

export const values: Area = {
  actions: {
    /** Serves JSON documents by their paths below `<charts>`. */
    serveJson: action(z.record(z.string(), z.unknown()), async (world, documents) => {
      const { files } = await world.chartServer();
      for (const [path, document] of Object.entries(await fill(world, documents)))
        files.set(`/${path}`, Buffer.from(JSON.stringify(document)));
    }),
  },
  phrases: [/^could not resolve (optional )?\w+ chart values reference/],
  placeholders: {
    /** The URL of a file on the controller's machine, with a schema that allows everything. */
    async 'schema-file'(world) {
      const folder = await world.once(
        'schema',
        async () => temporaryFolder('schema'),
        (made) => made.remove(),
      );
      await writeFile(join(folder.path, 'schema.json'), '{}');
      return pathToFileURL(join(folder.path, 'schema.json')).href;
    },
  },
};

import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'vitest';
import { projectRoot } from '../../lab/tools.ts';
import { buildWith, type Sabotage, sabotages } from '../../soak/sabotage.ts';
import { test } from '../support/index.ts';

// CI plays no sabotage, so a change to the source could otherwise leave one with nothing to edit.
test.for(Object.keys(sabotages) as Sabotage[])(
  'the %s sabotage edits the present build',
  async (name, { folder }) => {
    const { file } = sabotages[name];
    await buildWith(name, folder);
    expect(await readFile(join(folder, 'dist', file), 'utf8')).not.toBe(
      await readFile(join(projectRoot, 'dist', file), 'utf8'),
    );
  },
);

import { expect, test } from 'vitest';
import { readFolderAsArtifact } from '../../../src/engine/artifacts/folder.ts';
import { temporaryFolder, writeFiles } from '../../clients/git/backend.ts';
import { textsIn } from './trees.ts';

test('a checkout reads as its artifact would', async () => {
  const folder = await temporaryFolder();
  await writeFiles(folder, {
    'app/a.yaml': 'a',
    'app/logo.png': '',
    'empty/.gitignore': '',
    '.git/config': '',
    link: { link: 'app' },
  });
  const tree = await readFolderAsArtifact(folder);
  expect(await textsIn(tree)).toEqual({ 'app/a.yaml': 'a' });
  expect(tree.entry('empty')).toEqual({ type: 'directory', children: [] });
  await expect(readFolderAsArtifact(`${folder}/missing`)).rejects.toMatchObject({ reason: 'InvalidPath' });
});

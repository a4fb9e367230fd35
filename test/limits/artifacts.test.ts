import { truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { onTestFinished, test, vi } from 'vitest';
import { UNGUARDED } from '../../src/base/address-guard.ts';
import { unpackTarGz } from '../../src/engine/artifacts/archive.ts';
import { downloadArtifact } from '../../src/engine/artifacts/download.ts';
import { readFolderAsArtifact } from '../../src/engine/artifacts/folder.ts';
import { outputsOf } from '../../src/engine/artifacts/generator/outputs.ts';
import { expandBraces } from '../../src/engine/artifacts/glob.ts';
import { withoutIgnored } from '../../src/engine/artifacts/ignore.ts';
import { MemoryTree, memoryFile } from '../../src/engine/artifacts/memory-tree.ts';
import { temporaryFolder, writeFiles } from '../clients/git/backend.ts';
import { serve } from '../clients/http/serve.ts';
import { snapshotOf } from '../engine/artifacts/trees.ts';
import {
  endless,
  expectRefusal,
  KIB,
  MIB,
  signal,
  testAtAndPast,
  testPast,
  times,
  zippedEntry,
} from './support.ts';

function filled(files: number, size = 0): MemoryTree {
  const [snapshot, file] = [new MemoryTree(), memoryFile(Buffer.alloc(size))];
  for (let index = 0; index < files; index++) snapshot.addFile(`${index}`, file);
  return snapshot;
}

function generate(folders: number) {
  const tree = new MemoryTree();
  for (let index = 0; index < folders; index++) tree.addFolder(`app${index}`);
  const spec = { sources: [], pathPattern: '@src/{app}', artifacts: [{ name: '{app}', copy: [] }] };
  return outputsOf(spec, new Map([['src', { tree }]]));
}

const ruleFile = (length: number) => snapshotOf({ '.sourceignore': '#'.repeat(length) });

testAtAndPast([
  ['MiB in an artifact', 256, (n) => filled(n, MIB), 'more than 256 MiB'],
  ['files in an artifact', 200_000, filled, 'more than 200000 files and folders'],
  ['a path', 1024, (n) => snapshotOf({ ['a'.repeat(n)]: '' }), 'longer than 1024 characters'],
  [
    'ignore rules',
    5000,
    (n) => withoutIgnored(new MemoryTree(), 'a\n'.repeat(n)),
    'more than 5000 ignore rules',
  ],
  ['a .sourceignore', 256 * KIB, (n) => withoutIgnored(ruleFile(n)), '256 KiB'],
  ['spec.ignore', 256 * KIB, (n) => withoutIgnored(new MemoryTree(), '#'.repeat(n)), '256 KiB'],
  ['choices', 256, (n) => expandBraces(`{${times(n, String)}}`), 'more than 256 choices'],
  ['pairs of choices', 8, (n) => expandBraces('{a,b}'.repeat(n)), 'more than 256 choices'],
  ["a generator's artifacts", 5000, generate, 'more than 5000 artifacts'],
]);

testPast([
  [
    'a huge file in an archive',
    () => unpackTarGz(zippedEntry('a', 256 * MIB + 1), signal),
    'more than 256 MiB',
  ],
  [
    'an archive that is huge in what is skipped',
    () => unpackTarGz(Buffer.concat(times(3, () => zippedEntry('.git/a', 200 * MIB))), signal),
    'more than 256 MiB',
  ],
  [
    "an endless artifact of another controller's",
    async () => {
      const owner = { kind: 'ExternalArtifact', namespace: 'team', name: 'app' };
      const url = `${(await serve(endless)).url}/externalartifact/team/app/a.tar.gz`;
      const artifact = { url, path: '', revision: '', digest: '', lastUpdateTime: '' };
      return downloadArtifact(owner, artifact, { guard: UNGUARDED, signal });
    },
    'larger than 256 MiB',
  ],
  [
    'a huge file in a working tree',
    async () => {
      const folder = await temporaryFolder();
      await writeFiles(folder, { huge: '' });
      await truncate(join(folder, 'huge'), 256 * MIB + 1);
      return readFolderAsArtifact(folder);
    },
    'more than 256 MiB',
  ],
]);

test('ignore rules that are slow to match are given a minute', async () => {
  const tree = snapshotOf(Object.fromEntries(times(2000, (n) => [`${n}`.padEnd(200, 'a'), ''])));
  const realNow = performance.now.bind(performance);
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => realNow() * 1000);
  onTestFinished(() => clock.mockRestore());
  await expectRefusal(() => withoutIgnored(tree, `*${'a'.repeat(90)}?b\n`.repeat(100)), 'more than 60s');
});

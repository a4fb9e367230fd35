import { execFileSync } from 'node:child_process';
import { gunzipSync, gzipSync } from 'node:zlib';
import { Header, type HeaderData } from 'tar';
import { expect, test } from 'vitest';
import { filesIn } from '../../../src/base/file-tree.ts';
import { packTarGz, unpackTarGz } from '../../../src/engine/artifacts/archive.ts';
import { readFolderAsArtifact } from '../../../src/engine/artifacts/folder.ts';
import { MemoryTree } from '../../../src/engine/artifacts/memory-tree.ts';
import { temporaryFolder, writeFiles } from '../../clients/git/backend.ts';
import { snapshotOf, textsIn } from './trees.ts';

const { signal } = new AbortController();

function archiveOf(...entries: HeaderData[]): Buffer {
  const blocks = entries.map((entry) => {
    const block = Buffer.alloc(512);
    new Header({ type: 'File', size: 0, ...entry }).encode(block);
    return block;
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

test('equal files give equal archives, whatever their order', async () => {
  const files = { 'b/ü.yaml': 'b', [`${'long/'.repeat(60)}a`]: 'x'.repeat(600_000), empty: '' };
  const archive = await packTarGz(snapshotOf(files), signal);
  const reversed = Object.fromEntries(Object.entries(files).reverse());
  expect((await packTarGz(snapshotOf(reversed), signal)).equals(archive)).toBe(true);
});

test('an archive reads back the same in Fairlead and in tar', async () => {
  const files = { 'b/ü.yaml': 'b', [`${'long/'.repeat(60)}a`]: 'x'.repeat(600_000), empty: '' };
  const archive = await packTarGz(snapshotOf(files), signal);
  expect(await textsIn(await unpackTarGz(archive, signal))).toEqual(files);
  const folder = await temporaryFolder();
  execFileSync('tar', ['-xzf', '-', '-C', folder], { input: archive });
  expect(await textsIn(await readFolderAsArtifact(folder))).toEqual(files);
  expect(await textsIn(await unpackTarGz(await packTarGz(new MemoryTree(), signal), signal))).toEqual({});
});

test.for(['gnu', 'pax'])('a long name is read whole from a %s archive, whatever it holds', async (format) => {
  const long = 'x'.repeat(120);
  const files = {
    [`${long}\nb.yaml`]: 'a',
    [`${long}\n12 size=999\n`]: 'b',
    [`é=${long}/${long}`]: 'c',
    [`${'x'.repeat(97)}/${long}`]: 'cut after a slash by tar',
    [`${'é'.repeat(28)}x/${'x'.repeat(97)}/aa`]: 'cut after a slash by us',
  };
  const folder = await temporaryFolder();
  await writeFiles(folder, files);
  const theirs = execFileSync('tar', [`--format=${format}`, '-czf', '-', '-C', folder, '.']);
  expect(await textsIn(await unpackTarGz(theirs, signal))).toEqual(files);

  expect(await textsIn(await unpackTarGz(await packTarGz(snapshotOf(files), signal), signal))).toEqual(files);
});

test('packing after a small change reuses most of the last archive', async () => {
  const files = Object.fromEntries(Array.from({ length: 3000 }, (_, n) => [`${n % 7}/${n}.yaml`, `n: ${n}`]));
  const before = snapshotOf(files);
  await packTarGz(before, signal);
  const changed = { ...files, '\x1f': 'first', '3/3.yaml': 'edited' };
  const after = new MemoryTree();
  const read = new Set<string>();
  for (const [path, file] of snapshotOf(changed).files) {
    after.addFile(path, {
      ...file,
      get content() {
        read.add(path);
        return file.content;
      },
    });
  }
  const archive = await packTarGz(after, signal);
  expect(read.size).toBeLessThan(1500);
  expect(await textsIn(await unpackTarGz(archive, signal))).toEqual(changed);
  const folder = await temporaryFolder();
  execFileSync('tar', ['-xzf', '-', '-C', folder, '3/3.yaml', '6/6.yaml'], { input: archive });
  expect(await textsIn(await readFolderAsArtifact(folder))).toEqual({
    '3/3.yaml': 'edited',
    '6/6.yaml': 'n: 6',
  });
});

test('a path in an archive cannot leave its root', async () => {
  for (const path of ['../out', '/etc/out', 'a/../../out']) {
    await expect(unpackTarGz(archiveOf({ path }), signal), path).rejects.toMatchObject({
      reason: 'InvalidPath',
    });
  }
});

test("an archive's links and .git folder are dropped", async () => {
  const links = archiveOf(
    { path: 'soft', type: 'SymbolicLink', linkpath: '../secret' },
    { path: 'hard', type: 'Link', linkpath: '../secret' },
    { path: '.git/config' },
    { path: './soft/kept' },
  );
  expect([...filesIn(await unpackTarGz(links, signal))]).toEqual(['soft/kept']);
});

test('an archive that is damaged, cut short or no archive is refused', async () => {
  const whole = await packTarGz(snapshotOf({ a: 'x'.repeat(5000) }), signal);
  const broken = {
    text: Buffer.from('no archive'),
    notTar: gzipSync('x'.repeat(2000)),
    nothing: gzipSync(''),
    cutGzip: whole.subarray(0, 40),
    cutTar: gzipSync(gunzipSync(whole).subarray(0, 2048)),
    twice: gzipSync(whole),
    wrongSum: Buffer.concat([whole.subarray(0, -8), Buffer.alloc(8)]),
    blankHeader: gzipSync(Buffer.concat([Buffer.alloc(512), gunzipSync(whole)])),
    hugeHeader: archiveOf({ path: 'a', type: 'ExtendedHeader', size: 2 ** 21 }),
    blankExtension: archiveOf({ path: 'a', type: 'ExtendedHeader', size: 512 }),
  };
  for (const [name, archive] of Object.entries(broken)) {
    await expect(unpackTarGz(archive, signal), name).rejects.toMatchObject({ reason: 'InvalidArchive' });
  }
});

import { execFileSync } from 'node:child_process';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { Header, type HeaderData } from 'tar';
import { expect, test } from 'vitest';
import { Failure } from '../../../src/base/failure.ts';
import { filesIn } from '../../../src/base/file-tree.ts';
import { packTarGz, unpackTarGz } from '../../../src/engine/artifacts/archive.ts';
import { readFolderAsArtifact } from '../../../src/engine/artifacts/folder.ts';
import { nameMatcher } from '../../../src/engine/artifacts/glob.ts';
import { withoutIgnored } from '../../../src/engine/artifacts/ignore.ts';
import { MemoryTree } from '../../../src/engine/artifacts/memory-tree.ts';
import { temporaryFolder, writeFiles } from '../../clients/git/backend.ts';
import { seeded } from '../../support/seeded.ts';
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

test('equal files give equal archives, which tar and we read back', async () => {
  const files = { 'b/ü.yaml': 'b', [`${'long/'.repeat(60)}a`]: 'x'.repeat(600_000), empty: '' };
  const archive = await packTarGz(snapshotOf(files), signal);
  const reversed = Object.fromEntries(Object.entries(files).reverse());
  expect((await packTarGz(snapshotOf(reversed), signal)).equals(archive)).toBe(true);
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

test('any names survive packing, and a damaged archive is read or refused', async () => {
  const unit = fc.constantFrom('a', 'é', '😀', '\n', ' ', '=', '\\', 'long'.repeat(12));
  const path = fc.array(fc.string({ unit, minLength: 1, maxLength: 5 }), { minLength: 1, maxLength: 4 });
  const holds = fc.asyncProperty(path, fc.nat(2000), fc.nat(255), async (names, position, byte) => {
    const files = { [names.join('/')]: 'text' };
    const archive = await packTarGz(snapshotOf(files), signal);
    expect(await textsIn(await unpackTarGz(archive, signal))).toEqual(files);
    const damaged = gunzipSync(archive).fill(byte, position, position + 1);
    await unpackTarGz(gzipSync(damaged), signal).catch((error) => expect(error).toBeInstanceOf(Failure));
  });
  await fc.assert(holds, seeded(100));
});

test('an archive after a small change is mostly the last one', async () => {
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

test('an archive cannot leave its root, and its links are dropped', async () => {
  for (const path of ['../out', '/etc/out', 'a/../../out']) {
    await expect(unpackTarGz(archiveOf({ path }), signal), path).rejects.toMatchObject({
      reason: 'InvalidPath',
    });
  }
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

test('default exclusions hold only until there is a rule, and the last rule wins', async () => {
  const kept = async (files: string[], ruleFiles: Record<string, string>, spec?: string) => {
    const tree = snapshotOf({ ...Object.fromEntries(files.map((path) => [path, ''])), ...ruleFiles });
    return [...filesIn(await withoutIgnored(tree, spec))].filter((path) => !(path in ruleFiles));
  };
  const files = ['.github/ci.yml', '.gitignore', 'a.md', 'app/b.md', 'app/logo.png', 'app/prod/c.yaml'];
  expect(await kept(files, {}, '# only a comment')).toEqual(['a.md', 'app/b.md', 'app/prod/c.yaml']);
  expect(await kept(files, { 'app/.sourceignore': '*.md \r\nprod/\r\n' })).toEqual([
    '.github/ci.yml',
    'a.md',
    'app/logo.png',
  ]);
  expect(await kept(files, { '.sourceignore': '*.yaml' }, '/*\n!/app/prod')).toEqual(['app/prod/c.yaml']);
  expect(await kept(['a/x', 'b/a', 'c/d/e/f'], {}, 'a/\nc/**/[e-g]')).toEqual(['b/a']);
});

test('a wildcard means what the same regex does', () => {
  const parts = { a: 'a', b: 'b', '*': '.*', '?': '.', '[ab]': '[ab]', '[^a]': '[^a]', '\\*': '\\*' };
  const pattern = fc.array(fc.constantFrom(...Object.entries(parts)), { maxLength: 6 });
  const name = fc.string({ unit: fc.constantFrom('a', 'b', 'c', '*'), maxLength: 6 });
  const agrees = fc.property(pattern, name, (tokens, text) => {
    const regex = new RegExp(`^${tokens.map(([, source]) => source).join('')}$`);
    return nameMatcher(tokens.map(([glob]) => glob).join(''))(text) === regex.test(text);
  });
  fc.assert(agrees, seeded(3000));
  expect(nameMatcher(`${'*a'.repeat(50)}b`)('a'.repeat(200))).toBe(false);
});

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

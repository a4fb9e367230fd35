import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, rm, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { UNGUARDED } from '../../../src/base/address-guard.ts';
import { GitCache } from '../../../src/clients/git/cache.ts';
import { fetchRef, resolveRef } from '../../../src/clients/git/refs.ts';
import { serve } from '../http/serve.ts';
import { writeFiles } from './backend.ts';
import { failureOf, limits, main, read, setUp } from './support.ts';

test('a clone that is locked, corrupt or gone is made again', async () => {
  const { repo, cache, folder } = await setUp();
  const remote = { guard: UNGUARDED, url: `${(await serve(repo.handler)).url}/repo` };
  await read(cache, remote);
  const clone = join(folder, (await readdir(folder))[0] ?? '');
  const overwrite = async (subfolder: string) => {
    for (const name of await readdir(join(clone, subfolder))) {
      await rm(join(clone, subfolder, name));
      await writeFile(join(clone, subfolder, name), 'garbage');
    }
  };
  const damages = {
    lock: () => writeFile(join(clone, 'shallow.lock'), ''),
    packs: () => overwrite('objects/pack'),
    refs: () => overwrite('refs/fetched'),
    head: () => writeFile(join(clone, 'HEAD'), ''),
    wipe: () => rm(folder, { recursive: true }),
  };
  for (const [name, damage] of Object.entries(damages)) {
    await damage();
    const commit = await repo.commit({ 'a.txt': name });
    expect(await read(cache, remote)).toBe(`main@sha1:${commit} ${name}`);
  }
});

test('an idle clone is removed', async () => {
  const { repo, cache, folder } = await setUp();
  const remote = { guard: UNGUARDED, url: `${(await serve(repo.handler)).url}/repo` };
  await read(cache, remote);
  const clone = join(folder, (await readdir(folder))[0] ?? '');
  await utimes(clone, 0, 0);
  await read(new GitCache(folder), { ...remote, username: 'another' });
  expect((await readdir(folder)).map((name) => join(folder, name))).not.toContain(clone);
});

test.runIf(existsSync('/dev/full'))('a full disk is named, and other clones make room', async () => {
  const { repo, commit, cache, folder } = await setUp();
  const remote = { guard: UNGUARDED, url: `${(await serve(repo.handler)).url}/repo` };
  await read(cache, { ...remote, username: 'another' });
  const writing = cache.withClone(remote, limits, async (clone) => {
    await clone.fetch(commit);
    await clone.git(['archive', '--output=/dev/full', commit]);
  });
  expect(await failureOf(writing)).toMatch(/^StorageOperationFailed: .*--storage-path more room/);
  expect(await readdir(folder)).toHaveLength(1);
});

test('a repository that is too large fails alone, and leaves nothing on the disk', async () => {
  const { repo, cache, folder } = await setUp();
  await repo.commit({ large: randomBytes(2 * 2 ** 20).toString('base64') });
  const remote = { guard: UNGUARDED, url: `${(await serve(repo.handler)).url}/repo` };
  const fetching = cache.withClone(remote, { ...limits, maxFileBytes: 2 ** 20 }, (clone) =>
    clone.fetch('refs/heads/main'),
  );
  expect(await failureOf(fetching)).toMatch(/^LimitExceeded: .*\/repo sent more than 1 MiB/);
  expect(await readdir(folder)).toEqual([]);
});

test("a server's full disk is not taken for ours", async () => {
  const { cache } = await setUp();
  const packet = (text: string) => (text.length + 4).toString(16).padStart(4, '0') + text;
  const { url } = await serve((_request, response) => {
    response.writeHead(200, { 'content-type': 'application/x-git-upload-pack-advertisement' });
    response.end(packet('ERR No space left on device'));
  });
  expect(await failureOf(read(cache, { url: `${url}/repo` }))).toMatch(
    /^GitOperationFailed: .*No space left/,
  );
});

test("keeping one file's id does not keep the commit's whole listing", async () => {
  setFlagsFromString('--expose-gc');
  const collectGarbage = runInNewContext('gc');
  const heapUsed = () => {
    collectGarbage();
    return process.memoryUsage().heapUsed;
  };
  const { repo, cache } = await setUp();
  const folder = `${'f'.repeat(200)}/`.repeat(4);
  const paths = Array.from({ length: 500 }, (_, index) => `${folder}${index}`);
  await writeFiles(repo.folder, Object.fromEntries(paths.map((path) => [path, ''])));
  await repo.commit({});
  const remote = { guard: UNGUARDED, url: `${(await serve(repo.handler)).url}/repo` };
  const resolved = await resolveRef(cache, remote, main, limits);
  await cache.withClone(remote, limits, async (clone) => {
    const { commit } = await fetchRef(clone, resolved);
    const firstId = async () => (await clone.listTree(commit))[0].id;
    const kept = [await firstId()];
    const before = heapUsed();
    while (kept.length <= 30) kept.push(await firstId());
    // Thirty listings are 13 MB.
    expect(heapUsed() - before).toBeLessThan(4_000_000);
    expect(new Set(kept).size).toBe(1);
  });
});

import { execFileSync } from 'node:child_process';
import { readdir, stat, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { UNGUARDED } from '../../src/base/address-guard.ts';
import { findTool } from '../../src/clients/exec/tools.ts';
import { GitCache } from '../../src/clients/git/cache.ts';
import type { Clone } from '../../src/clients/git/clone.ts';
import type { GitRemote } from '../../src/clients/git/remote.ts';
import { checkoutCommit } from '../../src/engine/artifacts/checkout.ts';
import { GitWriteQueue } from '../../src/engine/writeback/write-queue.ts';
import { localRepository, temporaryFolder } from '../clients/git/backend.ts';
import { serve } from '../clients/http/serve.ts';
import {
  advanceClockOnce,
  expectRefusal,
  GIB,
  MIB,
  signal,
  standInProgram,
  testAtAndPast,
  testPast,
  times,
} from './support.ts';

/** Writes objects straight into a repository, where a few small trees can name millions of files. */
async function setUp() {
  const repo = await localRepository();
  const remote = { guard: UNGUARDED, url: `${(await serve(repo.handler)).url}/repo` };
  const cache = new GitCache(await temporaryFolder());
  const write = (input: string | Buffer, ...args: string[]) =>
    execFileSync('git', args, { cwd: repo.folder, input }).toString().trim();
  const blob = (content: string | Buffer) => `100644 blob ${write(content, 'hash-object', '-w', '--stdin')}`;
  const tree = (entries: string[]) => write(entries.join('\n'), 'mktree');
  const commit = (entries: string[], message = 'a') => {
    const person = 'Test <test@example.com> 0 +0000';
    const text = `tree ${tree(entries)}\nauthor ${person}\ncommitter ${person}\n\n${message}`;
    const id = write(text, 'hash-object', '-w', '--stdin', '-t', 'commit');
    write('', 'update-ref', 'refs/heads/main', id);
    return id;
  };
  const files = (id: string) => checkoutCommit(cache, remote, id, { signal, recurseSubmodules: true });
  const inClone = (id: string, task: (clone: Clone) => Promise<unknown>) =>
    cache.withClone(remote, { signal }, (clone) => clone.fetch(id).then(() => task(clone)));
  return { repo, remote, cache, blob, tree, commit, files, inClone };
}

const copies = (amount: number, entry: string) =>
  times(amount, (n) => `${entry}\t${`${n}`.padEnd(200, 'a')}`);
const branchesOf = async (remote: GitRemote) =>
  new GitCache(await temporaryFolder()).listRefs(remote, ['refs/heads/*'], { signal });

testPast([
  [
    'a commit with a billion files',
    async () => {
      const { blob, tree, commit, files } = await setUp();
      const folder = (entry: string) => `040000 tree ${tree(copies(1000, entry))}`;
      return files(commit(copies(1000, folder(folder(blob(''))))));
    },
    "the listing of the commit's files is larger than 32 MiB",
  ],
  [
    'a commit with too much content',
    async () => {
      const { blob, commit, files } = await setUp();
      return files(commit(copies(257, blob(Buffer.alloc(MIB)))));
    },
    'more than 256 MiB',
  ],
  [
    'a huge commit message',
    async () => {
      const { commit, inClone } = await setUp();
      const id = commit([], 'a'.repeat(16 * MIB));
      return inClone(id, (clone) => clone.readObject(id));
    },
    'the commit or tag object is larger than 16 MiB',
  ],
  [
    'a huge .gitmodules',
    async () => {
      const { blob, commit, files } = await setUp();
      return files(commit([`${blob(`[submodule "a"]\nurl = ${'a'.repeat(MIB)}`)}\t.gitmodules`]));
    },
    '.gitmodules is larger than 1 MiB',
  ],
  [
    'a huge list of references',
    async () => {
      const refs = times(17_000, (n) => `${'1'.repeat(40)}\trefs/heads/${`${n}`.padEnd(1000, 'a')}\n`).join(
        '',
      );
      const server = await serve(({ url }, response) =>
        response.end(url?.includes('/info/refs') ? refs : ''),
      );
      return branchesOf({ guard: UNGUARDED, url: `${server.url}/repo` });
    },
    'the list of references is larger than 16 MiB',
  ],
]);

test('more than 100 submodules are refused before any is fetched', async () => {
  const { blob, commit, files } = await setUp();
  const other = await serve((_, response) => response.writeHead(404).end());
  const settings = times(101, (n) => `[submodule "${n}"]\npath = ${n}\nurl = ${other.url}/${n}\n`);
  const links = times(101, (n) => `160000 commit ${'1'.repeat(40)}\t${n}`);
  const id = commit([`${blob(settings.join(''))}\t.gitmodules`, ...links]);
  await expectRefusal(() => files(id), 'more than 100 submodules');
  expect(other.requests).toEqual([]);
});

async function redirected(hops: number) {
  const repo = await localRepository('0');
  const server = await serve((request, response) => {
    const location = request.url?.replace(/\d+/, (left) => `${Number(left) - 1}`);
    if (request.url?.startsWith('/0/')) repo.handler(request, response);
    else response.writeHead(301, { location }).end();
  });
  return branchesOf({
    guard: UNGUARDED,
    url: `${server.url}/${hops}`,
    username: 'ann',
    password: 'open-sesame',
  });
}

testAtAndPast([['redirects of Git with credentials', 3, redirected, 'redirects more than 3 times']]);

/** It takes no room on the disk. */
async function sparseFile(path: string, size: number): Promise<void> {
  await writeFile(path, '');
  await truncate(path, size);
}

test('a clone of 2 GiB is kept, and a larger one is fetched afresh', async () => {
  const { remote, cache, commit, inClone } = await setUp();
  const id = commit([]);
  const isKeptAt = async (bytes: number) => {
    await inClone(id, async ({ folder }) => {
      const packs = join(folder, 'objects', 'pack');
      await sparseFile(join(packs, 'ballast'), 0);
      let room = bytes;
      for (const name of await readdir(packs)) room -= (await stat(join(packs, name))).size;
      await sparseFile(join(packs, 'ballast'), room);
    });
    return cache.withClone(remote, { signal }, (clone) => clone.has(id));
  };
  expect([await isKeptAt(2 * GIB), await isKeptAt(2 * GIB + 1)]).toEqual([true, false]);
  expect(await inClone(id, (clone) => clone.has(id))).toBe(true);
});

test('more than 512 MiB of files are not read at once', async () => {
  const { remote, cache } = await setUp();
  const path = join(await temporaryFolder(), 'huge');
  await sparseFile(path, 512 * MIB + 1);
  await cache.withClone(remote, { signal, timeoutMs: 240_000 }, async (clone) => {
    const { stdout } = await clone.git(['hash-object', '-w', '--no-filters', path]);
    await expectRefusal(
      () => clone.readObjects([stdout.toString().trim()]),
      'files to read is larger than 512 MiB',
    );
  });
});

/** With a script in place of Git, which would take minutes to get there. */
async function fetchWith(script: string) {
  const remote = { guard: UNGUARDED, url: `${(await serve(() => {})).url}/repo` };
  const cache = new GitCache(await temporaryFolder());
  await standInProgram('git', script);
  return cache.withClone(remote, { signal }, (clone) => clone.fetchRefspecs(['main'], 1));
}

test.for([
  [undefined, /within 60s.*is reachable$/],
  [90_000, /within 90s.*or raise spec.timeout$/],
] as const)('a Git command with the timeout %s that hangs ends in %s', async ([timeoutMs, refusal]) => {
  const remote = { guard: UNGUARDED, url: `${(await serve(() => {})).url}/repo` };
  const cache = new GitCache(await temporaryFolder());
  advanceClockOnce(timeoutMs ?? 60_000);
  await expectRefusal(() => cache.listRefs(remote, ['refs/heads/*'], { signal, timeoutMs }), refusal);
});

test.runIf(findTool('prlimit'))('one fetch may bring 2 GiB', async () => {
  const bringing = (bytes: number) =>
    fetchWith(
      `cd "$GIT_DIR/objects/pack" && truncate -s ${bytes - 1} tmp_pack && (printf x >> tmp_pack) || exit 128`,
    );
  await bringing(2 * GIB);
  await expectRefusal(() => bringing(2 * GIB + 1), 'sent more than 2048 MiB in one fetch');
});

test.runIf(findTool('prlimit'))('Git has 2 GiB of memory', () =>
  expectRefusal(
    () =>
      fetchWith('[ "$(ulimit -d)" = 2097152 ] && echo "fatal: Out of memory, malloc failed" >&2; exit 128'),
    /repo: git needed more than 2048 MiB of memory. Keep the manifests/,
  ),
);

test('250 commits share a push, and the next has its own', async () => {
  const { repo, remote, commit } = await setUp();
  commit([]);
  await repo.git('config', 'http.receivepack', 'true');
  await repo.git('config', 'receive.denyCurrentBranch', 'ignore');
  const queue = new GitWriteQueue(await temporaryFolder());
  const main = { branch: 'main' };
  const write = (n: number) =>
    queue.write({
      remote,
      trackedRef: main,
      checkout: main,
      branch: 'main',
      author: { name: 'Bot', email: 'bot@example.com' },
      signal: new AbortController().signal,
      edit: async () => ({
        files: new Map([['a', Buffer.from(`${n}`)]]),
        message: `${n}`,
        result: undefined,
      }),
    });
  await Promise.all(times(251, write));
  // The log of a reference has one entry for each time it moved.
  expect((await repo.git('log', '--walk-reflogs', '-2', '--format=%s', 'main')).split('\n')).toEqual([
    '250',
    '249',
  ]);
});

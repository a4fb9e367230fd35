import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { checkout } from '../../src/artifacts/checkout.ts';
import { GitCache } from '../../src/git/cache.ts';
import type { Clone } from '../../src/git/clone.ts';
import type { GitRemote } from '../../src/git/remote.ts';
import { localRepository, temporaryFolder } from '../git/backend.ts';
import { serve } from '../http/serve.ts';
import { expectRefusal, MIB, signal, testAtAndPast, testPast, times } from './support.ts';

/** Writes objects straight into a repository, where a few small trees can name millions of files. */
async function setUp() {
  const repo = await localRepository();
  const remote = { url: `${(await serve(repo.handler)).url}/repo` };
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
  const files = (id: string) => checkout(cache, remote, id, { signal, recurseSubmodules: true });
  const inClone = (id: string, task: (clone: Clone) => Promise<unknown>) =>
    cache.use(remote, { signal }, (clone) => clone.fetch(id).then(() => task(clone)));
  return { blob, tree, commit, files, inClone };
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
      return branchesOf({ url: `${server.url}/repo` });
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
  return branchesOf({ url: `${server.url}/${hops}`, username: 'ann', password: 'open-sesame' });
}

testAtAndPast([['redirects of Git with credentials', 3, redirected, 'redirects more than 3 times']]);

import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, rm, utimes, writeFile } from 'node:fs/promises';
import type { RequestListener } from 'node:http';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { describeError } from '../../../src/base/failure.ts';
import { Mirrors } from '../../../src/base/mirrors.ts';
import { GitCache } from '../../../src/clients/git/cache.ts';
import { fetchRef, type RefSelector, resolveRef, revisionOf } from '../../../src/clients/git/refs.ts';
import { type GitRemote, parseGitUrl } from '../../../src/clients/git/remote.ts';
import { basicAuth } from '../../../src/clients/http/client.ts';
import { selfSigned, serve } from '../http/serve.ts';
import { localRepository, temporaryFolder, writeFiles } from './backend.ts';

const limits = { signal: new AbortController().signal };
const main = { branch: 'main' };

/** The revision that a selector gives, and the text of the first file there. */
async function read(cache: GitCache, remote: GitRemote, selector: RefSelector = main) {
  const resolved = await resolveRef(cache, remote, selector, limits);
  return cache.withClone(remote, limits, async (clone) => {
    const fetched = await fetchRef(clone, resolved);
    const [item] = await clone.listTree(fetched.commit);
    return `${revisionOf(fetched)} ${await clone.readObject(item?.id ?? '')}`;
  });
}

const failureOf = (work: Promise<unknown>) =>
  work.then(
    () => 'no failure',
    (error) => `${error.reason}: ${describeError(error)}`,
  );

const guarded =
  (authorization: string, handler: RequestListener): RequestListener =>
  (request, response) => {
    if (request.headers.authorization === authorization) handler(request, response);
    else response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
  };

async function setUp() {
  const repo = await localRepository();
  const commit = await repo.commit({ 'a.txt': 'one' });
  const folder = await temporaryFolder();
  return { repo, commit, folder, cache: new GitCache(folder), expected: `main@sha1:${commit} one` };
}

test('every form of reference gives its revision, and a missing one says what exists', async () => {
  const { repo, commit: one, cache } = await setUp();
  await repo.git('tag', 'v1.0.0');
  const old = await repo.commit({ 'a.txt': 'two' }, { GIT_COMMITTER_DATE: '2030-01-01T00:00:00Z' });
  await repo.git('tag', '-m', 'release', 'v1.1.0+z');
  const three = await repo.commit({ 'a.txt': 'three' }, { GIT_COMMITTER_DATE: '2030-01-02T00:00:00Z' });
  await repo.git('tag', 'v1.1.0+a');
  await repo.git('tag', 'v2.0.0', one);
  await repo.git('branch', 'master', one);
  await repo.git('update-ref', 'refs/pull/7/head', old);
  const remote = { url: `${(await serve(repo.handler)).url}/repo` };

  const revisions: Array<[RefSelector, string]> = [
    [main, `main@sha1:${three} three`],
    [{}, `master@sha1:${one} one`],
    [{ tag: 'v1.1.0+z', semver: '*', ...main }, `v1.1.0+z@sha1:${old} two`],
    [{ semver: '1.x', ...main }, `v1.1.0+a@sha1:${three} three`],
    [{ name: 'refs/pull/7/head', tag: 'v1.0.0' }, `refs/pull/7/head@sha1:${old} two`],
    [{ commit: old, name: 'refs/heads/main' }, `sha1:${old} two`],
    [{ commit: one, ...main }, `main@sha1:${one} one`],
  ];
  for (const [selector, expected] of revisions) expect(await read(cache, remote, selector)).toBe(expected);

  const failures: Array<[RefSelector, RegExp]> = [
    [{ branch: 'trunk' }, /^GitOperationFailed: .* has no branch "trunk"\. .*main, master$/],
    [{ semver: '>=3' }, /has no tag in ">=3"/],
    [{ commit: three, branch: 'master' }, /the branch "master" of .* has no commit/],
    [{ commit: 'f'.repeat(40) }, /has no commit f{40}/],
  ];
  for (const [selector, expected] of failures) {
    expect(await failureOf(read(cache, remote, selector))).toMatch(expected);
  }
});

test('a reference or URL is never read as an option, a refspec or another protocol', async () => {
  const { repo, cache } = await setUp();
  const server = await serve(repo.handler);
  const remote = { url: `${server.url}/repo` };
  const selectors = [{ name: '--upload-pack=x' }, { branch: 'a:b' }, { tag: '*' }, { commit: '--all' }];
  for (const selector of selectors) {
    expect(await failureOf(read(cache, remote, selector))).toMatch(/is not a (valid Git ref|commit hash)/);
  }
  expect(server.requests).toEqual([]);
  expect(await failureOf(read(cache, remote, { branch: '--help' }))).toMatch('has no branch "--help"');

  const urls = ['--upload-pack=x', 'ext::true', `file://${repo.folder}`, repo.folder, 'ssh://-oX=y/r'];
  for (const url of [...urls, 'ssh://-oX@h/r', 'git://h/r', 'h:-x', 'https://u:hunter2@h:x/r']) {
    expect(() => parseGitUrl(url), url).toThrow(/^(?!.*hunter2).* is not the URL of a Git repository/);
  }
});

test('credentials open a repository, and one user never reads the clone of another', async () => {
  const { repo, commit, cache, expected } = await setUp();
  const basic = await serve(guarded(basicAuth('ann', 'p@ss word'), repo.handler));
  const bearer = await serve(guarded('Bearer t0ken', repo.handler));
  const url = `${basic.url}/repo`;

  expect(await read(cache, { url, username: 'ann', password: 'p@ss word' })).toBe(expected);
  expect(await read(cache, { url: url.replace('//', '//ann:p%40ss%20word@') })).toBe(expected);
  expect(await read(cache, { url: `${bearer.url}/repo`, bearerToken: 't0ken' })).toBe(expected);

  await read(cache, { url, username: 'ann', password: 'p@ss word' }, { commit });
  for (const stranger of [{ url }, { url: url.replace('//', '//ann:guessed@') }]) {
    expect(await failureOf(read(cache, stranger, { commit }))).toBe(
      `AuthenticationFailed: ${url} wants valid credentials. Check the URL, and the username and password or token in the Secret`,
    );
  }
});

test('credentials follow a redirect within their origin, and to no other', async () => {
  const { repo, cache, expected } = await setUp();
  const elsewhere = await serve(repo.handler);
  const home = await serve((request, response) => {
    const [, first, rest] = /^\/(\w+)(.*)/.exec(request.url ?? '') ?? [];
    if (first === 'repo') return guarded('Bearer t0ken', repo.handler)(request, response);
    response.writeHead(301, { location: `${first === 'away' ? elsewhere.url : ''}/repo${rest}` }).end();
  });

  expect(await read(cache, { url: `${home.url}/renamed`, bearerToken: 't0ken' })).toBe(expected);
  expect(await failureOf(read(cache, { url: `${home.url}/away`, bearerToken: 't0ken' }))).toMatch(
    `redirects to ${elsewhere.url}/repo, and credentials are not sent to another origin`,
  );
  expect(elsewhere.requests).toEqual([]);
  expect(await read(cache, { url: `${home.url}/away` })).toBe(expected);
});

test('a private authority, a client certificate, a proxy and a mirror are used', async () => {
  const { repo, cache, folder, expected } = await setUp();
  const pair = await selfSigned();
  const secure = await serve(repo.handler, { ...pair, ca: pair.cert, requestCert: true });
  const url = `${secure.url}/repo`;
  expect(await failureOf(read(cache, { url, tls: pair }))).toMatch(/do not trust.*ca\.crt/);
  expect(await read(cache, { url, tls: { ...pair, ca: pair.cert } })).toBe(expected);

  const plain = await serve(repo.handler);
  const proxy = await serve(repo.handler);
  expect(await read(cache, { url: `${plain.url}/repo`, proxy: `http://u:p@${proxy.host}` })).toBe(expected);
  expect(proxy.requests[0]?.headers['proxy-authorization']).toBe(basicAuth('u', 'p'));
  expect(plain.requests).toEqual([]);

  const mirrored = new GitCache(folder, new Mirrors([`ssh://git@${secure.host}/team=${plain.url}`]));
  expect(await read(mirrored, { url: `ssh://git@${secure.host}/team/repo` })).toBe(expected);
});

test('a server that is down, failing, silent or without the repository is named', async () => {
  const { repo, cache } = await setUp();
  const [up, down] = [await serve(repo.handler), await serve(repo.handler)];
  const failing = await serve((_request, response) => response.writeHead(503).end());
  const silent = await serve(() => {});
  down.close();

  expect(await failureOf(read(cache, { url: `${down.url}/repo` }))).toMatch('/repo is unreachable');
  expect(await failureOf(read(cache, { url: `${up.url}/typo` }))).toMatch('/typo was not found');
  expect(await failureOf(read(cache, { url: `${failing.url}/repo` }))).toMatch(/failing \(.*503/);
  const waiting = resolveRef(cache, { url: `${silent.url}/repo` }, main, { ...limits, timeoutMs: 100 });
  expect(await failureOf(waiting)).toMatch(/^GitOperationFailed: .*did not finish within 0.1s/);
});

test('a clone that is locked, corrupt or gone is made again, and an idle one is removed', async () => {
  const { repo, cache, folder } = await setUp();
  const remote = { url: `${(await serve(repo.handler)).url}/repo` };
  await read(cache, remote);
  const clone = join(folder, (await readdir(folder))[0] ?? '');
  const overwrite = async (subfolder: string) => {
    for (const name of await readdir(join(clone, subfolder))) {
      await rm(join(clone, subfolder, name));
      await writeFile(join(clone, subfolder, name), 'garbage');
    }
  };
  const mishaps = {
    lock: () => writeFile(join(clone, 'shallow.lock'), ''),
    packs: () => overwrite('objects/pack'),
    refs: () => overwrite('refs/fetched'),
    head: () => writeFile(join(clone, 'HEAD'), ''),
    wipe: () => rm(folder, { recursive: true }),
  };
  for (const [name, mishap] of Object.entries(mishaps)) {
    await mishap();
    const commit = await repo.commit({ 'a.txt': name });
    expect(await read(cache, remote)).toBe(`main@sha1:${commit} ${name}`);
  }

  await utimes(clone, 0, 0);
  await read(new GitCache(folder), { ...remote, username: 'another' });
  expect((await readdir(folder)).map((name) => join(folder, name))).not.toContain(clone);
});

test.runIf(existsSync('/dev/full'))('a full disk is named, and other clones make room', async () => {
  const { repo, commit, cache, folder } = await setUp();
  const remote = { url: `${(await serve(repo.handler)).url}/repo` };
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
  const remote = { url: `${(await serve(repo.handler)).url}/repo` };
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
  const remote = { url: `${(await serve(repo.handler)).url}/repo` };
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

import { expect, test } from 'vitest';
import type { RefSelector } from '../../../src/clients/git/refs.ts';
import { parseGitUrl } from '../../../src/clients/git/remote.ts';
import { serve } from '../http/serve.ts';
import { failureOf, main, read, setUp } from './support.ts';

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
    [{ commit: old, name: 'refs/heads/main' }, `refs/heads/main@sha1:${old} two`],
    [{ commit: one, ...main }, `main@sha1:${one} one`],
  ];
  for (const [selector, expected] of revisions) expect(await read(cache, remote, selector)).toBe(expected);

  const failures: Array<[RefSelector, RegExp]> = [
    [
      { branch: 'trunk' },
      /^GitOperationFailed: .* has no branch "trunk" \(it has main, master\)\. Push that branch/,
    ],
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

import { expect, runCommand, test } from '../support/index.ts';

test('the fault proxy fails the chosen requests and passes the rest', async ({ git, proxy }) => {
  const sha = await git.push({ 'a.txt': 'one' });
  const faulty = await proxy(git.url);
  const refs = `${faulty.through(git.url)}/info/refs?service=git-upload-pack`;
  faulty.inject({ status: 500 }, { when: /^POST/ });
  faulty.inject({ status: 429, headers: { 'retry-after': '1' } }, { times: 1 });
  faulty.inject('reset', { times: 1 });
  faulty.inject('lose-reply', { times: 1 });
  faulty.inject('hang', { times: 1 });

  expect((await fetch(refs)).headers.get('retry-after')).toBe('1');
  await expect(fetch(refs)).rejects.toThrow('fetch failed');
  await expect(fetch(refs)).rejects.toThrow('fetch failed');
  const hung = fetch(refs);
  await expect.poll(() => faulty.requests).toHaveLength(4);
  faulty.dropConnections();
  await expect(hung).rejects.toThrow('fetch failed');

  await expect(runCommand('git', ['ls-remote', faulty.through(git.url)])).rejects.toThrow('500');
  faulty.clearFaults();
  expect(await runCommand('git', ['ls-remote', faulty.through(git.url)])).toMatch(sha);
});

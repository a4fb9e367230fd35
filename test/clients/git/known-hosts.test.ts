import { GitCache } from '../../../src/clients/git/cache.ts';
import { knownHostsForOpenSsh } from '../../../src/clients/git/known-hosts.ts';
import { expect, labTest } from '../../support/index.ts';
import { socksProxy } from './socks-proxy.ts';
import { failureOf, read } from './support.ts';

const test = labTest({ controller: false });

test.for([
  ['[git.test]:22 ssh-rsa AAAA', 'git.test ssh-rsa AAAA'],
  ['git.test:22,git.test:2222 ssh-rsa AAAA a:1', 'git.test,[git.test]:2222 ssh-rsa AAAA a:1'],
  [
    '@cert-authority *.test:2222,!old.test:2222 ssh-rsa AAAA',
    '@cert-authority [*.test]:2222,![old.test]:2222 ssh-rsa AAAA',
  ],
  ['\uFEFF[::1]:22 ssh-rsa AAAA\r\n# git.test:22 SSH-2.0', '::1 ssh-rsa AAAA\n# git.test:22 SSH-2.0'],
  ['fd00::22 ssh-rsa AAAA', 'fd00::22 ssh-rsa AAAA'],
  ['|1|c2FsdA==|aGFzaA== ssh-rsa AAAA', '|1|c2FsdA==|aGFzaA== ssh-rsa AAAA'],
])('%j is given to OpenSSH as %j', ([given = '', expected]) => {
  expect(knownHostsForOpenSsh(given)).toBe(`${expected}\n`);
});

test("ssh accepts Go's spellings of a host and port, and not another port's key", async ({ git, folder }) => {
  await git.push({ 'a.txt': 'one' });
  const { identity, known_hosts } = await git.sshCredentials();
  const { port, pathname, username } = new URL(git.sshUrl);
  // The proxy leads every name and port to the lab's server.
  const proxy = (await socksProxy({ username: 'ann', password: 'pw' }, Number(port))).url.replace(
    '//',
    '//ann:pw@',
  );
  const fetch = (server: string, knownAs: string) => {
    const ssh = { privateKey: identity, knownHosts: known_hosts.replace(/^\S+/gm, knownAs) };
    return failureOf(
      read(new GitCache(folder), { url: `ssh://${username}@${server}${pathname}`, ssh, proxy }),
    );
  };
  expect(await fetch('git.test', '[git.test]:22')).toBe('no failure');
  expect(await fetch('git.test:2222', 'git.test:2222')).toBe('no failure');
  expect(await fetch('git.test', 'git.test:2222')).toMatch('not in known_hosts');
});

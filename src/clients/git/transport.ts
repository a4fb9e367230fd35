import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { guardAt, UNGUARDED, withoutTrust } from '../../base/address-guard.ts';
import { Failure, unsupported } from '../../base/failure.ts';
import { withTempDir } from '../../base/temp-dir.ts';
import { requireTool } from '../exec/tools.ts';
import { basicAuth } from '../http/client.ts';
import { checkProxiedHost } from '../http/guarded-dial.ts';
import { withoutBrackets } from '../http/proxy.ts';
import { httpRouteConfig } from './http-route.ts';
import { type GitAddress, type GitRemote, isSshUser } from './remote.ts';
import { writeSshKey } from './ssh-key.ts';
import { withDirectTunnel, withSocksTunnel } from './tunnel.ts';

/** What one `git` process needs to reach a remote. None of it appears in arguments. */
export interface GitTransport {
  config: Record<string, string | undefined>;
  env: Record<string, string | undefined>;
}

/** Provides a remote's credentials while `task` runs. Those that must be files go in a private folder. */
export async function withTransport<T>(
  remote: GitRemote,
  address: GitAddress,
  signal: AbortSignal,
  task: (transport: GitTransport) => Promise<T>,
): Promise<T> {
  if (address.transport === 'ssh') {
    const viaPort = (tunnelPort?: number) =>
      withTempDir('ssh', async (folder) =>
        task(await sshTransport(remote, address, { folder, tunnelPort, signal })),
      );
    const target = { host: address.host, port: address.port ?? 22 };
    const guard = guardAt(remote.guard, `${target.host}:${target.port}`);
    // Even a trusted server gets the tunnel, since Git can find another host in the path of an SSH URL.
    if (!remote.proxy)
      return remote.guard === UNGUARDED ? viaPort() : withDirectTunnel(target, guard, viaPort);
    if (!remote.proxy.startsWith('socks5:'))
      throw unsupported('an HTTP proxy for an SSH URL', 'Use a socks5:// proxy, or an https:// URL');
    checkProxiedHost(target.host, guard);
    return withSocksTunnel(new URL(remote.proxy), withoutTrust(remote.guard), target, viaPort);
  }
  const route = await httpRouteConfig(remote, new URL(address.url), signal);
  if (!remote.tls) return task(httpTransport(remote, address, route));
  const { tls } = remote;
  return withTempDir('tls', async (folder) =>
    task(httpTransport(remote, address, { ...route, ...(await tlsFiles(tls, folder)) })),
  );
}

/** The values that must not appear in a message about this remote. */
export function secretsOf(remote: GitRemote, address: GitAddress): string[] {
  const header = authorization(remote, address)?.split(' ')[1];
  return [remote.password, address.password, remote.ssh?.passphrase, header].flatMap((value) => value ?? []);
}

function authorization(remote: GitRemote, address: GitAddress): string | undefined {
  if (remote.bearerToken) return `Bearer ${remote.bearerToken.trim()}`;
  const username = remote.username ?? address.username;
  const password = remote.password ?? address.password;
  if (!username && !password) return undefined;
  return basicAuth(username ?? '', password ?? '');
}

/** After a redirect, git sends its headers and client certificate to the new host. */
export function sendsCredentials(remote: GitRemote, address: GitAddress): boolean {
  return Boolean(authorization(remote, address) || remote.tls?.cert);
}

function httpTransport(remote: GitRemote, address: GitAddress, config: GitTransport['config']): GitTransport {
  const header = authorization(remote, address);
  if (header && /\p{Cc}/u.test(header)) {
    throw new Failure('AuthenticationFailed', 'the bearer token holds a line break or control character', {
      fix: 'Put the token alone in the Secret',
    });
  }
  const mayFollowRedirects = remote.guard === UNGUARDED && !sendsCredentials(remote, address);
  return {
    config: {
      'http.sslCAInfo': process.env.SSL_CERT_FILE,
      'http.sslCAPath': process.env.SSL_CERT_DIR,
      ...config,
      'http.extraHeader': header && `Authorization: ${header}`,
      'http.followRedirects': mayFollowRedirects ? 'initial' : 'false',
      'http.proxyAuthMethod': 'basic',
    },
    env: {},
  };
}

async function tlsFiles(tls: NonNullable<GitRemote['tls']>, folder: string): Promise<GitTransport['config']> {
  const contents = {
    'http.sslCAInfo': tls.ca && [tls.ca, ...rootCertificates].join('\n'),
    'http.sslCert': tls.cert,
    'http.sslKey': tls.key,
  };
  const config: GitTransport['config'] = {};
  for (const [setting, pem] of Object.entries(contents)) {
    if (!pem) continue;
    const path = join(folder, `${setting}.pem`);
    await writeFile(path, pem, { mode: 0o600 });
    config[setting] = path;
  }
  return config;
}

async function sshTransport(
  remote: GitRemote,
  { host, port }: GitAddress,
  { folder, tunnelPort, signal }: { folder: string; tunnelPort?: number; signal: AbortSignal },
): Promise<GitTransport> {
  const { ssh, username = 'git' } = remote;
  if (!ssh?.privateKey || !ssh.knownHosts) {
    throw new Failure('AuthenticationFailed', "an SSH URL needs a private key and the server's host keys", {
      code: 'SshKeyMissing',
      fix: 'Name a Secret that holds identity and known_hosts, or use an https:// URL',
    });
  }
  requireTool('ssh');
  const path = (name: string) => join(folder, name);
  const knownAs = port ? `[${withoutBrackets(host)}]:${port}` : withoutBrackets(host);
  const settings = [
    `User ${isSshUser(username) ? username : 'git'}`,
    `IdentityFile "${path('key')}"`,
    `UserKnownHostsFile "${path('known_hosts')}"`,
    'GlobalKnownHostsFile /dev/null',
    'StrictHostKeyChecking yes',
    'UpdateHostKeys no',
    'IdentitiesOnly yes',
    'IdentityAgent none',
    'PreferredAuthentications publickey',
    'BatchMode yes',
    'LogLevel ERROR',
    ...(tunnelPort ? ['HostName 127.0.0.1', `HostKeyAlias ${knownAs}`] : []),
  ];
  await writeFile(path('config'), `${settings.join('\n')}\n`);
  await writeFile(path('known_hosts'), `${ssh.knownHosts.replaceAll('\r\n', '\n')}\n`);
  await writeSshKey(path('key'), ssh, signal);
  // Of several ports, ssh takes the first, and git adds the URL's after ours.
  const command = `ssh -F "$SSH_SETTINGS"${tunnelPort ? ` -p ${tunnelPort}` : ''}`;
  return {
    config: {},
    env: { GIT_SSH_COMMAND: command, GIT_SSH_VARIANT: 'ssh', SSH_SETTINGS: path('config') },
  };
}

import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { guardAt, UNGUARDED, withoutTrust } from '../../base/address-guard.ts';
import { Failure } from '../../base/failure.ts';
import { withTempDir } from '../../base/temp-dir.ts';
import { requireTool } from '../exec/tools.ts';
import { basicAuth } from '../http/client.ts';
import { checkProxiedHost } from '../http/guarded-dial.ts';
import { withoutBrackets } from '../http/proxy.ts';
import { NO_ROOTS_FOLDER, withRootsFile } from '../http/roots.ts';
import { parseProxy } from '../http/route.ts';
import { httpRouteConfig } from './http-route.ts';
import { knownHostsForOpenSsh } from './known-hosts.ts';
import { type GitAddress, type GitRemote, isSshUser } from './remote.ts';
import { sshAlgorithmSettings } from './ssh-algorithms.ts';
import { writeSshKey } from './ssh-key.ts';
import { withTunnel } from './tunnel.ts';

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
    if (remote.ownSsh) return task(ownSshTransport(process.env));
    const viaPort = (tunnelPort?: number) =>
      withTempDir('ssh', async (folder) =>
        task(await sshTransport(remote, address, { folder, tunnelPort, signal })),
      );
    const target = { host: address.host, port: address.port ?? 22 };
    const guard = guardAt(remote.guard, `${target.host}:${target.port}`);
    // Even a trusted server gets the tunnel, since Git can find another host in the path of an SSH URL.
    if (!remote.proxy) return remote.guard === UNGUARDED ? viaPort() : withTunnel(target, { guard }, viaPort);
    checkProxiedHost(target.host, guard);
    const route = {
      proxy: parseProxy(remote.proxy),
      guard: withoutTrust(remote.guard),
      proxyCa: remote.tls?.ca,
    };
    return withTunnel(target, route, viaPort);
  }
  const route = await httpRouteConfig(remote, new URL(address.url), signal);
  // Plain HTTP needs the roots too, since it may redirect to HTTPS or go through an HTTPS proxy.
  return withTlsConfig(remote.tls ?? {}, (tls) => task(httpTransport(remote, address, { ...route, ...tls })));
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
      ...config,
      'http.extraHeader': header && `Authorization: ${header}`,
      'http.followRedirects': mayFollowRedirects ? 'initial' : 'false',
      'http.proxyAuthMethod': 'basic',
    },
    env: {},
  };
}

function withTlsConfig<T>(
  { ca, cert, key }: NonNullable<GitRemote['tls']>,
  task: (config: GitTransport['config']) => Promise<T>,
): Promise<T> {
  return withRootsFile(ca, (roots) => {
    const trust = {
      'http.sslCAInfo': roots,
      'http.proxySSLCAInfo': roots,
      'http.sslCAPath': roots && NO_ROOTS_FOLDER,
    };
    if (!cert || !key) return task(trust);
    return withTempDir('tls', async (folder) => {
      const files = { 'http.sslCert': join(folder, 'cert.pem'), 'http.sslKey': join(folder, 'key.pem') };
      await writeFile(files['http.sslCert'], cert, { mode: 0o600 });
      await writeFile(files['http.sslKey'], key, { mode: 0o600 });
      return task({ ...trust, ...files });
    });
  });
}

/** Of several values for an option, ssh takes the first. So ours go right after the program's name. */
export function ownSshTransport({ GIT_SSH_COMMAND, SSH_AUTH_SOCK }: NodeJS.ProcessEnv): GitTransport {
  const options = '-o StrictHostKeyChecking=yes -o BatchMode=yes -o ForwardAgent=no';
  const command = (GIT_SSH_COMMAND?.trim() || 'ssh').replace(
    /(?<=(?:^|[\s/])ssh["']?)(?=\s|$)|$/,
    ` ${options}`,
  );
  return { config: {}, env: { GIT_SSH_COMMAND: command, GIT_SSH_VARIANT: 'ssh', SSH_AUTH_SOCK } };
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
    // At that level, ssh wouldn't say that it shares no algorithm with the server.
    'IgnoreUnknown LogVerbose',
    'LogVerbose packet.c:sshpkt_vfatal():*',
    ...(await sshAlgorithmSettings(signal)),
    ...(tunnelPort ? ['HostName 127.0.0.1', `HostKeyAlias ${knownAs}`] : []),
  ];
  await writeFile(path('config'), `${settings.join('\n')}\n`);
  await writeFile(path('known_hosts'), knownHostsForOpenSsh(ssh.knownHosts));
  await writeSshKey(path('key'), ssh, signal);
  // Of several ports, ssh takes the first, and git adds the URL's after ours.
  const command = `ssh -F "$SSH_SETTINGS"${tunnelPort ? ` -p ${tunnelPort}` : ''}`;
  return {
    config: {},
    env: { GIT_SSH_COMMAND: command, GIT_SSH_VARIANT: 'ssh', SSH_SETTINGS: path('config') },
  };
}

import { unescape as percentDecode } from 'node:querystring';
import type { AddressGuard } from '../../base/address-guard.ts';
import { fingerprint } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';

/** A repository's URL and connection settings. The URL's scheme decides which of the other fields apply. */
export interface GitRemote {
  /** `https://…`, `http://…`, `ssh://…` or `user@host:path`. */
  url: string;
  /** That of whoever chose `url` and `proxy`. */
  guard: AddressGuard;
  username?: string;
  password?: string;
  bearerToken?: string;
  ssh?: { privateKey: string; knownHosts: string; passphrase?: string };
  /** In place of `ssh`: the keys, agent and known hosts of the user who runs this process. Never for a tenant. */
  ownSsh?: boolean;
  /** PEM. `ca` is trusted beside the host's roots. */
  tls?: { ca?: string; cert?: string; key?: string };
  /** An http, https or socks5 URL, with its user and password if it has any. */
  proxy?: string;
  /** A stable ID for credentials that rotate, such as an app's tokens, so that they reuse one clone. */
  identity?: string;
}

/** A checked URL that is safe to show and to hand to `git`. */
export interface GitAddress {
  /** Without a password. */
  url: string;
  transport: 'http' | 'ssh';
  host: string;
  /** Absent for the scheme's default port. */
  port?: number;
  /** Scheme, host and port: what credentials are bound to. */
  origin: string;
  username?: string;
  password?: string;
}

const SCP_STYLE = /^(?:(\w[\w.+-]*)@)?(\w[\w.-]*):(?!\/\/|[:-])([\w~/.%+=@, -]+)$/;
const HOST = /^(?:\w[\w.-]*|\[[\da-f:.]+\])$/i;

export function parseGitUrl(text: string): GitAddress {
  const [, scpUser, scpHost] = SCP_STYLE.exec(text) ?? [];
  if (scpHost) {
    return { url: text, transport: 'ssh', host: scpHost, origin: `ssh://${scpHost}`, username: scpUser };
  }
  const url = URL.canParse(text) && !/\p{Cc}/u.test(text) ? new URL(text) : undefined;
  if (!url || !['http:', 'https:', 'ssh:'].includes(url.protocol) || !HOST.test(url.hostname)) {
    throw invalidUrl(text);
  }
  const [username, password] = [url.username, url.password].map((part) => decoded(part, text));
  const transport = url.protocol === 'ssh:' ? 'ssh' : 'http';
  if (transport === 'ssh' && username && !isSshUser(username)) throw invalidUrl(text);
  url.password = '';
  if (transport === 'http') url.username = '';
  const port = (transport === 'ssh' && url.port === '22' ? 0 : Number(url.port)) || undefined;
  const origin = `${url.protocol}//${port ? url.host : url.hostname}`;
  return { url: url.href, transport, host: url.hostname, port, origin, username, password };
}

/** The segments of a repository's path on its host, without `.git`. */
export function pathSegmentsOf({ url }: GitAddress): string[] {
  const path = url.includes('://') ? new URL(url).pathname : url.replace(/^[^:]*:/, '');
  return path
    .replace(/(?:\.git)?\/*$/, '')
    .split('/')
    .filter(Boolean)
    .map((part) => percentDecode(part));
}

/** Whether two URLs name one repository, as when it is read over HTTPS and written over SSH. */
export function isSameRepository(url: string, otherUrl: string): boolean {
  const [one, other] = [parseGitUrl(url), parseGitUrl(otherUrl)];
  const nameOf = (address: GitAddress) => [address.host, ...pathSegmentsOf(address)].join('/').toLowerCase();
  return nameOf(one) === nameOf(other) && (one.transport !== other.transport || one.port === other.port);
}

export function isSshUser(name: string): boolean {
  return /^\w[\w.+@-]*$/.test(name);
}

function decoded(part: string, url: string): string | undefined {
  try {
    return decodeURIComponent(part) || undefined;
  } catch {
    throw invalidUrl(url);
  }
}

function invalidUrl(text: string): Failure {
  const shown = text.replace(/\/\/.*@/s, '//');
  return new Failure('URLInvalid', `${JSON.stringify(shown)} is not the URL of a Git repository`, {
    fix: 'Write https://host/path or ssh://git@host/path, with a slash and not a colon before the path',
    terminal: true,
  });
}

/** Equal only for the same repository reached with the same rights, so one tenant's clone never serves another. */
export function remoteKey(remote: GitRemote): string {
  return fingerprint(
    remote.identity
      ? { ...remote, username: undefined, password: undefined, bearerToken: undefined }
      : remote,
  );
}

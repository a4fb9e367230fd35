import type { Failure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { confinePath } from '../../../base/paths.ts';
import type { GitRemote } from '../../../clients/git/remote.ts';
import { BuildFailure } from './failures.ts';

export interface RepositoryAddress {
  url: string;
  /** A branch, tag or commit; the default branch if absent. */
  ref: string | undefined;
  path: string;
  /** False with `?submodules=false`. */
  submodules: boolean;
}

export interface RemoteTree extends FileTree {
  /** The path without symlinks. Undefined if one leads nowhere. */
  realPath?(path: string): string | undefined;
}

/** Thrown by a `RemoteTree` for a path in a submodule. After `fetch`, the same call goes further. */
export class UnfetchedSubmodule extends Error {
  readonly fetch: () => Promise<void>;

  constructor(fetch: () => Promise<void>) {
    super('a submodule has not been fetched');
    this.fetch = fetch;
  }
}

/** The logins to try for an SSH URL, in order, and at least one. A Failure says why one is not available. */
export type SshLogins = (url: string) => Promise<Array<GitRemote | Failure>>;

/** How a build gets what lies outside its source. `undefined` leaves the remote out of the build. */
export interface RemoteFetcher {
  repository(
    address: RepositoryAddress,
    signal: AbortSignal,
    logins?: SshLogins,
  ): Promise<RemoteTree | undefined>;
  file(url: string, signal: AbortSignal): Promise<Buffer | undefined>;
}

export function isHttpUrl(reference: string): boolean {
  return /^https?:/i.test(reference);
}

/** Whether kustomize would fetch this rather than read it. */
export function isRemote(reference: string): boolean {
  return /^(?:git::|https?:|(?:ssh|file):\/\/|github\.com[/:]|[a-z][a-z0-9-]*@[^/:]*[/:])/i.test(reference);
}

/** What a remote entry of `resources` refers to, judged by its text alone. */
export function remoteKind(reference: string): 'file' | 'repository' | 'either' {
  if (!isHttpUrl(reference)) return 'repository';
  if (/\.(?:ya?ml|json)(?:$|[?#])/i.test(reference)) return 'file';
  return /[^:]\/\/|\.git(?:$|[/?])|\/_git\/|[?&](?:ref|version)=/.test(reference) ? 'repository' : 'either';
}

const SERVER_AND_PATH =
  /^((?:https?|ssh):\/\/[^/]+\/|(?:[a-z][a-z0-9-]*@[^/:]+|github\.com)[/:])(.+?)(?:\?(.*))?$/i;

/** Splits an address into repository and folder. The first match is used. */
const REPOSITORY_AND_FOLDER = [
  /^(.*?_git\/[^/]+)(.*)$/,
  /^(.+?)\/\/(.*)$/,
  /^(.+?\.git)(\/.*|)$/,
  /^([^/]+\/[^/]+)(.*)$/,
];

export function parseRepositoryAddress(reference: string): RepositoryAddress {
  const address = reference.replace(/^git::/i, '');
  if (/^file:/i.test(address)) {
    // It could name any repository on Fairlead's disk, such as the clone of another tenant's source.
    throw new BuildFailure("a file:// base lies outside the source, on Fairlead's own disk", {
      fix: 'Use a relative path, or an https:// or ssh:// URL',
    });
  }
  const [, server = '', rest = '', query] = SERVER_AND_PATH.exec(address) ?? [];
  const [, repository, folder = ''] =
    REPOSITORY_AND_FOLDER.map((rule) => rule.exec(rest)).find(Boolean) ?? [];
  if (!repository) {
    throw new BuildFailure('this is not the address of a repository', {
      fix: 'Write it as https://host/owner/repository//folder?ref=v1.0.0',
    });
  }
  const options = new URLSearchParams(query);
  return {
    url:
      server.replace(/^github\.com[/:]$/i, 'https://github.com/').replace(/^([^/]+)\/$/, '$1:') + repository,
    ref: options.get('ref') || options.get('version') || undefined,
    path: confinePath(folder.replace(/^\/+/, '')),
    submodules: !/^(?:0|f|F|false|False|FALSE)$/.test(options.get('submodules') ?? ''),
  };
}

/** Only a full commit hash is immutable. */
export function isPinned({ ref = '' }: Pick<RepositoryAddress, 'ref'>): boolean {
  return /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/.test(ref);
}

import type { AddressGuard } from '../../base/address-guard.ts';
import { Failure } from '../../base/failure.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { truncateMiddle } from '../../base/text.ts';
import type { GitLimits } from '../git/connection.ts';
import { type GitAddress, type GitRemote, parseGitUrl, pathSegmentsOf } from '../git/remote.ts';
import { basicAuth } from '../http/client.ts';
import type { HttpConnectionOptions } from '../http/connection.ts';
import {
  type Forge,
  ForgeApi,
  type PullRequest,
  type PullRequestBranches,
  type PullRequestState,
  type PullRequestText,
} from './forge.ts';
import { gitea } from './gitea.ts';
import { github } from './github.ts';
import { gitlab } from './gitlab.ts';

const DRAFT = /^(?:(?:draft|wip):|\[(?:draft|wip)\]) */i;

const forges = { github, gitlab, gitea } satisfies Record<string, Forge>;
export type ForgeName = keyof typeof forges;

export function isForgeName(name: string): name is ForgeName {
  return Object.hasOwn(forges, name);
}

export interface ForgeAccess extends GitLimits {
  forge: ForgeName;
  remote: GitRemote;
  /** Replaces the remote's credentials. `address` requires a token, so Git credentials never go there. */
  apiCredentials?: {
    token: string;
    address?: string;
    guard: AddressGuard;
    connection?: HttpConnectionOptions;
  };
  mirrors: Mirrors;
}

export interface PullRequestChange {
  action: 'opened' | 'updated' | 'closed';
  send(): Promise<PullRequest>;
}

/** Manages the one pull request from a branch to its base. */
export class PullRequests {
  readonly #forge: Forge;
  readonly #api: ForgeApi;
  readonly #branches: PullRequestBranches;

  constructor(access: ForgeAccess, branches: PullRequestBranches) {
    this.#forge = forges[access.forge];
    this.#api = apiOf(access);
    this.#branches = branches;
  }

  /** Call before writing the branch, since `closedTip` decides whether the branch may be reset. */
  getState(): Promise<PullRequestState> {
    return this.#forge.getState(this.#api, this.#branches);
  }

  /** What makes the pull request match the commit message `proposal`, or closes it if there is none. */
  changeFor(open: PullRequest | undefined, proposal: string | undefined): PullRequestChange | undefined {
    const update = (request: PullRequest, change: PullRequestText | 'close') => async () => {
      await this.#forge.update(this.#api, request.number, change);
      return request;
    };
    if (proposal === undefined) return open && { action: 'closed', send: update(open, 'close') };
    const wanted = descriptionOf(proposal);
    if (!open) return { action: 'opened', send: () => this.#forge.open(this.#api, this.#branches, wanted) };
    // Users add a draft prefix to the title, and bots append to the body. Neither counts as a difference.
    const [draft = ''] = DRAFT.exec(open.title) ?? [];
    const isCurrent =
      open.title.replace(DRAFT, '') === wanted.title.replace(DRAFT, '') &&
      (wanted.body === '' || `${open.body.replaceAll('\r\n', '\n')}\n`.startsWith(`${wanted.body}\n`));
    if (isCurrent) return undefined;
    const description = { ...wanted, title: draft + wanted.title.replace(DRAFT, '') };
    return { action: 'updated', send: update({ ...open, ...description }, description) };
  }

  async addLabels({ number }: PullRequest, labels: readonly string[]): Promise<void> {
    if (labels.length > 0) await this.#forge.addLabels(this.#api, number, labels);
  }
}

function descriptionOf(message: string): PullRequestText {
  const [title = '', ...lines] = message.trim().split(/\r?\n/);
  // GitLab would run a line that starts with a slash, such as /merge, as a command of the token's owner.
  const body = lines.map((line) => line.replace(/^(\s*)\//, '$1\\/')).join('\n');
  return { title: truncateMiddle(title.trim(), 240), body: truncateMiddle(body.trim(), 60_000) };
}

/** Where a forge serves the repository at a Git URL: the root of its API, and the repository's path below that. */
export function locateRepository(name: ForgeName, url: string) {
  const address = parseGitUrl(url);
  const parts = pathSegmentsOf(address);
  const origin = address.transport === 'http' ? address.origin : `https://${address.host}`;
  // Gitea may be served under a subpath. On GitLab a subpath is indistinguishable from a group.
  const server = [origin, ...(name === 'gitea' ? parts.slice(0, -2) : [])].join('/');
  return { address, parts, apiRoot: forges[name].apiRoot(server), path: forges[name].repositoryPath(parts) };
}

function apiOf({ forge: name, remote, apiCredentials: own, mirrors, ...limits }: ForgeAccess): ForgeApi {
  const repository = mirrors.route(remote.url, remote.guard);
  const { address, parts, apiRoot, path } = locateRepository(name, repository.url);
  const { url: root, guard } = own?.address
    ? mirrors.route(own.address.replace(/\/+$/, ''), own.guard)
    : { ...repository, url: apiRoot };
  const connection = own?.address
    ? own.connection
    : { ...remote.tls, proxy: remote.proxy, ...own?.connection };
  const authorization = own ? `Bearer ${own.token}` : authorizationOf(name, remote, address);
  return new ForgeApi(parts, {
    ...limits,
    url: root + path,
    guard,
    connection,
    credentials: { authorization },
  });
}

function authorizationOf(forge: ForgeName, remote: GitRemote, address: GitAddress): string {
  const { bearerToken } = remote;
  const username = remote.username || address.username;
  const password = remote.password || address.password;
  // Gitea takes an account's password too; the others take only a token, which Git sends as the password.
  if (forge === 'gitea' && username && password && !bearerToken) return basicAuth(username, password);
  const token = bearerToken ?? password;
  if (token) return `Bearer ${token.trim()}`;
  throw new Failure(
    'AuthenticationFailed',
    'the Git credentials hold no token for the API of pull requests',
    {
      fix: 'Name a Secret with a token for it, or use HTTPS credentials',
    },
  );
}

import { unescape as percentDecode } from 'node:querystring';
import { Failure } from '../../base/failure.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { shorten } from '../../base/text.ts';
import type { GitLimits } from '../git/connection.ts';
import { type GitRemote, parseGitUrl } from '../git/remote.ts';
import { basicAuth } from '../http/client.ts';
import type { Connection } from '../http/connection.ts';
import {
  type Branches,
  type Description,
  type Forge,
  ForgeApi,
  type PullRequest,
  type Standing,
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
  /** In place of the remote's credentials. An address comes only with a token, so those never go elsewhere. */
  own?: { token: string; address?: string; connection?: Connection };
  mirrors: Mirrors;
}

export interface Kept {
  request: PullRequest;
  action: 'opened' | 'updated' | 'closed' | 'kept';
}

/** The one pull request from a branch to its base. */
export class PullRequests {
  readonly #forge: Forge;
  readonly #api: ForgeApi;
  readonly #branches: Branches;

  constructor(access: ForgeAccess, branches: Branches) {
    this.#forge = forges[access.forge];
    this.#api = apiOf(access);
    this.#branches = branches;
  }

  /** Ask before writing the branch: a spent tip may be replaced. */
  standing(): Promise<Standing> {
    return this.#forge.standing(this.#api, this.#branches);
  }

  /** Makes the open request say what the branch proposes, or closes it if the branch proposes nothing. */
  async keep(open: PullRequest | undefined, proposal: string | undefined): Promise<Kept | undefined> {
    if (proposal === undefined) {
      if (open) await this.#forge.update(this.#api, open.number, 'close');
      return open && { request: open, action: 'closed' };
    }
    const wanted = descriptionOf(proposal);
    if (!open)
      return { request: await this.#forge.open(this.#api, this.#branches, wanted), action: 'opened' };
    // People put a draft's mark before the title, and bots add to the body.
    const [draft = ''] = DRAFT.exec(open.title) ?? [];
    const isCurrent =
      open.title.replace(DRAFT, '') === wanted.title.replace(DRAFT, '') &&
      (wanted.body === '' || `${open.body.replaceAll('\r\n', '\n')}\n`.startsWith(`${wanted.body}\n`));
    if (isCurrent) return { request: open, action: 'kept' };
    const description = { ...wanted, title: draft + wanted.title.replace(DRAFT, '') };
    await this.#forge.update(this.#api, open.number, description);
    return { request: { ...open, ...description }, action: 'updated' };
  }

  async addLabels({ number }: PullRequest, labels: readonly string[]): Promise<void> {
    if (labels.length > 0) await this.#forge.addLabels(this.#api, number, labels);
  }
}

function descriptionOf(message: string): Description {
  const [title = '', ...lines] = message.trim().split(/\r?\n/);
  // GitLab would run a line that starts with a slash, such as /merge, as a command of the token's owner.
  const body = lines.map((line) => line.replace(/^(\s*)\//, '$1\\/')).join('\n');
  return { title: shorten(title.trim(), 240), body: shorten(body.trim(), 60_000) };
}

/** Where a forge serves the repository at a Git URL: the root of its API, and the repository's path below that. */
export function locateRepository(name: ForgeName, url: string) {
  const address = parseGitUrl(url);
  const path = address.url.includes('://')
    ? new URL(address.url).pathname
    : address.url.replace(/^[^:]*:/, '');
  const parts = path
    .replace(/(?:\.git)?\/*$/, '')
    .split('/')
    .filter(Boolean)
    .map((part) => percentDecode(part));

  const origin = address.transport === 'http' ? address.origin : `https://${address.host}`;
  // Gitea may be served below a path. On GitLab such a path can't be told from a group.
  const server = [origin, ...(name === 'gitea' ? parts.slice(0, -2) : [])].join('/');
  return { address, parts, apiRoot: forges[name].apiRoot(server), path: forges[name].repositoryPath(parts) };
}

function apiOf({ forge: name, remote, own, mirrors, ...limits }: ForgeAccess): ForgeApi {
  const { address, parts, apiRoot, path } = locateRepository(name, mirrors.rewrite(remote.url));
  const root = own?.address ? mirrors.rewrite(own.address.replace(/\/+$/, '')) : apiRoot;
  const connection = own?.address
    ? own.connection
    : { ...remote.tls, proxy: remote.proxy, ...own?.connection };
  const authorization = own
    ? `Bearer ${own.token}`
    : authorizationOf(name, { ...address, ...definedIn(remote) });
  return new ForgeApi(parts, {
    ...limits,
    url: root + path,
    connection,
    credentials: { authorization },
  });
}

type Login = Pick<GitRemote, 'username' | 'password' | 'bearerToken'>;

function definedIn({ username, password, bearerToken }: GitRemote): Login {
  return { ...(username && { username }), ...(password && { password }), bearerToken };
}

function authorizationOf(forge: ForgeName, { username, password, bearerToken }: Login): string {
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

import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { runCommand } from './command.ts';
import { basicAuth, type Credentials, type GiteaAddress, giteaApi } from './gitea.ts';
import { createSshKey, randomName } from './keys.ts';

export interface RepositoryOptions {
  private?: boolean;
  /** Default: `main`. */
  branch?: string;
  /**
   * Keeps Gitea's Git hooks, which pull requests, webhooks, branch protection and its web page
   * need. They start three programs on every push.
   */
  hooks?: boolean;
}

/** A file's content, a symbolic link, a submodule's commit, or null to delete a file or folder. */
export type FileChange = string | Uint8Array | { symlink: string } | { submodule: string } | null;

export interface PushOptions {
  /** A branch that doesn't exist yet starts from the default branch. */
  branch?: string;
  message?: string;
  /** `Name <address>` */
  author?: string;
}

export interface Commit {
  sha: string;
  /** `Name <address>` */
  author: string;
  message: string;
}

const person = { name: 'Lab', email: 'lab@example.com' };

/** A repository in Gitea. It is read and written directly on disk, with one git process per step. */
export class Repository {
  readonly name: string;
  readonly defaultBranch: string;
  readonly url: string;
  readonly sshUrl: string;
  readonly knownHosts: string;
  readonly credentials: Credentials;
  /** The bare repository on disk. */
  readonly folder: string;
  readonly #gitea: GiteaAddress;
  readonly #options: RepositoryOptions;

  constructor(gitea: GiteaAddress, name: string, options: RepositoryOptions = {}) {
    const path = `${gitea.username}/${name}.git`;
    this.name = name;
    this.defaultBranch = options.branch ?? 'main';
    this.url = `${gitea.url}/${path}`;
    this.sshUrl = `${gitea.sshUrl}/${path}`;
    this.knownHosts = gitea.knownHosts;
    this.credentials = { username: gitea.username, password: gitea.password };
    this.folder = join(gitea.repositories, path);
    this.#gitea = gitea;
    this.#options = options;
  }

  async create(): Promise<this> {
    const settings = { name: this.name, private: this.#options.private, default_branch: this.defaultBranch };
    await giteaApi(this.#gitea, 'POST', '/user/repos', settings);
    if (!this.#options.hooks) await rm(join(this.folder, 'hooks'), { recursive: true });
    return this;
  }

  /** Adds one commit, and returns its hash. It never undoes another writer's commit. */
  async commit(files: Readonly<Record<string, FileChange>>, options: PushOptions = {}): Promise<string> {
    const { branch = this.defaultBranch, message = `Change ${Object.keys(files)[0] ?? 'nothing'}` } = options;
    const { author = `${person.name} <${person.email}>` } = options;
    const ref = `refs/heads/${branch}`;
    for (;;) {
      const tips = await this.#refs('heads');
      const parent = tips.get(branch) ?? tips.get(this.defaultBranch);
      const stream = importStream(files, { message, author, parent });
      const sha = (await this.git(['fast-import', '--quiet'], stream)).trim();
      try {
        await this.#move(ref, sha, tips.get(branch) ?? '');
        return sha;
      } catch (error) {
        if ((await this.#refs('heads')).get(branch) === tips.get(branch)) throw error;
      }
    }
  }

  /** Creates a branch, or forces it to `from`. */
  async branch(name: string, from = this.defaultBranch): Promise<void> {
    await this.#move(`refs/heads/${name}`, await this.head(from));
  }

  /** With a message, the tag is annotated. */
  async tag(name: string, options: { from?: string; message?: string } = {}): Promise<void> {
    const { from = this.defaultBranch, message } = options;
    await this.git(['tag', '--force', ...(message ? ['--message', message] : []), name, from]);
  }

  async branches(): Promise<string[]> {
    return [...(await this.#refs('heads')).keys()];
  }

  async tags(): Promise<string[]> {
    return [...(await this.#refs('tags')).keys()];
  }

  async head(revision = this.defaultBranch): Promise<string> {
    return (await this.git(['rev-parse', '--verify', `${revision}^{commit}`])).trim();
  }

  /** Newest first. Takes a revision or a range. */
  async log(revision = this.defaultBranch): Promise<Commit[]> {
    const records = (await this.git(['log', '-z', '--format=%H%n%an <%ae>%n%B', revision, '--'])).split('\0');
    return records.filter(Boolean).map((record) => {
      const [sha = '', author = '', ...message] = record.split('\n');
      return { sha, author, message: message.join('\n').trimEnd() };
    });
  }

  read(path: string, revision = this.defaultBranch): Promise<string> {
    return this.git(['cat-file', 'blob', `${revision}:${path}`]);
  }

  async files(revision = this.defaultBranch): Promise<string[]> {
    return (await this.git(['ls-tree', '-r', '-z', '--name-only', revision])).split('\0').filter(Boolean);
  }

  /** The lines that differ, each after its `-` or `+`, by file. By default, those of the last commit. */
  async diff(from = `${this.defaultBranch}^`, to = this.defaultBranch): Promise<Record<string, string[]>> {
    const patch = await this.git(['diff', '--unified=0', '--no-renames', '--no-prefix', from, to, '--']);
    const sections = patch.split(/^diff --git /m).slice(1);
    return Object.fromEntries(
      sections.map((section) => {
        const [twice = '', ...lines] = section.split('\n');
        const hunks = lines.slice(lines.findIndex((line) => line.startsWith('@@')));
        return [twice.slice(0, (twice.length - 1) / 2), hunks.filter((line) => /^[-+]/.test(line))];
      }),
    );
  }

  /** Adds a deploy key that may write, and returns the fields of a Flux Secret for `sshUrl`. */
  async sshCredentials(): Promise<{ identity: string; known_hosts: string }> {
    const { privateKey, publicKey } = await createSshKey();
    await this.api('POST', '/keys', { title: randomName(), key: publicKey, read_only: false });
    return { identity: privateKey, known_hosts: this.knownHosts };
  }

  /** Calls Gitea's API for this repository: `/pulls`, `/hooks`, `/branch_protections`. */
  api(method: string, path: string, body?: object): Promise<unknown> {
    return giteaApi(this.#gitea, method, `/repos/${this.#gitea.username}/${this.name}${path}`, body);
  }

  /** Runs any Git command in the bare repository. */
  git(args: readonly string[], stdin?: string | Uint8Array): Promise<string> {
    const settings = {
      'user.name': person.name,
      'user.email': person.email,
      'core.fsync': 'none',
      'core.quotePath': 'false',
      'http.extraHeader': `Authorization: ${basicAuth(this.credentials)}`,
    };
    const flags = Object.entries(settings).flatMap(([key, value]) => ['-c', `${key}=${value}`]);
    return runCommand('git', ['--git-dir', this.folder, ...flags, ...args], { stdin });
  }

  /** `expected` is the hash that the ref must still have: empty if it must not exist. */
  async #move(ref: string, sha: string, expected?: string): Promise<void> {
    if (this.#options.hooks) {
      await this.git(['push', '--quiet', this.url, `${expected === undefined ? '+' : ''}${sha}:${ref}`]);
    } else {
      await this.git(['update-ref', ref, sha, ...(expected === undefined ? [] : [expected])]);
    }
  }

  async #refs(kind: 'heads' | 'tags'): Promise<Map<string, string>> {
    const lines = await this.git([
      'for-each-ref',
      '--format=%(objectname) %(refname:lstrip=2)',
      `refs/${kind}`,
    ]);
    return new Map([...lines.matchAll(/^(\S+) (.+)$/gm)].map(([, sha = '', name = '']) => [name, sha]));
  }
}

/** Input for `git fast-import` that stores one commit, prints its hash and moves no ref. */
function importStream(
  files: Readonly<Record<string, FileChange>>,
  { message, author, parent }: { message: string; author: string; parent?: string },
): Buffer {
  const parts = [
    'commit refs/lab/import\nmark :1\n',
    `committer ${author} ${Math.floor(Date.now() / 1000)} +0000\n`,
    ...data(message),
    parent ? `from ${parent}\n` : '',
    ...Object.entries(files).flatMap(([path, change]) => fileCommand(JSON.stringify(path), change)),
    '\nget-mark :1\nreset refs/lab/import\n\n',
  ];
  return Buffer.concat(parts.map((part) => (typeof part === 'string' ? Buffer.from(part) : part)));
}

function fileCommand(path: string, change: FileChange): (string | Uint8Array)[] {
  if (change === null) return [`D ${path}\n`];
  if (typeof change === 'string' || change instanceof Uint8Array)
    return [`M 100644 inline ${path}\n`, ...data(change)];
  if ('symlink' in change) return [`M 120000 inline ${path}\n`, ...data(change.symlink)];
  return [`M 160000 ${change.submodule} ${path}\n`];
}

function data(content: string | Uint8Array): (string | Uint8Array)[] {
  return [`data ${Buffer.byteLength(content)}\n`, content, '\n'];
}

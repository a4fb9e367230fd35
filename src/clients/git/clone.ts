import { sha256 } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import type { RunResult } from '../exec/run.ts';
import { type CommandOptions, type GitConnection, outputLimit } from './connection.ts';
import { DamagedClone } from './failures.ts';
import { checkedObjectId, checkedRef } from './names.ts';

export interface TreeItem {
  path: string;
  type: 'file' | 'symlink' | 'submodule';
  /** As git writes it, such as `100644`. */
  mode: string;
  /** The blob, or the submodule's commit. */
  id: string;
  size: number;
}

export interface FetchedCommit {
  commit: string;
  /** The tag object, if the reference is an annotated tag. */
  tag?: string;
}

/** Git's depth for "no limit". Unlike --unshallow, it also works on a clone that has full history. */
const FULL_DEPTH = 2 ** 31 - 1;
const LISTING_LIMIT = outputLimit(
  32,
  "the listing of the commit's files",
  'Keep the manifests in a repository with fewer files',
);
const FILES_LIMIT = outputLimit(
  512,
  'the content of the files to read',
  'Narrow the path, or move large files out of it',
);
const OBJECT_LIMIT = outputLimit(16, 'the commit or tag object', 'Make a new one with a shorter message');
const typeOfMode: Readonly<Record<string, TreeItem['type']>> = { '120000': 'symlink', '160000': 'submodule' };

/** Reads the objects of a repository on disk. */
export abstract class ObjectDatabase {
  /** Runs a git command with no network access. A failing exit code becomes a Failure. */
  abstract git(args: readonly string[], options?: CommandOptions): Promise<RunResult>;

  /** Every file, symlink and submodule of a commit or tree. The paths are untrusted: confine them. */
  async listTree(id: string): Promise<TreeItem[]> {
    const { stdout } = await this.git(
      ['ls-tree', '-r', '-l', '-z', '--full-tree', checkedObjectId(id)],
      LISTING_LIMIT,
    );
    return Array.from(rowsOf(stdout), (row) => {
      const [, mode = '', blob = '', size = '', path = ''] =
        /^(\d+) \w+ (\w+) +(\S+)\t(.*)$/s.exec(row) ?? [];
      if (size === 'BAD') throw new DamagedClone(`object ${blob} is missing`);
      return { path, mode, id: blob, type: typeOfMode[mode] ?? 'file', size: Number(size) || 0 };
    });
  }

  /** The content of blobs, commits or tags by id, read with one process. */
  async readObjects(ids: Iterable<string>, limit = FILES_LIMIT): Promise<Map<string, Buffer>> {
    const wanted = [...new Set(ids)].map(checkedObjectId);
    const objects = new Map<string, Buffer>();
    if (wanted.length === 0) return objects;
    const { stdout } = await this.git(['cat-file', '--batch', '--buffer'], {
      stdin: `${wanted.join('\n')}\n`,
      ...limit,
    });
    let offset = 0;
    for (const id of wanted) {
      const start = stdout.indexOf('\n', offset) + 1;
      const size = Number(stdout.toString('latin1', offset, start).split(' ')[2]);
      if (!Number.isInteger(size)) throw new DamagedClone(`object ${id} is missing`);
      objects.set(id, stdout.subarray(start, start + size));
      offset = start + size + 1;
    }
    return objects;
  }

  /** One small object, such as a commit. */
  async readObject(id: string): Promise<Buffer> {
    const [content = Buffer.alloc(0)] = (await this.readObjects([id], OBJECT_LIMIT)).values();
    return content;
  }
}

/** A bare repository, held under its lock. It may be new and empty each time, so fetch what you need. */
export class Clone extends ObjectDatabase {
  readonly folder: string;
  readonly #connection: GitConnection;

  constructor(folder: string, connection: GitConnection) {
    super();
    this.folder = folder;
    this.#connection = connection;
  }

  /** The remote's URL, safe to show in a message. */
  get url(): string {
    return this.#connection.url;
  }

  git(args: readonly string[], options?: CommandOptions): Promise<RunResult> {
    return this.#connection.local(this.folder, args, options);
  }

  /** Runs a git command that talks to the remote, which is named `origin`. */
  gitOnline(args: readonly string[], options?: CommandOptions): Promise<RunResult> {
    return this.#connection.online(this.folder, args, options);
  }

  /**
   * Fetches a full reference name or a commit hash, by default without its history.
   * If the clone already has it at the commit and tag in `known`, the server is not asked.
   */
  async fetch(
    source: string,
    options: { depth?: number | 'all'; known?: FetchedCommit } = {},
  ): Promise<FetchedCommit> {
    const { depth = 1, known } = options;
    const checked = /^[\da-f]{40}$/i.test(source) ? checkedObjectId(source) : checkedRef(source);
    // Hashed, because a stale refs/heads/a would conflict with a new refs/heads/a/b.
    const local = `refs/fetched/${sha256(checked)}`;
    const cached = known && (await this.#lookUp(local));
    if (cached && cached.commit === known.commit && cached.tag === known.tag) return cached;

    await this.fetchRefspecs([`+${checked}:${local}`], depth);
    const fetched = await this.#lookUp(local);
    if (fetched) return fetched;
    throw new Failure('GitOperationFailed', `${source} of ${this.url} does not point to a commit`, {
      fix: 'Name a branch, a tag of a commit, or a commit',
    });
  }

  async fetchRefspecs(refspecs: readonly string[], depth: number | 'all'): Promise<void> {
    const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--prune'];
    const deep = `--depth=${depth === 'all' ? FULL_DEPTH : depth}`;
    await this.gitOnline(['fetch', ...flags, deep, '--', 'origin', ...refspecs]);
  }

  async #lookUp(ref: string): Promise<FetchedCommit | undefined> {
    const { stdout } = await this.git(['cat-file', '--batch-check'], { stdin: `${ref}\n${ref}^{commit}\n` });
    const [, id, commit] = /^(\w{40}) \w+ \d+\n(\w{40}) commit /.exec(stdout.toString()) ?? [];
    if (!commit) return undefined;
    return id === commit ? { commit } : { commit, tag: id };
  }

  async has(commit: string): Promise<boolean> {
    const exists = ['cat-file', '-e', `${checkedObjectId(commit)}^{commit}`];
    return (await this.git(exists, { okCodes: [0, 1, 128] })).code === 0;
  }
}

/** Decodes each row separately: a retained slice of one big string would keep all of it in memory. */
function* rowsOf(listing: Buffer): Generator<string> {
  for (let start = 0, end = listing.indexOf(0); end >= 0; start = end + 1, end = listing.indexOf(0, start))
    yield listing.toString('utf8', start, end);
}

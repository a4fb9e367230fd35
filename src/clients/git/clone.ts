import { sha256 } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import type { RunResult } from '../exec/run.ts';
import { atMost, type CommandOptions, type Connection } from './connection.ts';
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

export interface Fetched {
  commit: string;
  /** The tag object, if the reference is an annotated tag. */
  tag?: string;
}

/** Git's own value for "no limit"; unlike --unshallow it also suits a clone that is already whole. */
const WHOLE_HISTORY = 2 ** 31 - 1;
const LISTING_LIMIT = atMost(
  32,
  "the listing of the commit's files",
  'Keep the manifests in a repository with fewer files',
);
const FILES_LIMIT = atMost(
  512,
  'the content of the files to read',
  'Narrow the path, or move large files out of it',
);
const OBJECT_LIMIT = atMost(16, 'the commit or tag object', 'Make a new one with a shorter message');
const typeOfMode: Readonly<Record<string, TreeItem['type']>> = { '120000': 'symlink', '160000': 'submodule' };

/** A bare repository, held under its lock. It may be new and empty each time, so fetch what you need. */
export class Clone {
  readonly folder: string;
  readonly #connection: Connection;

  constructor(folder: string, connection: Connection) {
    this.folder = folder;
    this.#connection = connection;
  }

  /** Where the remote is, fit for a message. */
  get url(): string {
    return this.#connection.url;
  }

  /** Runs any git command that stays on this machine. A bad exit becomes a Failure. */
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
  async fetch(source: string, options: { depth?: number | 'all'; known?: Fetched } = {}): Promise<Fetched> {
    const { depth = 1, known } = options;
    const checked = /^[\da-f]{40}$/i.test(source) ? checkedObjectId(source) : checkedRef(source);
    // Hashed, because refs/heads/a and refs/heads/a/b may each exist in their time.
    const local = `refs/fetched/${sha256(checked)}`;
    const held = known && (await this.#lookUp(local));
    if (held && held.commit === known.commit && held.tag === known.tag) return held;

    await this.fetchRefspecs([`+${checked}:${local}`], depth);
    const fetched = await this.#lookUp(local);
    if (fetched) return fetched;
    throw new Failure('GitOperationFailed', `${source} of ${this.url} does not point to a commit`, {
      fix: 'Name a branch, a tag of a commit, or a commit',
    });
  }

  async fetchRefspecs(refspecs: readonly string[], depth: number | 'all'): Promise<void> {
    const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--prune'];
    const deep = `--depth=${depth === 'all' ? WHOLE_HISTORY : depth}`;
    await this.gitOnline(['fetch', ...flags, deep, '--', 'origin', ...refspecs]);
  }

  async #lookUp(ref: string): Promise<Fetched | undefined> {
    const { stdout } = await this.git(['cat-file', '--batch-check'], { stdin: `${ref}\n${ref}^{commit}\n` });
    const [, id, commit] = /^(\w{40}) \w+ \d+\n(\w{40}) commit /.exec(stdout.toString()) ?? [];
    if (!commit) return undefined;
    return id === commit ? { commit } : { commit, tag: id };
  }

  async has(commit: string): Promise<boolean> {
    const exists = ['cat-file', '-e', `${checkedObjectId(commit)}^{commit}`];
    return (await this.git(exists, { okCodes: [0, 1, 128] })).code === 0;
  }

  /** Every file, symlink and submodule of a commit or tree. Paths are the repository's own: confine them. */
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

/** Each is decoded by itself. As a slice of one string, a file's id that is kept would keep the whole listing. */
function* rowsOf(listing: Buffer): Generator<string> {
  for (let start = 0, end = listing.indexOf(0); end >= 0; start = end + 1, end = listing.indexOf(0, start))
    yield listing.toString('utf8', start, end);
}

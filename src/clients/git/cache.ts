import { mkdir, readdir, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import { KeyedMutex } from '../../base/concurrency.ts';
import { Failure, messageOf } from '../../base/failure.ts';
import { Mirrors } from '../../base/mirrors.ts';
import { Clone } from './clone.ts';
import { GitConnection, type GitLimits, MAX_CLONE_BYTES, outputLimit } from './connection.ts';
import { DamagedClone, DISK_FULL } from './failures.ts';
import { type GitRemote, remoteKey } from './remote.ts';

const HOUR_MS = 3_600_000;
const MAX_IDLE_MS = 24 * HOUR_MS;
/** Each fetch adds a pack and its index. Cloning again costs one shallow fetch, and drops all garbage. */
const MAX_PACK_FILES = 300;
const REFS_LIMIT = outputLimit(16, 'the list of references', 'Name one branch or tag, or delete old ones');

/** Bare clones on disk, one for each URL and credential identity. Any of them may vanish at any time. */
export class GitCache {
  readonly #folder: string;
  readonly #mirrors: Mirrors;
  readonly #locks = new KeyedMutex();
  readonly #defaultBranches = new LRUCache<string, string>({ max: 1024, ttl: 60_000 });
  #sweptAt = 0;

  constructor(folder: string, mirrors = new Mirrors()) {
    this.#folder = resolve(folder);
    this.#mirrors = mirrors;
  }

  /** The remote's references that match, by full name; `<tag>^{}` is a tag's commit. It needs no clone and no lock. */
  async listRefs(remote: GitRemote, patterns: readonly string[], limits: GitLimits) {
    // Only these flags make the server filter; without them it sends a ref for every pull request.
    const filters = ['heads', 'tags'].filter((kind) => patterns.every((p) => p.startsWith(`refs/${kind}/`)));
    const args = ['ls-remote', ...filters.map((kind) => `--${kind}`), '--', 'origin', ...patterns];
    const connection = new GitConnection(remote, this.#mirrors, limits);
    const { stdout } = await connection.online(undefined, args, REFS_LIMIT);
    const rows = stdout.toString().matchAll(/^(\w+)\t(.+)$/gm);
    return new Map(Array.from(rows, ([, id = '', name = '']) => [name, id]));
  }

  /** The branch that the remote's HEAD points to. Cached for a minute, since many callers ask at once. */
  defaultBranch(remote: GitRemote, limits: GitLimits): Promise<string> {
    const key = `HEAD ${remoteKey(remote)}`;
    const ask = async () => {
      const known = this.#defaultBranches.get(key);
      if (known) return known;
      const args = ['ls-remote', '--symref', '--', 'origin', 'HEAD'];
      const { stdout } = await new GitConnection(remote, this.#mirrors, limits).online(undefined, args);
      const [, name] = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(stdout.toString()) ?? [];
      if (!name)
        throw new Failure('GitOperationFailed', 'the repository has no default branch', {
          code: 'BranchNotFound',
          fix: 'Name a branch',
        });
      this.#defaultBranches.set(key, name);
      return name;
    };
    return this.#locks.run(key, ask, limits.signal);
  }

  /** Runs `task` with the remote's clone locked. If the clone is damaged, `task` runs again on a new one. */
  async withClone<T>(remote: GitRemote, limits: GitLimits, task: (clone: Clone) => Promise<T>): Promise<T> {
    const connection = new GitConnection(remote, this.#mirrors, limits);
    const key = remoteKey(remote);
    const clone = new Clone(join(this.#folder, key), connection);
    if (Date.now() - this.#sweptAt > HOUR_MS) await this.#sweep(MAX_IDLE_MS);
    const attempt = async () => {
      await ensureBareRepository(clone.folder);
      return task(clone);
    };
    const attemptWithRecovery = async () => {
      try {
        return await attempt();
      } catch (error) {
        await throwIfPackTooLarge(clone, limits.maxFileBytes);
        const full = error instanceof Failure && error.reason === DISK_FULL;
        if (!full && !(error instanceof DamagedClone)) throw error;
        await remove(clone.folder);
        if (full) await this.#sweep(0);
        return attempt();
      }
    };
    return this.#locks.run(key, attemptWithRecovery, limits.signal);
  }

  /** Removes the clones that have been unused for `idleMs`. */
  async #sweep(idleMs: number): Promise<void> {
    this.#sweptAt = Date.now();
    for (const key of await namesIn(this.#folder)) {
      const folder = join(this.#folder, key);
      const usedAt = (await stat(folder).catch(() => undefined))?.mtimeMs ?? 0;
      if (!/^[\da-f]{64}$/.test(key) || this.#locks.isLocked(key) || Date.now() - usedAt < idleMs) continue;
      await this.#locks.run(key, () => remove(folder));
    }
  }
}

/** Git accepts any folder with HEAD, objects and refs as a bare repository, so `git init` isn't needed. */
async function ensureBareRepository(folder: string): Promise<void> {
  try {
    if (await isReusable(folder)) return await utimes(folder, new Date(), new Date());
    await remove(folder);
    await mkdir(join(folder, 'objects', 'pack'), { recursive: true, mode: 0o700 });
    await mkdir(join(folder, 'refs'));
    await writeFile(join(folder, 'HEAD'), 'ref: refs/heads/unborn\n');
    await writeFile(join(folder, 'config'), '[core]\n\trepositoryformatversion = 0\n\tbare = true\n');
  } catch (error) {
    throw new Failure(DISK_FULL, `cannot make a clone on disk: ${messageOf(error)}`, {
      fix: 'Check that the volume behind --storage-path is writable and has room',
      cause: error,
    });
  }
}

async function isReusable(folder: string): Promise<boolean> {
  const files = await packFiles(folder);
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  const isSmall = files.length <= MAX_PACK_FILES && bytes <= MAX_CLONE_BYTES;
  return files.length > 0 && isSmall && !files.some(({ isPartial }) => isPartial);
}

/** Git doesn't report that a pack hit the file size limit, but the partial pack on disk shows it. */
async function throwIfPackTooLarge(clone: Clone, maxBytes = MAX_CLONE_BYTES): Promise<void> {
  if (!(await packFiles(clone.folder)).some(({ isPartial, size }) => isPartial && size >= maxBytes)) return;
  await remove(clone.folder);
  throw new Failure('LimitExceeded', `${clone.url} sent more than ${maxBytes / 1024 ** 2} MiB in one fetch`, {
    fix: 'Keep the manifests in a smaller repository, or publish them to an OCI registry',
  });
}

async function packFiles(clone: string): Promise<Array<{ size: number; isPartial: boolean }>> {
  const folder = join(clone, 'objects', 'pack');
  const describe = async (name: string) => ({
    size: (await stat(join(folder, name)).catch(() => undefined))?.size ?? 0,
    isPartial: name.startsWith('tmp_'),
  });
  return Promise.all((await namesIn(folder)).map(describe));
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
}

function remove(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true, maxRetries: 3 });
}

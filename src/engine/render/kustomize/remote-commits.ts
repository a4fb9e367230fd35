import { LRUCache } from 'lru-cache';
import { Failure } from '../../../base/failure.ts';
import type { GitCache } from '../../../clients/git/cache.ts';
import type { Clone, TreeItem } from '../../../clients/git/clone.ts';
import { DamagedClone } from '../../../clients/git/failures.ts';
import { fetchRef, type ResolvedRef } from '../../../clients/git/refs.ts';
import { type GitRemote, remoteKey } from '../../../clients/git/remote.ts';
import { submoduleUrls } from '../../../clients/git/submodules.ts';
import { joinPath, parentOf } from '../../artifacts/memory-tree.ts';
import { limits, MIB } from './limits.ts';
import type { CommitListing, RemoteCommit, Submodule } from './remote-tree.ts';

/** Small files near each other are read together, so that a small repository costs one process. */
const READ_AHEAD = { names: 1000, bytes: 2 * MIB, bytesEach: 64 * 1024 };
const MAX_LINK_BYTES = 4096;
/** About what a file of a listing takes in memory. */
const ENTRY_BYTES = 256;

/** Reads commits from their clones a few files at a time, and keeps recent listings and files in memory. */
export class RemoteCommits {
  readonly #git: GitCache;
  readonly #listings: LRUCache<string, CommitListing>;
  readonly #blobs: LRUCache<string, Buffer>;

  /** `maxFiles` bounds all listings together. Without `idleMs`, only newer entries push one out. */
  constructor(git: GitCache, { maxFiles, idleMs }: { maxFiles: number; idleMs?: number }) {
    const expiry = { ttl: idleMs, ttlAutopurge: idleMs !== undefined };
    this.#git = git;
    this.#listings = new LRUCache({
      ...expiry,
      maxSize: maxFiles,
      sizeCalculation: ({ files, links }) =>
        [...links.values()].reduce(
          (size, target) => size + Math.ceil(target.length / ENTRY_BYTES),
          files.size + 1,
        ),
    });
    this.#blobs = new LRUCache({
      ...expiry,
      maxSize: 16 * MIB,
      sizeCalculation: (blob) => blob.length + 256,
    });
  }

  /** Opening and reading take the clone's lock, so neither may be called while that is held. */
  async open(
    remote: GitRemote,
    wanted: ResolvedRef,
    signal: AbortSignal,
    fetchSubmodule: RemoteCommit['fetchSubmodule'],
  ): Promise<RemoteCommit> {
    // It holds the login, so what one key fetched is never served to another.
    const scope = remoteKey(remote);
    const key = `${scope} ${wanted.commit}`;
    /** Whoever held the lock before may have loaded the same thing. */
    const cachedOr = async <T>(cached: () => T | undefined, load: (clone: Clone) => Promise<T>) =>
      cached() ?? this.#git.withClone(remote, { signal }, async (clone) => cached() ?? load(clone));
    const fetch = async (clone: Clone) => {
      // The branch or tag may have moved on since it was listed.
      if ((await fetchRef(clone, wanted)).commit !== wanted.commit)
        await fetchRef(clone, { commit: wanted.commit });
    };
    const listing = await cachedOr(
      () => this.#listings.get(key),
      async (clone) => {
        await fetch(clone);
        const listed = await listingOf(clone, wanted.commit);
        this.#listings.set(key, listed);
        return listed;
      },
    );
    const load = async (clone: Clone, path: string, id: string) => {
      const ids = [...neighboursOf(path, listing).filter((one) => !this.#blobs.has(`${scope} ${one}`)), id];
      const read = () => clone.readObjects(ids);
      // The clone may have been replaced since the commit was listed.
      const blobs = await read().catch((error: unknown) =>
        error instanceof DamagedClone ? fetch(clone).then(read) : Promise.reject(error),
      );
      // Copied, because a slice would keep the whole batch in memory.
      for (const [blobId, blob] of blobs) this.#blobs.set(`${scope} ${blobId}`, Buffer.from(blob));
      return blobs.get(id) ?? Buffer.alloc(0);
    };
    const read = (path: string) => {
      const id = listing.files.get(path)?.id ?? '';
      return cachedOr(
        () => this.#blobs.get(`${scope} ${id}`),
        (clone) => load(clone, path, id),
      );
    };
    return { url: remote.url, listing, read, fetchSubmodule };
  }
}

async function listingOf(clone: Clone, commit: string): Promise<CommitListing> {
  const items = await clone.listTree(commit);
  const files = new Map(items.filter(({ type }) => type === 'file').map((item) => [item.path, item]));
  const folders = new Map([['', new Set<string>()]]);
  for (const item of items) {
    for (let path = item.path; path !== ''; path = parentOf(path)) {
      const names = folders.get(parentOf(path)) ?? new Set();
      folders.set(parentOf(path), names.add(path.slice(path.lastIndexOf('/') + 1)));
    }
  }
  const symlinks = items.filter(({ type, size }) => type === 'symlink' && size <= MAX_LINK_BYTES);
  if (symlinks.reduce((bytes, { size }) => bytes + size, 0) > limits.remoteLinkBytes) {
    throw new Failure(
      'LimitExceeded',
      `the repository has more than ${limits.remoteLinkBytes / MIB} MiB of symlinks`,
      {
        fix: 'Copy the base into your own source',
      },
    );
  }
  const targets = await clone.readObjects(symlinks.map(({ id }) => id));
  const links = new Map(symlinks.map(({ path, id }) => [path, String(targets.get(id))]));
  return { files, folders, links, submodules: await submodulesIn(clone, items) };
}

async function submodulesIn(clone: Clone, items: readonly TreeItem[]): Promise<Submodule[]> {
  const settings = items.find(({ type, path }) => type === 'file' && path === '.gitmodules');
  const urls = settings && (await submoduleUrls(clone, settings.id));
  return items.flatMap(({ type, path, id }) => {
    const url = type === 'submodule' && urls?.get(path);
    return url ? [{ path, url, commit: id }] : [];
  });
}

/** The small files nearest to `path`: those in and below its folder, then those below each folder above. */
function neighboursOf(path: string, { files, folders }: CommitListing): string[] {
  const ids: string[] = [];
  let [names, bytes] = [0, 0];
  for (let seen = path; seen !== ''; seen = parentOf(seen)) {
    // The list grows as it is read.
    const pending = [parentOf(seen)];
    for (const folder of pending) {
      for (const name of folders.get(folder) ?? []) {
        if (++names > READ_AHEAD.names || bytes > READ_AHEAD.bytes) return ids;
        const child = joinPath(folder, name);
        const file = files.get(child);
        if (!file && child !== seen) pending.push(child);
        if (!file || file.size > READ_AHEAD.bytesEach) continue;
        bytes += file.size;
        ids.push(file.id);
      }
    }
  }
  return ids;
}

import { LRUCache } from 'lru-cache';
import { UNGUARDED } from '../../../base/address-guard.ts';
import { sha256 } from '../../../base/digest.ts';
import { Failure, unsupported } from '../../../base/failure.ts';
import type { TreeEntry } from '../../../base/file-tree.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { isWithin } from '../../../base/paths.ts';
import type { GitCache } from '../../../clients/git/cache.ts';
import type { Clone, TreeItem } from '../../../clients/git/clone.ts';
import { checkedRef } from '../../../clients/git/names.ts';
import { fetchRef, type ResolvedRef } from '../../../clients/git/refs.ts';
import { parseGitUrl } from '../../../clients/git/remote.ts';
import { httpRequestOk } from '../../../clients/http/client.ts';
import { joinPath, parentOf } from '../../artifacts/memory-tree.ts';
import { limits, MIB } from './limits.ts';
import { isPinned, type RemoteFetcher, type RemoteTree, type RepositoryAddress } from './remote-address.ts';
import { followSymlinks } from './symlinks.ts';

/** Small files in the same folder are read together, so that a folder costs one process. */
const READ_AHEAD = { files: 100, bytesEach: 64 * 1024 };
const MAX_LINK_BYTES = 4096;
/** About what a file of a listing takes in memory. */
const ENTRY_BYTES = 256;

interface RemoteCommitFiles {
  files: ReadonlyMap<string, TreeItem>;
  /** The names in each folder. */
  folders: ReadonlyMap<string, ReadonlySet<string>>;
  submodules: readonly string[];
  /** The target of each symlink. */
  links: ReadonlyMap<string, string>;
}

/**
 * Fetches remote bases and files with our own clients, and with no credentials. It needs no address guard, since
 * `--multi-tenant` turns remote bases off for every namespace.
 */
export class NetworkRemoteFetcher implements RemoteFetcher {
  readonly #git: GitCache;
  readonly #mirrors: Mirrors;
  readonly #listings = new LRUCache<string, RemoteCommitFiles>({
    maxSize: 100_000,
    sizeCalculation: ({ files, links }) =>
      [...links.values()].reduce(
        (size, target) => size + Math.ceil(target.length / ENTRY_BYTES),
        files.size + 1,
      ),
  });
  readonly #blobs = new LRUCache<string, Buffer>({
    maxSize: 16 * MIB,
    sizeCalculation: (blob) => blob.length + 256,
  });

  constructor(git: GitCache, mirrors: Mirrors) {
    this.#git = git;
    this.#mirrors = mirrors;
  }

  async file(url: string, signal: AbortSignal): Promise<Buffer> {
    const response = await httpRequestOk({
      url: this.#mirrors.rewrite(url),
      guard: UNGUARDED,
      signal,
      maxBytes: limits.remoteFileBytes,
    });
    return response.body;
  }

  async repository(address: RepositoryAddress, signal: AbortSignal): Promise<RemoteTree> {
    const { url } = address;
    if (parseGitUrl(this.#mirrors.rewrite(url)).transport === 'ssh') {
      throw unsupported(
        'a remote base over SSH',
        'Use an https:// address, or a GitRepository with credentials',
      );
    }
    const wanted = await this.#resolve(address, signal);
    const withCommit = <T>(task: (clone: Clone) => Promise<T>) =>
      this.#git.withClone({ url, guard: UNGUARDED }, { signal }, async (clone) => {
        // The branch or tag may have moved on since it was listed.
        if ((await fetchRef(clone, wanted)).commit !== wanted.commit)
          await fetchRef(clone, { commit: wanted.commit });
        return task(clone);
      });
    const key = `${url} ${wanted.commit}`;
    const listing = this.#listings.get(key) ?? (await withCommit((clone) => listingOf(clone, wanted.commit)));
    this.#listings.set(key, listing);

    const realPath = (path: string) => followSymlinks(path, listing.links);
    return {
      realPath,
      entry: (named) => {
        const path = realPath(named);
        return path === undefined ? undefined : entryIn(listing, path, url);
      },
      read: async (named) => {
        const path = realPath(named) ?? named;
        const id = listing.files.get(path)?.id ?? '';
        const known = this.#blobs.get(`${url} ${id}`);
        if (known) return known;
        const blobs = await withCommit((clone) => clone.readObjects([...neighboursOf(path, listing), id]));
        // Copied, because a slice would keep the whole batch in memory.
        for (const [blobId, blob] of blobs) this.#blobs.set(`${url} ${blobId}`, Buffer.from(blob));
        return blobs.get(id) ?? Buffer.alloc(0);
      },
    };
  }

  /** As in Git, a tag wins over a branch of the same name. */
  async #resolve(address: RepositoryAddress, signal: AbortSignal): Promise<ResolvedRef> {
    const { url, ref = 'HEAD' } = address;
    if (isPinned(address)) return { commit: ref };
    const names = ref === 'HEAD' ? [ref] : fullNames(ref);
    const refs = await this.#git.listRefs(
      { url, guard: UNGUARDED },
      names.flatMap((name) => [name, `${name}^{}`]),
      { signal },
    );
    for (const name of names) {
      const [id, peeled] = [refs.get(name), refs.get(`${name}^{}`)];
      if (id) return { ref: name === 'HEAD' ? undefined : name, commit: peeled ?? id, tag: peeled && id };
    }
    const message = `${parseGitUrl(url).url} has no branch or tag ${JSON.stringify(ref)}`;
    throw new Failure('GitOperationFailed', message, {
      fix: 'Set ?ref= to a branch, a tag or a whole commit hash',
    });
  }
}

function fullNames(ref: string): string[] {
  return (ref.startsWith('refs/') ? [ref] : [`refs/tags/${ref}`, `refs/heads/${ref}`]).map(checkedRef);
}

async function listingOf(clone: Clone, commit: string): Promise<RemoteCommitFiles> {
  const items = await clone.listTree(commit);
  const files = new Map(items.filter(({ type }) => type === 'file').map((item) => [item.path, item]));
  const folders = new Map([['', new Set<string>()]]);
  for (const file of files.keys()) {
    for (let path = file; path !== ''; path = parentOf(path)) {
      const names = folders.get(parentOf(path)) ?? new Set();
      folders.set(parentOf(path), names.add(path.slice(path.lastIndexOf('/') + 1)));
    }
  }
  const submodules = items.filter(({ type }) => type === 'submodule').map(({ path }) => path);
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
  return { files, folders, submodules, links };
}

function entryIn(
  { files, folders, submodules }: RemoteCommitFiles,
  path: string,
  url: string,
): TreeEntry | undefined {
  if (submodules.some((submodule) => isWithin(path, submodule))) {
    throw unsupported('a submodule in a remote base', "Name the submodule's own repository");
  }
  const file = files.get(path);
  if (file) return { type: 'file', digest: sha256(`${url} ${file.id}`), size: file.size };
  const names = folders.get(path);
  return names && { type: 'directory', children: [...names].sort() };
}

function neighboursOf(path: string, { files, folders }: RemoteCommitFiles): string[] {
  const folder = parentOf(path);
  return [...(folders.get(folder) ?? [])]
    .flatMap((name) => files.get(joinPath(folder, name)) ?? [])
    .filter(({ size }) => size <= READ_AHEAD.bytesEach)
    .slice(0, READ_AHEAD.files)
    .map(({ id }) => id);
}

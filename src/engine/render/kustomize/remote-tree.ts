import { sha256 } from '../../../base/digest.ts';
import type { TreeEntry } from '../../../base/file-tree.ts';
import { isWithin } from '../../../base/paths.ts';
import type { TreeItem } from '../../../clients/git/clone.ts';
import { joinPath } from '../../artifacts/memory-tree.ts';
import { type RemoteTree, UnfetchedSubmodule } from './remote-address.ts';
import { followSymlinks } from './symlinks.ts';

export interface CommitListing {
  files: ReadonlyMap<string, TreeItem>;
  /** The names in each folder, with its symlinks and submodules. */
  folders: ReadonlyMap<string, ReadonlySet<string>>;
  /** Those that have a URL. */
  submodules: readonly Submodule[];
  /** The target of each symlink. */
  links: ReadonlyMap<string, string>;
}

export interface Submodule {
  path: string;
  url: string;
  commit: string;
}

export interface RemoteCommit {
  url: string;
  listing: CommitListing;
  read(path: string): Promise<Buffer>;
  fetchSubmodule(submodule: Submodule): Promise<RemoteCommit>;
}

/** A remote commit's files. A submodule is fetched only when the build looks into it. */
export class RemoteCommitTree implements RemoteTree {
  /** By their folders, the deepest first. */
  readonly #commits: Array<{ folder: string; commit: RemoteCommit }> = [];
  readonly #withSubmodules: boolean;
  #links: ReadonlyMap<string, string>;

  constructor(commit: RemoteCommit, { submodules }: { submodules: boolean }) {
    this.#commits.push({ folder: '', commit });
    this.#links = commit.listing.links;
    this.#withSubmodules = submodules;
  }

  realPath(path: string): string | undefined {
    return followSymlinks(path, this.#links);
  }

  entry(named: string): TreeEntry | undefined {
    const place = this.#locate(named);
    if (!place) return undefined;
    const { commit, path } = place;
    const file = commit.listing.files.get(path);
    if (file) return { type: 'file', digest: sha256(`${commit.url} ${file.id}`), size: file.size };
    const names = commit.listing.folders.get(path);
    return names && { type: 'directory', children: [...names].sort() };
  }

  async read(named: string): Promise<Buffer> {
    const place = this.#locate(named);
    return place ? place.commit.read(place.path) : Buffer.alloc(0);
  }

  #locate(named: string): { commit: RemoteCommit; path: string } | undefined {
    const real = this.realPath(named);
    const holder = this.#commits.find(({ folder }) => real !== undefined && isWithin(real, folder));
    if (real === undefined || !holder) return undefined;
    const { folder, commit } = holder;
    const path = folder ? real.slice(folder.length + 1) : real;
    const submodule = commit.listing.submodules.find((one) => isWithin(path, one.path));
    if (!submodule || !this.#withSubmodules) return { commit, path };
    throw new UnfetchedSubmodule(async () =>
      this.#mount(joinPath(folder, submodule.path), await commit.fetchSubmodule(submodule)),
    );
  }

  #mount(folder: string, commit: RemoteCommit): void {
    this.#commits.unshift({ folder, commit });
    const links = [...commit.listing.links].map(
      ([path, target]) => [joinPath(folder, path), target] as const,
    );
    this.#links = new Map([...this.#links, ...links]);
  }
}

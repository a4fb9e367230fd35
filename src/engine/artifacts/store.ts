import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Artifact } from '../../api/status.ts';
import { KeyedMutex } from '../../base/concurrency.ts';
import { Failure, messageOf } from '../../base/failure.ts';
import { timestamp } from '../../base/objects.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import { addressGuardOf, type TenancySettings } from '../../runtime/access/settings.ts';
import { artifactFolder } from './access.ts';
import { packTarGz, unpackTarGz } from './archive.ts';
import { computeDigest, downloadArtifact } from './download.ts';
import type { MemoryTree } from './memory-tree.ts';

const MEMORY_BYTES = 96 * 1024 * 1024;
/** The current artifact, and the previous one for readers that haven't seen the new status yet. */
const ARCHIVES_KEPT = 2;
const LATEST = 'latest.tar.gz';

export interface StoreOptions {
  folder: string;
  /** The origin at which others reach our storage server. Absent where we only read others' artifacts. */
  url?: string;
  /** Shared by the instances that may fetch each other's artifacts. */
  key?: string;
  /** Decides which addresses the URL in a source's status may name. */
  tenancy: TenancySettings;
}

export type ArtifactRevision = Pick<Artifact, 'revision' | 'metadata'>;

/** One of this instance's artifacts is missing from disk. Its source was notified and will rebuild it. */
export class ArtifactLost extends Failure {
  constructor() {
    super('ArtifactFailed', 'its artifact is gone from storage and is being made again', {
      fix: 'If this persists, check that the source is Ready, and that no generator of it is paused',
    });
  }
}

/**
 * Archives on disk, with a shared in-memory cache of their files. An artifact is keyed by its source object
 * and digest together, so copying a digest or path into another object's status gives no access.
 */
export class ArtifactStore {
  readonly folder: string;
  readonly origin: string;
  readonly key: string | undefined;
  readonly #treeCache = new LRUCache<string, { digest: string; tree: MemoryTree }>({
    maxSize: MEMORY_BYTES,
    // Capped so that even a huge artifact stays cached. Otherwise each consumer would unpack a copy.
    sizeCalculation: ({ tree }) => Math.min(tree.weight + 1, MEMORY_BYTES * 0.75),
  });
  readonly #tenancy: TenancySettings;
  readonly #locks = new KeyedMutex();
  readonly #lossListeners = new Map<string, () => void>();

  constructor({ folder, url, key, tenancy }: StoreOptions) {
    this.folder = resolve(folder);
    this.origin = url ? new URL(url).origin : '';
    this.key = key;
    this.#tenancy = tenancy;
  }

  /** Calls `listener` whenever a missing artifact of `source` is requested, until `remove`. */
  onLoss(source: ObjectId, listener: () => void): void {
    this.#lossListeners.set(artifactFolder(source), listener);
  }

  reportLoss(folder: string): void {
    this.#lossListeners.get(folder)?.();
  }

  /** Stores files, and gives the value for status.artifact. The tree must not change afterwards. */
  async put(source: ObjectId, tree: MemoryTree, facts: ArtifactRevision, signal: AbortSignal) {
    const artifact = await this.putArchive(source, await packTarGz(tree, signal), facts, signal);
    this.#treeCache.set(artifactFolder(source), { digest: artifact.digest, tree });
    return artifact;
  }

  /** Stores bytes as they are, such as a packaged chart. */
  async putArchive(
    source: ObjectId,
    archive: Buffer,
    facts: ArtifactRevision,
    signal: AbortSignal,
  ): Promise<Artifact> {
    const digest = (await computeDigest(archive)) ?? '';
    const path = pathOf(source, digest);
    await this.#locks.run(artifactFolder(source), () => this.#write(source, path, archive), signal);
    const url = `${this.origin}/${path}`;
    return { ...facts, digest, path, url, size: archive.length, lastUpdateTime: timestamp() };
  }

  async #write(source: ObjectId, path: string, archive: Buffer): Promise<void> {
    const folder = join(this.folder, artifactFolder(source));
    const partial = join(folder, `${randomUUID()}.partial`);
    try {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await keepNewest(folder, ARCHIVES_KEPT - 1);
      await writeFile(partial, archive, { mode: 0o600 });
      await rename(partial, join(this.folder, path));
    } catch (error) {
      await rm(partial, { force: true }).catch(() => {});
      throw new Failure('StorageOperationFailed', `cannot store the artifact: ${messageOf(error)}`, {
        fix: 'Check that the volume behind --storage-path is writable and has room',
        cause: error,
      });
    }
  }

  /** The artifact with its current URL, or undefined if it isn't on disk, as can happen after a restart. */
  async findOnDisk(source: ObjectId, artifact: Artifact | undefined): Promise<Artifact | undefined> {
    if (!artifact) return undefined;
    const path = pathOf(source, artifact.digest);
    const file = await stat(join(this.folder, path)).catch(() => undefined);
    if (!file || file.size !== artifact.size) return undefined;
    return { ...artifact, path, url: `${this.origin}/${path}` };
  }

  /** The value for status.url, which serves whichever archive is the newest. */
  latestUrl(source: ObjectId): string {
    return `${this.origin}/${artifactFolder(source)}/${LATEST}`;
  }

  /** The path on disk for a URL's folder and file name. */
  async fileFor(folder: string, name: string): Promise<string> {
    const [newest = name] = name === LATEST ? await newestFirst(join(this.folder, folder)) : [];
    return join(this.folder, folder, newest);
  }

  /** The source's latest files, if they are in memory. */
  cachedTree(source: ObjectId): MemoryTree | undefined {
    return this.#treeCache.get(artifactFolder(source))?.tree;
  }

  /** An artifact's files: from memory, else from the disk, else from the controller that made it. */
  tree(source: ObjectId, artifact: Artifact, signal: AbortSignal): Promise<MemoryTree> {
    const folder = artifactFolder(source);
    const { digest } = artifact;
    const load = async () => {
      const cached = this.#treeCache.get(folder);
      if (cached?.digest === digest) return cached.tree;
      const tree = await unpackTarGz(await this.archive(source, artifact, signal), signal);
      this.#treeCache.set(folder, { digest, tree });
      return tree;
    };
    return this.#locks.run(`open ${folder}`, load, signal);
  }

  /** An artifact's bytes, checked against its digest. */
  async archive(source: ObjectId, artifact: Artifact, signal: AbortSignal): Promise<Buffer> {
    const file = join(this.folder, pathOf(source, artifact.digest));
    const bytes = await readFile(file, { signal }).catch(() => undefined);
    signal.throwIfAborted();
    if (bytes && (await computeDigest(bytes)) === artifact.digest) return bytes;
    if (bytes) await rm(file, { force: true });
    if (!artifact.url.startsWith(`${this.origin}/`)) {
      const guard = addressGuardOf(this.#tenancy, source.namespace);
      return downloadArtifact(source, artifact, { key: this.key, guard, signal });
    }
    this.reportLoss(artifactFolder(source));
    throw new ArtifactLost();
  }

  async remove(source: ObjectId): Promise<void> {
    const folder = artifactFolder(source);
    this.#treeCache.delete(folder);
    this.#lossListeners.delete(folder);
    await this.#locks.run(folder, () => rm(join(this.folder, folder), { recursive: true, force: true }));
  }
}

/** Fairlead names an archive after its digest, and Flux after what it holds. */
export function isOwnArchive({ path, digest }: Artifact): boolean {
  return path.endsWith(`/${digest.replace('sha256:', '')}.tar.gz`);
}

function pathOf(source: ObjectId, digest: string): string {
  const [, hex = 'foreign'] = /^sha256:([\da-f]{64})$/.exec(digest) ?? [];
  return `${artifactFolder(source)}/${hex}.tar.gz`;
}

async function newestFirst(folder: string): Promise<string[]> {
  const names = (await readdir(folder)).filter((name) => name.endsWith('.tar.gz'));
  const dated = await Promise.all(
    names.map(async (name) => ({ name, time: (await stat(join(folder, name))).mtimeMs })),
  );
  return dated.sort((a, b) => b.time - a.time).map(({ name }) => name);
}

/** Also removes partial files left by a crash. */
async function keepNewest(folder: string, kept: number): Promise<void> {
  const keep = (await newestFirst(folder)).slice(0, kept);
  const stale = (await readdir(folder)).filter((name) => !keep.includes(name));
  await Promise.all(stale.map((name) => rm(join(folder, name), { force: true })));
}

import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Artifact } from '../../api/status.ts';
import { getOrInsert } from '../../base/collections.ts';
import { KeyedMutex } from '../../base/concurrency.ts';
import { Failure, messageOf } from '../../base/failure.ts';
import { timestamp } from '../../base/objects.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import { addressGuardOf, type TenancySettings } from '../../runtime/access/settings.ts';
import { artifactFolder } from './access.ts';
import { packTarGz, unpackTarGz } from './archive.ts';
import { computeDigest } from './digest.ts';
import { type Archive, downloadArtifact } from './download.ts';
import type { MemoryTree } from './memory-tree.ts';
import { type Provenance, provenanceSchema } from './provenance.ts';

const MEMORY_BYTES = 96 * 1024 * 1024;
/** The current artifact, and the previous one for readers that haven't seen the new status yet. */
const ARCHIVES_KEPT = 2;
const LATEST = 'latest.tar.gz';
const MAX_DOWNLOADED_COPIES = 50_000;
/** The kinds whose makers read other namespaces. Each of their archives has a record, even an empty one. */
const COPY_FOLDER = /^(?:externalartifact|helmchart)\//;

export interface StoreOptions {
  folder: string;
  /** The origin at which others reach our storage server. Absent where we only read others' artifacts. */
  url?: string;
  /** Shared by the instances that may fetch each other's artifacts. */
  key?: string;
  /** Decides which addresses the URL in a source's status may name, and whether a copy needs its record. */
  tenancy: TenancySettings;
}

export type ArtifactRevision = Pick<Artifact, 'revision' | 'metadata'>;
type ArtifactFacts = ArtifactRevision & { provenance?: Provenance };

export interface ArtifactFiles {
  tree: MemoryTree;
  provenance: Provenance;
}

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
 * and digest together, so copying a digest or path into another object's status gives no access. Each
 * archive's provenance is in a file beside it, where no tenant can edit it.
 */
export class ArtifactStore {
  readonly folder: string;
  readonly origin: string;
  readonly key: string | undefined;
  readonly #treeCache = new LRUCache<string, ArtifactFiles & { digest: string }>({
    maxSize: MEMORY_BYTES,
    // Capped so that even a huge artifact stays cached. Otherwise each consumer would unpack a copy.
    sizeCalculation: ({ tree }) => Math.min(tree.weight + 1, MEMORY_BYTES * 0.75),
  });
  readonly #tenancy: TenancySettings;
  readonly #locks = new KeyedMutex();
  readonly #lossListeners = new Map<string, () => void>();
  readonly #renewalListeners = new Map<string, Set<() => void>>();
  /** The provenance of other instances' copies, by path. */
  readonly #downloaded = new LRUCache<string, Provenance>({
    maxSize: MAX_DOWNLOADED_COPIES,
    sizeCalculation: () => 1,
  });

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

  /**
   * Call on refusing a copy. It may be made again under other rights, with the same digest and so the same status.
   * `listener` is called once if that happens here, and another instance is asked again at the next read.
   */
  awaitRenewal(source: ObjectId, { digest }: Artifact, listener: () => void): void {
    const folder = artifactFolder(source);
    getOrInsert(this.#renewalListeners, folder, () => new Set()).add(listener);
    this.#forget(source, digest);
  }

  #forget(source: ObjectId, digest: string): void {
    const folder = artifactFolder(source);
    if (this.#treeCache.peek(folder)?.digest === digest) this.#treeCache.delete(folder);
  }

  /** Stores files, and gives the value for status.artifact. The tree must not change afterwards. */
  async put(source: ObjectId, tree: MemoryTree, facts: ArtifactFacts, signal: AbortSignal) {
    const artifact = await this.putArchive(source, await packTarGz(tree, signal), facts, signal);
    const { provenance = [] } = facts;
    this.#treeCache.set(artifactFolder(source), { digest: artifact.digest, tree, provenance });
    return artifact;
  }

  /** Stores bytes as they are, such as a packaged chart. */
  async putArchive(
    source: ObjectId,
    archive: Buffer,
    { provenance = [], ...facts }: ArtifactFacts,
    signal: AbortSignal,
  ): Promise<Artifact> {
    const digest = (await computeDigest(archive)) ?? '';
    const path = pathOf(source, digest);
    const folder = artifactFolder(source);
    await this.#locks.run(folder, () => this.#write(source, path, { bytes: archive, provenance }), signal);
    this.#forget(source, digest);
    this.#downloaded.delete(path);
    for (const listener of this.#renewalListeners.get(folder) ?? []) listener();
    this.#renewalListeners.delete(folder);
    const url = `${this.origin}/${path}`;
    return { ...facts, digest, path, url, size: archive.length, lastUpdateTime: timestamp() };
  }

  async #write(source: ObjectId, path: string, { bytes, provenance }: Archive): Promise<void> {
    const folder = join(this.folder, artifactFolder(source));
    const partial = join(folder, `${randomUUID()}.partial`);
    const replace = async (file: string, content: Buffer | string) => {
      await writeFile(partial, content, { mode: 0o600 });
      await rename(partial, file);
    };
    const file = join(this.folder, path);
    try {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await keepNewest(folder, ARCHIVES_KEPT - 1);
      // The record comes first, so that no copy is ever on disk without it.
      if (COPY_FOLDER.test(path)) await replace(recordOf(file), JSON.stringify(provenance));
      await replace(file, bytes);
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
    if (!file || file.size !== artifact.size || !(await this.#recorded(path))) return undefined;
    return { ...artifact, path, url: `${this.origin}/${path}` };
  }

  /**
   * Gives a record to a source's newest archive, if it was stored before archives had one. For a maker that can't
   * make it again. Undefined if there is no such archive.
   */
  adopt(source: ObjectId, artifact: Artifact, provenance: Provenance): Promise<Artifact | undefined> {
    const folder = artifactFolder(source);
    const file = join(this.folder, pathOf(source, artifact.digest));
    const addRecord = async () => {
      const [newest] = await newestFirst(dirname(file));
      if (newest !== basename(file)) return undefined;
      await writeFile(recordOf(file), JSON.stringify(provenance), { mode: 0o600, flag: 'wx' });
      return this.findOnDisk(source, artifact);
    };
    return this.#locks.run(folder, addRecord).catch(() => undefined);
  }

  /** As far as it is known without a download. Whoever reads the content gets the provenance with it. */
  async provenanceOf(source: ObjectId, { digest }: Artifact): Promise<Provenance> {
    const path = pathOf(source, digest);
    return this.#downloaded.get(path) ?? (await this.#recorded(path)) ?? [];
  }

  /** Undefined if the archive at `path` must not be used, because nothing says what it was made from. */
  async #recorded(path: string): Promise<Provenance | undefined> {
    if (!COPY_FOLDER.test(path)) return [];
    try {
      return provenanceSchema.parse(JSON.parse(await readFile(recordOf(join(this.folder, path)), 'utf8')));
    } catch {
      return this.#tenancy.crossNamespaceRefsDisabled ? undefined : [];
    }
  }

  /** The value for status.url, which serves whichever archive is the newest. */
  latestUrl(source: ObjectId): string {
    return `${this.origin}/${artifactFolder(source)}/${LATEST}`;
  }

  /** The path on disk for a URL's folder and file name. */
  async fileFor(folder: string, name: string): Promise<{ path: string; provenance: Provenance } | undefined> {
    const [newest = name] = name === LATEST ? await newestFirst(join(this.folder, folder)) : [];
    const provenance = await this.#recorded(`${folder}/${newest}`);
    return provenance && { path: join(this.folder, folder, newest), provenance };
  }

  /** The source's latest files, if they are in memory. */
  cachedTree(source: ObjectId): MemoryTree | undefined {
    return this.#treeCache.get(artifactFolder(source))?.tree;
  }

  /** An artifact's files: from memory, else from the disk, else from the controller that made it. */
  files(source: ObjectId, artifact: Artifact, signal: AbortSignal): Promise<ArtifactFiles> {
    const folder = artifactFolder(source);
    const { digest } = artifact;
    const load = async () => {
      const cached = this.#treeCache.get(folder);
      if (cached?.digest === digest) return cached;
      const { bytes, provenance } = await this.archive(source, artifact, signal);
      const files = { digest, tree: await unpackTarGz(bytes, signal), provenance };
      this.#treeCache.set(folder, files);
      return files;
    };
    return this.#locks.run(`open ${folder}`, load, signal);
  }

  /** An artifact's bytes, checked against its digest. */
  async archive(source: ObjectId, artifact: Artifact, signal: AbortSignal): Promise<Archive> {
    const path = pathOf(source, artifact.digest);
    const file = join(this.folder, path);
    const bytes = await readFile(file, { signal }).catch(() => undefined);
    signal.throwIfAborted();
    const isIntact = bytes && (await computeDigest(bytes)) === artifact.digest;
    const provenance = isIntact && (await this.#recorded(path));
    if (bytes && provenance) return { bytes, provenance };
    if (bytes && !isIntact) await rm(file, { force: true });
    if (!artifact.url.startsWith(`${this.origin}/`)) {
      const guard = addressGuardOf(this.#tenancy, source.namespace);
      const archive = await downloadArtifact(source, artifact, { key: this.key, guard, signal });
      if (archive.provenance.length > 0) this.#downloaded.set(path, archive.provenance);
      else this.#downloaded.delete(path);
      return archive;
    }
    this.reportLoss(artifactFolder(source));
    throw new ArtifactLost();
  }

  async remove(source: ObjectId): Promise<void> {
    const folder = artifactFolder(source);
    this.#treeCache.delete(folder);
    this.#lossListeners.delete(folder);
    this.#renewalListeners.delete(folder);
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

function recordOf(archive: string): string {
  return archive.replace(/\.tar\.gz$/, '.json');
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
  const keep = (await newestFirst(folder)).slice(0, kept).flatMap((name) => [name, recordOf(name)]);
  const stale = (await readdir(folder)).filter((name) => !keep.includes(name));
  await Promise.all(stale.map((name) => rm(join(folder, name), { force: true })));
}

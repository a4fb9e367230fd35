import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Artifact } from '../../api/status.ts';
import { KeyedMutex } from '../../base/concurrency.ts';
import { Failure, messageOf } from '../../base/failure.ts';
import { Lru } from '../../base/lru.ts';
import { timestamp } from '../../base/objects.ts';
import { type ArtifactOwner, folderOf } from './access.ts';
import { pack, unpack } from './archive.ts';
import { digestOf, downloadArtifact } from './download.ts';
import type { Snapshot } from './snapshot.ts';

const MEMORY_BYTES = 96 * 1024 * 1024;
/** The current artifact, and the one before it for whoever has yet to see the new status. */
const ARCHIVES_KEPT = 2;
const LATEST = 'latest.tar.gz';

export interface StoreOptions {
  folder: string;
  /** The origin at which others reach our storage server. Absent where we only read others' artifacts. */
  url?: string;
  /** Shared by the instances that may fetch each other's artifacts. */
  key?: string;
}

export type ArtifactFacts = Pick<Artifact, 'revision' | 'metadata'>;

/** One of our own artifacts is gone from the disk. Its source has been told, and will make it again. */
export class ArtifactLost extends Failure {
  constructor() {
    super('ArtifactFailed', 'its artifact is gone from storage and is being made again', {
      fix: 'If this lasts, check that the source is Ready, and that no generator of it is paused',
    });
  }
}

/**
 * Archives on disk, and their files in memory for all who use them. An artifact is found by its owner
 * and digest together, so a digest or path copied into another object's status opens nothing.
 */
export class ArtifactStore {
  readonly folder: string;
  readonly origin: string;
  readonly key: string | undefined;
  readonly #open = new Lru<string, { digest: string; snapshot: Snapshot }>(
    MEMORY_BYTES,
    // One artifact of any size stays, or each of its users would unpack a copy.
    ({ snapshot }) => Math.min(snapshot.weight, MEMORY_BYTES * 0.75),
  );
  readonly #locks = new KeyedMutex();
  readonly #lossListeners = new Map<string, () => void>();

  constructor({ folder, url, key }: StoreOptions) {
    this.folder = resolve(folder);
    this.origin = url ? new URL(url).origin : '';
    this.key = key;
  }

  /** Calls `listener` whenever someone asks for an artifact of `owner` that is gone, until `remove`. */
  onLoss(owner: ArtifactOwner, listener: () => void): void {
    this.#lossListeners.set(folderOf(owner), listener);
  }

  reportLoss(folder: string): void {
    this.#lossListeners.get(folder)?.();
  }

  /** Stores files, and gives the value for status.artifact. The snapshot must not change afterwards. */
  async put(owner: ArtifactOwner, snapshot: Snapshot, facts: ArtifactFacts, signal: AbortSignal) {
    const artifact = await this.putArchive(owner, await pack(snapshot, signal), facts, signal);
    this.#open.set(folderOf(owner), { digest: artifact.digest, snapshot });
    return artifact;
  }

  /** Stores bytes as they are, such as a packaged chart. */
  async putArchive(
    owner: ArtifactOwner,
    archive: Buffer,
    facts: ArtifactFacts,
    signal: AbortSignal,
  ): Promise<Artifact> {
    const digest = (await digestOf(archive)) ?? '';
    const path = pathOf(owner, digest);
    await this.#locks.run(folderOf(owner), () => this.#write(owner, path, archive), signal);
    const url = `${this.origin}/${path}`;
    return { ...facts, digest, path, url, size: archive.length, lastUpdateTime: timestamp() };
  }

  async #write(owner: ArtifactOwner, path: string, archive: Buffer): Promise<void> {
    const folder = join(this.folder, folderOf(owner));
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

  /** The artifact at its present URL if it is on our disk, as it may not be after a restart. */
  async held(owner: ArtifactOwner, artifact: Artifact | undefined): Promise<Artifact | undefined> {
    if (!artifact) return undefined;
    const path = pathOf(owner, artifact.digest);
    const file = await stat(join(this.folder, path)).catch(() => undefined);
    return file && file.size === artifact.size
      ? { ...artifact, path, url: `${this.origin}/${path}` }
      : undefined;
  }

  /** The value for status.url, which serves whichever archive is the newest. */
  latestUrl(owner: ArtifactOwner): string {
    return `${this.origin}/${folderOf(owner)}/${LATEST}`;
  }

  /** The file that a URL's folder and name stand for. */
  async fileFor(folder: string, name: string): Promise<string> {
    const [newest = name] = name === LATEST ? await newestFirst(join(this.folder, folder)) : [];
    return join(this.folder, folder, newest);
  }

  /** The owner's latest files, if they are in memory. */
  remembered(owner: ArtifactOwner): Snapshot | undefined {
    return this.#open.get(folderOf(owner))?.snapshot;
  }

  /** An artifact's files: from memory, else from the disk, else from the controller that made it. */
  snapshot(owner: ArtifactOwner, artifact: Artifact, signal: AbortSignal): Promise<Snapshot> {
    const folder = folderOf(owner);
    const { digest } = artifact;
    const load = async () => {
      const open = this.#open.get(folder);
      if (open?.digest === digest) return open.snapshot;
      const snapshot = await unpack(await this.archive(owner, artifact, signal), signal);
      return this.#open.set(folder, { digest, snapshot }).snapshot;
    };
    return this.#locks.run(`open ${folder}`, load, signal);
  }

  /** An artifact's bytes, checked against its digest. */
  async archive(owner: ArtifactOwner, artifact: Artifact, signal: AbortSignal): Promise<Buffer> {
    const file = join(this.folder, pathOf(owner, artifact.digest));
    const bytes = await readFile(file, { signal }).catch(() => undefined);
    signal.throwIfAborted();
    if (bytes && (await digestOf(bytes)) === artifact.digest) return bytes;
    if (bytes) await rm(file, { force: true });
    if (!artifact.url.startsWith(`${this.origin}/`)) {
      return downloadArtifact(owner, artifact, { key: this.key, signal });
    }
    this.reportLoss(folderOf(owner));
    throw new ArtifactLost();
  }

  async remove(owner: ArtifactOwner): Promise<void> {
    const folder = folderOf(owner);
    this.#open.delete(folder);
    this.#lossListeners.delete(folder);
    await this.#locks.run(folder, () => rm(join(this.folder, folder), { recursive: true, force: true }));
  }
}

function pathOf(owner: ArtifactOwner, digest: string): string {
  const [, hex = 'foreign'] = /^sha256:([\da-f]{64})$/.exec(digest) ?? [];
  return `${folderOf(owner)}/${hex}.tar.gz`;
}

async function newestFirst(folder: string): Promise<string[]> {
  const names = (await readdir(folder)).filter((name) => name.endsWith('.tar.gz'));
  const dated = await Promise.all(
    names.map(async (name) => ({ name, time: (await stat(join(folder, name))).mtimeMs })),
  );
  return dated.sort((a, b) => b.time - a.time).map(({ name }) => name);
}

/** Also removes what a crash left half written. */
async function keepNewest(folder: string, kept: number): Promise<void> {
  const keep = (await newestFirst(folder)).slice(0, kept);
  const stale = (await readdir(folder)).filter((name) => !keep.includes(name));
  await Promise.all(stale.map((name) => rm(join(folder, name), { force: true })));
}

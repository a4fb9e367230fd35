import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFile, mkdir, rm, statfs } from 'node:fs/promises';
import { join } from 'node:path';

/** The replicas' caches and temporary files, on a small tmpfs where we may mount one. */
export class Disk {
  /** Only a volume of our own is ever filled. */
  readonly canFill: boolean;
  readonly #folder: string;
  readonly #unmounter;

  static async create(folder: string): Promise<Disk> {
    await mkdir(folder);
    return new Disk(folder);
  }

  private constructor(folder: string) {
    this.#folder = folder;
    this.canFill = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=16m', 'tmpfs', folder]).status === 0;
    // It unmounts when its input closes, which happens however we end.
    this.#unmounter = this.canFill
      ? spawn('/bin/sh', ['-c', 'read -r _; umount -l "$1"', 'sh', folder], {
          stdio: ['pipe', 'ignore', 'ignore'],
          detached: true,
        })
      : undefined;
  }

  async foldersFor(replica: string): Promise<{ storage: string; scratch: string }> {
    const scratch = join(this.#folder, 'tmp', replica);
    await mkdir(scratch, { recursive: true });
    return { storage: join(this.#folder, 'storage', replica), scratch };
  }

  async fill(spareBytes: number): Promise<void> {
    if (!this.canFill) throw new Error(`${this.#folder} is not a volume of our own`);
    const { bavail, bsize } = await statfs(this.#folder);
    const ballast = Buffer.alloc(Math.max(0, bavail * bsize - spareBytes));
    await appendFile(join(this.#folder, 'ballast'), ballast).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOSPC') throw error;
    });
  }

  free(): Promise<void> {
    return rm(join(this.#folder, 'ballast'), { force: true });
  }

  /** The leader may be writing there, hence the retries. */
  wipeCache(): Promise<void> {
    return rm(join(this.#folder, 'storage'), { recursive: true, force: true, maxRetries: 10 });
  }

  async stop(): Promise<void> {
    if (!this.#unmounter) return;
    this.#unmounter.stdin.destroy();
    await once(this.#unmounter, 'exit');
  }
}

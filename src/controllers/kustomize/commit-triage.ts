import { getOrInsert } from '../../base/collections.ts';
import type { FileTree } from '../../base/file-tree.ts';
import { readsUnchanged, type SourceReads } from '../../engine/render/kustomize/source-reads.ts';
import type { RunContext } from '../../runtime/context.ts';
import { registration } from '../../runtime/memory.ts';

/** With fewer Kustomizations than this, all of them finish quickly without prioritizing. */
const BUSY_THRESHOLD = 25;
/** If a commit affects more Kustomizations than this, none is prioritized. */
const MAX_PRIORITIZED = 8;

interface SourceReader {
  reads: SourceReads;
  prioritize(): void;
  /** Called with the version of each artifact in which all files in `reads` are unchanged. */
  onUnaffected(version: string): void;
}

/**
 * A commit wakes every Kustomization of its source, and even a no-op run takes time. This prioritizes the few
 * whose files changed, and marks the rest as built so that nothing waits for them.
 */
export class CommitTriage {
  readonly #readers = new Map<string, Set<SourceReader>>();
  readonly #examined = new WeakMap<FileTree, string>();

  /** Notes what a Kustomization's last build read of `source`. */
  register(
    source: string,
    reader: Omit<SourceReader, 'prioritize'>,
    ctx: Pick<RunContext, 'memory' | 'prioritize'>,
  ): void {
    const memory = ctx.memory(registration);
    memory.unregister?.();
    memory.unregister = this.#add(source, { ...reader, prioritize: ctx.prioritize });
  }

  /** Only the first call for an artifact does anything. */
  examine(source: string, tree: FileTree, version: string): void {
    if (this.#examined.get(tree) === `${source} ${version}`) return;
    this.#examined.set(tree, `${source} ${version}`);
    const readers = [...(this.#readers.get(source) ?? [])];
    const changed = new Set(readers.filter(({ reads }) => !readsUnchanged(reads, tree)));
    for (const reader of readers) if (!changed.has(reader)) reader.onUnaffected(version);
    if (readers.length >= BUSY_THRESHOLD && changed.size <= MAX_PRIORITIZED)
      for (const { prioritize } of changed) prioritize();
  }

  /** Whether unaffected Kustomizations are so many that their status writes would delay an affected one. */
  hasManyReaders(): boolean {
    let count = 0;
    for (const { size } of this.#readers.values()) {
      count += size;
      if (count >= BUSY_THRESHOLD) return true;
    }
    return false;
  }

  #add(source: string, reader: SourceReader): () => void {
    const readers = getOrInsert(this.#readers, source, () => new Set()).add(reader);
    return () => {
      if (readers.delete(reader) && readers.size === 0) this.#readers.delete(source);
    };
  }
}

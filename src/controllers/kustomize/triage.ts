import type { FileTree } from '../../base/file-tree.ts';
import { readsHold, type SourceReads } from '../../engine/render/kustomize/inputs.ts';
import type { RunContext } from '../../runtime/context.ts';
import { defineMemory } from '../../runtime/memory.ts';

/** Fewer users of a source are through in a moment. */
const CROWD = 25;
/** A commit that changes more than this is no quick one, and takes its turn. */
const MOST_HURRIED = 8;

interface Reader {
  reads: SourceReads;
  hurry(): void;
  /** Hears of each artifact, by its version, in which all that it read is as it was. */
  onUnaffected(version: string): void;
}

const enrolment = defineMemory<{ withdraw?(): void }>(
  () => ({}),
  ({ withdraw }) => withdraw?.(),
);

/**
 * A commit wakes every user of its source, and even finding that nothing has changed takes each a moment. This puts
 * the few whose files it changed first, and spares them a wait for the rest to say that they build the same.
 */
export class Triage {
  readonly #readers = new Map<string, Set<Reader>>();
  readonly #examined = new WeakMap<FileTree, string>();

  /** Notes what a Kustomization's last build read of `source`. */
  enrol(source: string, reader: Omit<Reader, 'hurry'>, ctx: Pick<RunContext, 'memory' | 'hurry'>): void {
    const memory = ctx.memory(enrolment);
    memory.withdraw?.();
    memory.withdraw = this.#add(source, { ...reader, hurry: ctx.hurry });
  }

  /** Only the first call for an artifact does anything. */
  examine(source: string, tree: FileTree, version: string): void {
    if (this.#examined.get(tree) === `${source} ${version}`) return;
    this.#examined.set(tree, `${source} ${version}`);
    const readers = [...(this.#readers.get(source) ?? [])];
    const changed = new Set(readers.filter(({ reads }) => !readsHold(reads, tree)));
    for (const reader of readers) if (!changed.has(reader)) reader.onUnaffected(version);
    if (readers.length >= CROWD && changed.size <= MOST_HURRIED) for (const { hurry } of changed) hurry();
  }

  /** Whether the status writes of the users that a commit didn't change would hold up the one that it did. */
  isCrowded(): boolean {
    let count = 0;
    for (const { size } of this.#readers.values()) {
      count += size;
      if (count >= CROWD) return true;
    }
    return false;
  }

  #add(source: string, reader: Reader): () => void {
    const readers = (this.#readers.get(source) ?? new Set()).add(reader);
    this.#readers.set(source, readers);
    return () => {
      if (readers.delete(reader) && readers.size === 0) this.#readers.delete(source);
    };
  }
}

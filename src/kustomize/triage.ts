import type { FileTree } from '../base/file-tree.ts';
import { readsHold, type SourceReads } from '../render/inputs.ts';
import type { RunContext } from '../runtime/context.ts';
import { defineMemory } from '../runtime/memory.ts';

/** Fewer users of a source are through in a moment. */
export const CROWD = 25;
/** A commit that changes more than this is no quick one, and takes its turn. */
const MOST_HURRIED = 8;

interface Reader {
  reads: SourceReads;
  hurry(): void;
}

const enrolment = defineMemory<{ withdraw?(): void }>(
  () => ({}),
  ({ withdraw }) => withdraw?.(),
);

/**
 * A commit wakes every user of its source, and even finding that nothing has changed takes each a moment. This puts
 * the few whose files it changed first. It decides only the order of runs, never what one does.
 */
export class Triage {
  readonly #readers = new Map<string, Set<Reader>>();
  readonly #examined = new WeakSet<FileTree>();

  /** Notes what a Kustomization's last build read of `source`. */
  enrol(source: string, reads: SourceReads, ctx: Pick<RunContext, 'memory' | 'hurry'>): void {
    const memory = ctx.memory(enrolment);
    memory.withdraw?.();
    memory.withdraw = this.#add(source, { reads, hurry: ctx.hurry });
  }

  /** Only the first call for a tree does anything. */
  examine(source: string, tree: FileTree): void {
    if (this.#examined.has(tree)) return;
    this.#examined.add(tree);
    const readers = [...(this.#readers.get(source) ?? [])];
    if (readers.length < CROWD) return;
    const changed = readers.filter(({ reads }) => !readsHold(reads, tree));
    if (changed.length <= MOST_HURRIED) for (const { hurry } of changed) hurry();
  }

  #add(source: string, reader: Reader): () => void {
    const readers = (this.#readers.get(source) ?? new Set()).add(reader);
    this.#readers.set(source, readers);
    return () => {
      if (readers.delete(reader) && readers.size === 0) this.#readers.delete(source);
    };
  }
}

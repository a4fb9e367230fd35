import { type Kustomization, sourceOf } from '../../api/kustomization.ts';
import { keyOf } from '../../base/objects.ts';
import type { RunContext } from '../../runtime/context.ts';
import { defineMemory } from '../../runtime/memory.ts';
import type { SourceReads } from '../render/kustomize/source-reads.ts';

const recorded = defineMemory<{ forget?(): void }>(
  () => ({}),
  ({ forget }) => forget?.(),
);

/** What the last build of each Kustomization read of its source. Only a build can tell where `resources` lead. */
export class BuildReads {
  /** Called when a Kustomization reads other paths than before. Other content in the same files doesn't count. */
  onChange: (() => void) | undefined;
  readonly #builds = new Map<string, { input: string; reads: SourceReads }>();

  record(self: Kustomization, reads: SourceReads, ctx: Pick<RunContext, 'memory'>): void {
    const key = keyOf(self.metadata);
    const before = this.of(self);
    this.#builds.set(key, { input: inputOf(self), reads });
    ctx.memory(recorded).forget = this.#forgetter(key);
    if (this.onChange && !(before && pathsIn(before) === pathsIn(reads))) this.onChange();
  }

  of(self: Kustomization): SourceReads | undefined {
    const build = this.#builds.get(keyOf(self.metadata));
    return build?.input === inputOf(self) ? build.reads : undefined;
  }

  /** A method of its own, so that the closure keeps nothing of the run. */
  #forgetter(key: string): () => void {
    return () => this.#builds.delete(key);
  }
}

function inputOf(self: Kustomization): string {
  return JSON.stringify([sourceOf(self), self.spec.path, self.spec.components]);
}

function pathsIn({ entries, listings }: SourceReads): string {
  return JSON.stringify([
    [...entries].map(([path, found]) => [path, found === 'absent']),
    [...listings.keys()],
  ]);
}

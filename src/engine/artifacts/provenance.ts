/**
 * An artifact that holds another namespace's files is a copy. It carries the rights that it was made with, and
 * whoever reads or serves it checks them again. So it ends with its Grant, whatever state its maker is in.
 */
import { z } from 'zod';
import type { SpecReference } from '../../api/spec-references.ts';
import { getOrInsert } from '../../base/collections.ts';
import { Failure, orFailure } from '../../base/failure.ts';
import type { FileTree } from '../../base/file-tree.ts';
import { formatRef } from '../../base/objects.ts';
import { inScope, outermost } from '../../base/paths.ts';
import type { AccessDecision, ObjectId } from '../../runtime/access/decide.ts';
import type { RunContext } from '../../runtime/context.ts';

const objectId = z.object({ kind: z.string(), namespace: z.string(), name: z.string() });

/** `from` read these folders, files or charts of `to`. The path '' is all of it. */
const usedRight = z.object({ from: objectId, to: objectId, paths: z.array(z.string()) });
export type UsedRight = z.infer<typeof usedRight>;

/** Includes the rights of each copy that this one was copied from. Empty for an artifact that is no copy. */
export const provenanceSchema = z.array(usedRight);
export type Provenance = readonly UsedRight[];

interface CopiedSource {
  reader: ObjectId;
  source: ObjectId;
  provenance: Provenance;
  tree: FileTree;
}

/** Collects the provenance of one artifact while it is made. */
export class ProvenanceRecorder {
  /** Rights belong to namespaces, so two readers in one namespace share an entry. */
  readonly #rights = new Map<string, Omit<UsedRight, 'paths'> & { paths: Set<string> }>();

  add({ from, to, paths }: UsedRight): void {
    if (from.namespace === to.namespace) return;
    const right = getOrInsert(this.#rights, `${from.namespace} ${formatRef(to)}`, () => ({
      from: idOf(from),
      to: idOf(to),
      paths: new Set<string>(),
    }));
    for (const path of paths) right.paths.add(path);
  }

  /** The source's files. A source counts only once one of them is looked up. */
  track({ reader, source, provenance, tree }: CopiedSource): FileTree {
    if (reader.namespace === source.namespace && provenance.length === 0) return tree;
    let inherited = provenance;
    const used = (path: string) => {
      for (const right of [...inherited, { from: reader, to: source, paths: [path] }]) this.add(right);
      inherited = [];
      return path;
    };
    return { entry: (path) => tree.entry(used(path)), read: (path) => tree.read(used(path)) };
  }

  get provenance(): Provenance {
    return [...this.#rights.values()].map((right) => ({ ...right, paths: outermost(right.paths) }));
  }
}

/** What a maker's spec says that it reads, for an archive that was stored without a record. */
export function declaredProvenance(from: ObjectId, references: readonly SpecReference[]): Provenance {
  const used = new ProvenanceRecorder();
  for (const { to, paths = [] } of references) used.add({ from, to, paths: [...paths] });
  return used.provenance;
}

function idOf({ kind, namespace, name }: ObjectId): ObjectId {
  return { kind, namespace, name };
}

export interface Decider {
  decide(to: ObjectId, options: { from: ObjectId }): Promise<AccessDecision>;
}

/** The first right that no longer holds, with the paths that it has lost. */
export async function lapsedRight(provenance: Provenance, decider: Decider): Promise<UsedRight | undefined> {
  for (const right of provenance) {
    const decision = await decider.decide(right.to, { from: right.from });
    const lost = right.paths.filter((path) => !decision.allowed || !inScope(path, decision.paths));
    if (lost.length > 0) return { ...right, paths: lost };
  }
  return undefined;
}

/** Why the run may not use `copy`, if it may not. A change in the Grants behind the answer wakes the run. */
export async function refusalOfCopy(
  copy: ObjectId,
  provenance: Provenance,
  ctx: RunContext,
): Promise<Failure | undefined> {
  const lapsed = await lapsedRight(provenance, ctx);
  if (!lapsed) return undefined;
  const subject = `${formatRef(copy)} holds files that are no longer granted`;
  const { from, to, paths } = lapsed;
  // What another namespace was granted is not the reader's to know, or to ask for.
  if (from.namespace !== ctx.self.namespace)
    return new Failure('AccessDenied', subject, {
      fix: `Ask the owner of ${copy.namespace} to restore its access, or to stop copying those files`,
    });
  const access = await orFailure(() => ctx.access(to, { from, paths }));
  const refusal = access instanceof Failure ? access : access.refuse(paths[0] ?? '');
  // Not terminal: another instance may make the same archive again under other rights, which wakes nobody.
  return refusal.wrap(subject).with({ terminal: false });
}

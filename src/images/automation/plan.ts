import { groupBy } from '../../base/collections.ts';
import { Failure } from '../../base/failure.ts';
import type { FileTree } from '../../base/file-tree.ts';
import { replaceValues } from '../../edit/replace.ts';
import { setValue } from '../../edit/set-value.ts';
import { bytesOf, type Leaf, readYaml, type YamlFile } from '../../edit/yaml-file.ts';
import { type Change, type Claim, type Fault, placeOf } from './claims.ts';
import { FileCache } from './file-cache.ts';
import { ClaimFinder, type Findings, isFault, type Search } from './find-claims.ts';
import { scanFile } from './scan.ts';
import { Targets } from './targets.ts';

export interface PlanRequest extends Search {
  /** Leaves a change out for now. */
  holds?(change: Change): boolean;
}

export interface Plan extends Findings {
  /** The new content of each file that changes. */
  files: Map<string, Buffer>;
  changes: Change[];
  held: Change[];
}

/**
 * Plans the edits that bring files up to date with policies. It needs no cluster, no Git and no network.
 * Share one: it remembers what it found in each file's content.
 */
export class Planner {
  readonly #scans = new FileCache(scanFile);
  readonly #targets = new Targets();

  async plan(request: PlanRequest): Promise<Plan> {
    // A tree of its own identity, since one that is being written to may hold other files by the next plan.
    const tree: FileTree = {
      entry: (path) => request.tree.entry(path),
      read: (path) => request.tree.read(path),
    };
    const findings = await new ClaimFinder({ ...request, tree }, this.#targets).find(this.#scans);
    const plan: Plan = { ...findings, files: new Map(), changes: [], held: [] };
    const due = undisputed(findings.claims, plan.faults).filter(isChange);
    plan.held = due.filter((change) => request.holds?.(change));

    const held = new Set(plan.held);
    const byFile = groupBy(
      due.filter((change) => !held.has(change)),
      ({ file }) => file,
    );
    const read = await Promise.all(
      [...byFile].map(async ([file, changes]) => ({ file, changes, bytes: await tree.read(file) })),
    );
    for (const { file, changes, bytes } of read) {
      request.signal.throwIfAborted();
      const before = await readYaml(bytes);
      const after = await editFile(before, changes, plan);
      if (after !== before) plan.files.set(file, bytesOf(after));
    }
    return plan;
  }
}

function isChange(claim: Claim): claim is Change {
  return claim.wanted !== undefined && claim.wanted !== claim.current;
}

/** One claim for each value, leaving out the places that several policies claim. */
function undisputed(claims: readonly Claim[], faults: Fault[]): Claim[] {
  return [...groupBy(claims, placeOf).values()].flatMap((rivals) => {
    const policies = [...new Set(rivals.map(({ policy }) => policy))].sort();
    const followed = rivals.find(({ wanted }) => wanted !== undefined);
    if (!followed) return [];
    if (policies.length === 1) {
      // A marker says outright what it wants, so it goes before an annotation for the same policy.
      const byValue = groupBy(rivals, ({ path }) => JSON.stringify(path)).values();
      return [...byValue].flatMap((same) => (same.some(isMarker) ? same.filter(isMarker) : same.slice(0, 1)));
    }
    const failure = new Failure(
      'PolicyConflict',
      `${policies.join(' and ')} claim the same value, so it is left alone`,
      {
        fix: 'Keep one policy for it',
      },
    );
    faults.push({ file: followed.file, line: followed.line, failure });
    return [];
  });
}

function isMarker({ leaf }: Claim): boolean {
  return leaf !== undefined;
}

/** Records each change in the plan, as made or as a fault. */
async function editFile(original: YamlFile, changes: readonly Change[], plan: Plan): Promise<YamlFile> {
  let file = original;
  const attempt = async (group: readonly Change[], edit: () => Promise<YamlFile>) => {
    try {
      file = await edit();
      plan.changes.push(...group);
    } catch (failure) {
      if (!isFault(failure)) throw failure;
      plan.faults.push(...group.map(({ file, line }) => ({ file, line, failure })));
    }
  };

  // Markers go first and together: they know their values by position, which an added key would shift.
  const marked = changes.filter(isMarker);
  const values = new Map<Leaf, string>();
  for (const { leaf = -1, wanted } of marked) {
    const found = original.leaves[leaf];
    if (found) values.set(found, wanted);
  }
  if (values.size > 0) await attempt(marked, () => replaceValues(original, values));

  for (const group of groupBy(
    changes.filter((change) => !isMarker(change)),
    placeOf,
  ).values()) {
    await attempt(group, async () => {
      let edited = file;
      for (const { document, path, wanted } of group)
        edited = await setValue(edited, { document, path, value: wanted });
      return edited;
    });
  }
  return file;
}

import { groupBy } from '../../../base/collections.ts';
import { withDeadline } from '../../../base/concurrency.ts';
import { Failure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { type Change, type Claim, type Fault, placeOf } from './claims.ts';
import { editFile } from './edit-file.ts';
import { FileCache } from './file-cache.ts';
import { ClaimFinder, type Findings, type Search } from './find-claims.ts';
import { scalarsIn, scanFile } from './scan.ts';
import { Targets } from './targets.ts';

export interface PlanRequest extends Search {
  /** Leaves a change out for now. */
  holds?(change: Change): boolean;
  /** For a plan that others wait behind. What it has read by then speeds up the next. */
  timeoutMs?: number;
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
  readonly #scans = new FileCache(
    scanFile,
    (scan) => scan.markers.length + scan.broken.length + scalarsIn(scan.annotated),
  );
  readonly #targets = new Targets();

  plan({ timeoutMs = Infinity, ...request }: PlanRequest): Promise<Plan> {
    const timedOut = () =>
      new Failure('UpdateFailed', `planning the edits took more than ${timeoutMs / 1000}s`, {
        fix: "Narrow spec.update.path, split large files, or raise the GitRepository's spec.timeout",
      });
    return withDeadline(request.signal, timeoutMs, timedOut, (signal) => this.#plan({ ...request, signal }));
  }

  async #plan(request: PlanRequest): Promise<Plan> {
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
      const edited = await editFile(bytes, changes, request.signal);
      if (edited.made.length > 0) plan.files.set(file, edited.bytes);
      for (const change of edited.made) plan.changes.push(change);
      for (const fault of edited.faults) plan.faults.push(fault);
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

function isMarker({ by }: Claim): boolean {
  return by === 'marker';
}

import { groupBy } from '../../../base/collections.ts';
import { withDeadline } from '../../../base/concurrency.ts';
import { Failure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import type { WriteBackPlan } from '../../writeback/write-back.ts';
import { AnnotationTargetFinder } from './annotation-targets.ts';
import { editFile } from './edit-file.ts';
import { FileCache } from './file-cache.ts';
import { ClaimFinder, type ClaimFindings, type ClaimSearch } from './find-claims.ts';
import { claimedFieldKey, type MarkerProblem, type PolicyChange, type PolicyClaim } from './policy-claims.ts';
import { countScalars, scanFile } from './scan-file.ts';

export interface PlanRequest extends ClaimSearch {
  /** Whether to defer a change. Deferred changes go to `ImageUpdatePlan.held`. */
  holds?(change: PolicyChange): boolean;
  /** For a plan that blocks the write queue. Files read before the timeout stay cached for the next plan. */
  timeoutMs?: number;
}

export type ImageUpdatePlan = ClaimFindings & WriteBackPlan<PolicyChange>;

/**
 * Plans the edits that bring files up to date with policies. It needs no cluster, no Git and no network.
 * Reuse one instance: it caches its scans by file content.
 */
export class ImageUpdatePlanner {
  readonly #scans = new FileCache(
    scanFile,
    (scan) => scan.markers.length + scan.broken.length + countScalars(scan.annotated),
  );
  readonly #targets = new AnnotationTargetFinder();

  plan({ timeoutMs = Infinity, ...request }: PlanRequest): Promise<ImageUpdatePlan> {
    const timedOut = () =>
      new Failure('UpdateFailed', `planning the edits took more than ${timeoutMs / 1000}s`, {
        fix: "Narrow spec.update.path, split large files, or raise the GitRepository's spec.timeout",
      });
    return withDeadline(request.signal, timeoutMs, timedOut, (signal) => this.#plan({ ...request, signal }));
  }

  async #plan(request: PlanRequest): Promise<ImageUpdatePlan> {
    // A new object: results are cached by tree identity and the caller's tree may change between plans.
    const tree: FileTree = {
      entry: (path) => request.tree.entry(path),
      read: (path) => request.tree.read(path),
    };
    const findings = await new ClaimFinder({ ...request, tree }, this.#targets).find(this.#scans);
    const plan: ImageUpdatePlan = { ...findings, files: new Map(), changes: [], held: [] };
    const due = withoutConflicts(findings.claims, plan.faults).filter(isChange);
    const toWrite: PolicyChange[] = [];
    for (const change of due) (request.holds?.(change) ? plan.held : toWrite).push(change);

    const byFile = groupBy(toWrite, ({ file }) => file);
    const read = await Promise.all(
      [...byFile].map(async ([file, changes]) => ({ file, changes, bytes: await tree.read(file) })),
    );
    for (const { file, changes, bytes } of read) {
      const edited = await editFile(bytes, changes, request.signal);
      if (edited.applied.length > 0) plan.files.set(file, edited.bytes);
      for (const change of edited.applied) plan.changes.push(change);
      for (const fault of edited.faults) plan.faults.push(fault);
    }
    return plan;
  }
}

function isChange(claim: PolicyClaim): claim is PolicyChange {
  return claim.wanted !== undefined && claim.wanted !== claim.current;
}

/** One claim per value. A field that several policies claim is left out and reported. */
function withoutConflicts(claims: readonly PolicyClaim[], faults: MarkerProblem[]): PolicyClaim[] {
  return [...groupBy(claims, claimedFieldKey).values()].flatMap((sameField) => {
    const policies = [...new Set(sameField.map(({ policy }) => policy))].sort();
    const followed = sameField.find(({ wanted }) => wanted !== undefined);
    if (!followed) return [];
    if (policies.length === 1) {
      // A marker is explicit, so it wins over an annotation for the same policy.
      const byValue = groupBy(sameField, ({ path }) => JSON.stringify(path)).values();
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

function isMarker({ by }: PolicyClaim): boolean {
  return by === 'marker';
}

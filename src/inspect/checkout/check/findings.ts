import { describeError, type Failure } from '../../../base/failure.ts';
import type { FieldPath } from '../../../base/field-path.ts';
import { formatRef, type KubeObject } from '../../../base/objects.ts';
import { BuildFailure, type FilePosition } from '../../../engine/render/kustomize/failures.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';
import type { Checkout } from '../walk/checkout.ts';
import type { DeclaredObject, LocalBuild } from '../walk/cluster.ts';
import { FieldLocator } from '../walk/locate.ts';
import { withStarsForPlaceholders } from '../walk/placeholders.ts';

/** An error would fail in the cluster; a warning is probably a mistake; a note says what could not be checked. */
export type Severity = 'error' | 'warning' | 'note';

export interface Finding extends FilePosition {
  severity: Severity;
  /** The controller's condition reason, if it has one for this problem. */
  reason: string;
  /** `Kind/namespace/name`. */
  object?: string | undefined;
  message: string;
  fix?: string | undefined;
  /** The Grant that the fix asks for. */
  grant?: KubeObject | undefined;
}

/** A Failure can be used as a Problem. */
export type Problem = Pick<Failure, 'reason' | 'message'> & Pick<Finding, 'fix' | 'grant'>;

export type RatedProblem = readonly [Severity, Problem];

/** Collects findings without duplicates, since several entry points may reach the same file. */
export class FindingCollector {
  readonly #locator: FieldLocator;
  readonly #entries: (() => Promise<Finding>)[] = [];

  constructor(checkout: Checkout) {
    this.#locator = new FieldLocator(checkout);
  }

  addAtField(declared: DeclaredObject, field: FieldPath, severity: Severity, problem: Problem): void {
    this.addAt(() => this.#locator.locate(declared, field), severity, problem, declared);
  }

  addAtLine(place: FilePosition, severity: Severity, problem: Problem, owner?: DeclaredObject): void {
    this.addAt(async () => place, severity, problem, owner);
  }

  /** For a place that is slow to find. */
  addAt(
    place: () => Promise<FilePosition>,
    severity: Severity,
    problem: Problem,
    about?: { id: ObjectId },
  ): void {
    this.#entries.push(async () => findingAt(await place(), severity, problem, about));
  }

  /** At the build's Kustomization, or else at its folder. */
  addAtBuild(
    { self, owner }: LocalBuild,
    severity: Severity,
    problem: Problem,
    at: FieldPath = ['spec', 'path'],
  ): void {
    if (owner) this.addAtField(owner, at, severity, problem);
    else this.addAtLine({ file: self.spec.path || '.' }, severity, problem);
  }

  /** Sorted by file and line. */
  async all(): Promise<Finding[]> {
    const distinct = new Map<string, Finding>();
    for (const locate of this.#entries) {
      const finding = await locate();
      const key = JSON.stringify([finding.file, finding.line, finding.severity, finding.message]);
      if (!distinct.has(key)) distinct.set(key, finding);
    }
    return [...distinct.values()].sort(
      (a, b) => Number(a.file > b.file) - Number(a.file < b.file) || (a.line ?? 0) - (b.line ?? 0),
    );
  }
}

function findingAt(
  place: FilePosition,
  severity: Severity,
  problem: Problem,
  about?: { id: ObjectId },
): Finding {
  const { file, line } = place;
  const { reason, fix, grant } = problem;
  const message = withStarsForPlaceholders(
    describeError(problem instanceof BuildFailure ? problem.problem : problem.message),
  );
  const object = about && withStarsForPlaceholders(formatRef(about.id));
  return { file, line, severity, reason, object, message, fix: fix && describeError(fix), grant };
}

import { describeError, type Failure } from '../../../base/failure.ts';
import type { FieldPath } from '../../../base/field-path.ts';
import { BuildFailure, type FilePosition } from '../../../engine/render/kustomize/failures.ts';
import { type DeclaredObject, labelOfDeclared } from '../walk/cluster.ts';
import type { FieldLocator } from '../walk/locate.ts';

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
}

/** A Failure can be used as a Problem. */
export type Problem = Pick<Failure, 'reason' | 'message'> & { fix?: string | undefined };

/** Collects findings without duplicates, since several entry points may reach the same file. */
export class FindingCollector {
  readonly #locator: FieldLocator;
  readonly #entries: { place(): Promise<FilePosition>; rest: Omit<Finding, keyof FilePosition> }[] = [];

  constructor(locator: FieldLocator) {
    this.#locator = locator;
  }

  addAtField(declared: DeclaredObject, field: FieldPath, severity: Severity, problem: Problem): void {
    this.#add(() => this.#locator.locate(declared, field), severity, problem, declared);
  }

  addAtLine(
    { file, line }: FilePosition,
    severity: Severity,
    problem: Problem,
    declared?: DeclaredObject,
  ): void {
    this.#add(async () => ({ file, line }), severity, problem, declared);
  }

  /** Sorted by file and line. */
  async all(): Promise<Finding[]> {
    const distinct = new Map<string, Finding>();
    for (const { place, rest } of this.#entries) {
      const finding = { ...(await place()), ...rest };
      const key = JSON.stringify([finding.file, finding.line, finding.severity, finding.message]);
      if (!distinct.has(key)) distinct.set(key, finding);
    }
    return [...distinct.values()].sort(
      (a, b) => Number(a.file > b.file) - Number(a.file < b.file) || (a.line ?? 0) - (b.line ?? 0),
    );
  }

  #add(
    place: () => Promise<FilePosition>,
    severity: Severity,
    problem: Problem,
    declared: DeclaredObject | undefined,
  ): void {
    const { reason, fix } = problem;
    const message = describeError(problem instanceof BuildFailure ? problem.problem : problem.message);
    const object = declared && labelOfDeclared(declared);
    this.#entries.push({
      place,
      rest: { severity, reason, object, message, fix: fix && describeError(fix) },
    });
  }
}

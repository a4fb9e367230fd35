import { describe, type Failure } from '../../../base/failure.ts';
import { BuildFault, type Place } from '../../../engine/render/kustomize/faults.ts';
import type { FieldPath } from '../../../engine/render/kustomize/positions.ts';
import { type Declared, labelOfDeclared } from '../walk/cluster.ts';
import type { Locator } from '../walk/locate.ts';

/** An error would fail in the cluster; a warning is probably a mistake; a note says what could not be checked. */
export type Severity = 'error' | 'warning' | 'note';

export interface Finding extends Place {
  severity: Severity;
  /** As in a condition, where the controller has one for it. */
  reason: string;
  /** `Kind/namespace/name`. */
  object?: string | undefined;
  message: string;
  fix?: string | undefined;
}

/** A Failure is one. */
export type Problem = Pick<Failure, 'reason' | 'message'> & { fix?: string | undefined };

/** Collects findings, each once, though several entry points may reach the same file. */
export class Findings {
  readonly #locator: Locator;
  readonly #entries: { place(): Promise<Place>; rest: Omit<Finding, keyof Place> }[] = [];

  constructor(locator: Locator) {
    this.#locator = locator;
  }

  /** At a field of a built object. */
  on(declared: Declared, at: FieldPath, severity: Severity, problem: Problem): void {
    this.#add(() => this.#locator.locate(declared, at), severity, problem, declared);
  }

  at({ file, line }: Place, severity: Severity, problem: Problem, declared?: Declared): void {
    this.#add(async () => ({ file, line }), severity, problem, declared);
  }

  /** By file and line. */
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
    place: () => Promise<Place>,
    severity: Severity,
    problem: Problem,
    declared: Declared | undefined,
  ): void {
    const { reason, fix } = problem;
    const message = describe(problem instanceof BuildFault ? problem.problem : problem.message);
    const object = declared && labelOfDeclared(declared);
    this.#entries.push({ place, rest: { severity, reason, object, message, fix: fix && describe(fix) } });
  }
}

/** Reads `spec.images[0].name`. */
export function parseFieldPath(text: string): FieldPath {
  return text
    .split(/[.[\]]+/)
    .filter(Boolean)
    .map((key) => (/^\d+$/.test(key) ? Number(key) : key));
}

/** The first field of a spec that a message names. */
export function fieldNamedIn(message: string): FieldPath | undefined {
  const [path] = /\bspec(?:\.[\w-]+|\[\d+\])+/.exec(message) ?? [];
  return path === undefined ? undefined : parseFieldPath(path);
}

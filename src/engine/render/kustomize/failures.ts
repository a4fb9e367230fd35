import { Failure, type FailureOptions } from '../../../base/failure.ts';
import type { YamlFailure } from '../../../dialects/yaml.ts';

/** A file and line in a source. Lines count from 1. */
export interface FilePosition {
  file: string;
  line?: number | undefined;
}

export function formatPosition({ file, line }: FilePosition): string {
  return line === undefined ? file : `${file}:${line}`;
}

interface BuildFailureOptions extends FailureOptions {
  reason?: string;
  /** Absent if the error is in the spec or has no single position. */
  place?: FilePosition;
}

/** An error in a build's input. */
export class BuildFailure extends Failure {
  readonly problem: string;
  readonly place: FilePosition | undefined;

  constructor(problem: string, { reason = 'BuildFailed', place, ...options }: BuildFailureOptions) {
    super(reason, place ? `${formatPosition(place)}: ${problem}` : problem, options);
    this.problem = problem;
    this.place = place;
  }
}

/** Every file exists and is well formed, but kustomize could not combine them. */
export class KustomizeFailure extends BuildFailure {
  /** The object that an edit needs and the build lacks, with the staged folder that has the edit. */
  missing: (MissingObject & { folder: string }) | undefined;
  /** The remotes that were left out can't be the cause. */
  isLocal = false;
}

/** `kind` is empty for an entry of `replicas`, which names none. */
export interface MissingObject {
  kind: string;
  name: string;
}

export class BuildYamlFailure extends BuildFailure {
  constructor({ problem, fix }: YamlFailure, place: FilePosition | undefined) {
    super(`invalid YAML: ${problem}`, { place, fix });
  }
}

/** These reasons are more specific than BuildFailed, so `withPosition` keeps them. */
const KEPT_REASONS = new Set(['Unsupported', 'AccessDenied', 'NotSimulated']);

/** Adds a position to a Failure that has none. Any other error is returned unchanged. */
export function withPosition(error: unknown, place: () => FilePosition | undefined): unknown {
  if (!(error instanceof Failure) || (error instanceof BuildFailure && error.place)) return error;
  const kept = KEPT_REASONS.has(error.reason);
  return new BuildFailure(error.message, {
    ...error,
    place: place(),
    reason: kept ? error.reason : undefined,
    terminal: kept && error.terminal,
    cause: error,
  });
}

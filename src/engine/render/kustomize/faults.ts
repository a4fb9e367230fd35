import { Failure, type FailureOptions } from '../../../base/failure.ts';
import type { YamlFailure } from '../../../dialects/yaml.ts';

/** A place in a source. Lines count from 1. */
export interface Place {
  file: string;
  line?: number | undefined;
}

export function formatPlace({ file, line }: Place): string {
  return line === undefined ? file : `${file}:${line}`;
}

/** A fault in what a build reads. `place` is absent when the fault is in the spec, or has no one place. */
export class BuildFault extends Failure {
  readonly problem: string;
  readonly place: Place | undefined;

  constructor(problem: string, place: Place | undefined, options: FailureOptions & { reason?: string }) {
    super(options.reason ?? 'BuildFailed', place ? `${formatPlace(place)}: ${problem}` : problem, options);
    this.problem = problem;
    this.place = place;
  }
}

/** Every file was there and well formed, but kustomize could not put them together. */
export class MisfitFault extends BuildFault {}

export class YamlFault extends BuildFault {
  constructor({ problem, fix }: YamlFailure, place: Place | undefined) {
    super(`invalid YAML: ${problem}`, place, { fix });
  }
}

/** Reasons that say more than "the build failed", and so outlive being given a place. */
const KEPT_REASONS = new Set(['Unsupported', 'AccessDenied']);

/** Gives a place to a Failure that has none. Any other error is returned as it is. */
export function placed(error: unknown, place: () => Place | undefined): unknown {
  if (!(error instanceof Failure) || (error instanceof BuildFault && error.place)) return error;
  const kept = KEPT_REASONS.has(error.reason);
  return new BuildFault(error.message, place(), {
    reason: kept ? error.reason : undefined,
    fix: error.fix,
    terminal: kept && error.terminal,
    retryAfterMs: error.retryAfterMs,
    cause: error,
  });
}

import { canonicalJson } from '../../base/digest.ts';
import type { KubeObject } from '../../base/objects.ts';

/** A Failure, with secrets removed. */
export interface ReportedProblem {
  reason: string;
  /** It ends with the fix. */
  message: string;
  fix: string | undefined;
  grant: KubeObject | undefined;
}

/** The result of an Application's last run under an ImageUpdater. */
export interface ApplicationReport {
  application: string;
  /** The ImageUpdater, as `namespace/name`, and the version of its claim. */
  updater: string;
  version: string;
  images: number;
  problems: readonly ReportedProblem[];
  /** From the last run that updated anything. */
  updates: ReadonlyArray<{ alias: string; image: string; newVersion: string; updatedAt: string }>;
  checkedAt: string;
}

/** Passes results from Applications, whose status Argo CD owns, to the ImageUpdaters that select them. */
export class ReportStore {
  readonly #reports = new Map<string, ApplicationReport>();
  readonly #readers = new Map<() => void, ReadonlySet<string>>();

  /** Keys are `namespace/name`. `wake` is called when a report changes in more than `checkedAt`. */
  subscribe(applications: readonly string[], wake: () => void): Array<ApplicationReport | undefined> {
    this.#readers.set(wake, new Set(applications));
    return applications.map((key) => this.#reports.get(key));
  }

  unsubscribe(wake: () => void): void {
    this.#readers.delete(wake);
  }

  publish(application: string, report: ApplicationReport | undefined): void {
    const before = this.#reports.get(application);
    const after =
      report && report.updates.length === 0 && before?.updater === report.updater
        ? { ...report, updates: before.updates }
        : report;
    if (after) this.#reports.set(application, after);
    else this.#reports.delete(application);
    if (canonicalJson({ ...before, checkedAt: '' }) === canonicalJson({ ...after, checkedAt: '' })) return;
    for (const [wake, applications] of this.#readers) if (applications.has(application)) wake();
  }
}

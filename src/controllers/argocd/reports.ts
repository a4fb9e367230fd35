import { canonicalJson } from '../../base/digest.ts';

export interface Update {
  alias: string;
  image: string;
  newVersion: string;
  updatedAt: string;
}

/** How an Application's last run under an ImageUpdater went. */
export interface Report {
  /** The ImageUpdater, as `namespace/name`, and the version of its claim. */
  by: string;
  version: string;
  images: number;
  problems: ReadonlyArray<{ reason: string; message: string }>;
  /** Those of the last run that made any. */
  updates: readonly Update[];
  checkedAt: string;
}

/** Carries results from Applications, whose status isn't ours, to the ImageUpdaters that select them. */
export class Reports {
  readonly #reports = new Map<string, Report>();
  readonly #readers = new Map<() => void, ReadonlySet<string>>();

  /** By Application, as `namespace/name`. `wake` is called when any of them changes in more than its time. */
  read(applications: readonly string[], wake: () => void): Array<Report | undefined> {
    this.#readers.set(wake, new Set(applications));
    return applications.map((key) => this.#reports.get(key));
  }

  stopReading(wake: () => void): void {
    this.#readers.delete(wake);
  }

  publish(application: string, report: Report | undefined): void {
    const before = this.#reports.get(application);
    const after =
      report && report.updates.length === 0 && before?.by === report.by
        ? { ...report, updates: before.updates }
        : report;
    if (after) this.#reports.set(application, after);
    else this.#reports.delete(application);
    if (canonicalJson({ ...before, checkedAt: '' }) === canonicalJson({ ...after, checkedAt: '' })) return;
    for (const [wake, applications] of this.#readers) if (applications.has(application)) wake();
  }
}

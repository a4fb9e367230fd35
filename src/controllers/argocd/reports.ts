import type { ReportStatus } from '../../api/application-report.ts';
import { canonicalJson } from '../../base/digest.ts';
import { keyOf } from '../../base/objects.ts';

/** The result of an Application's last run. The cluster's copy may be shorter, later, or missing with its CRD. */
export interface LatestReport {
  application: { namespace: string; name: string };
  status: ReportStatus;
  /** Undefined if it has been suspended since Fairlead started. */
  checkedAt: string | undefined;
}

/** Passes results from Applications to their next runs, to the ImageUpdaters that select them, and to the metrics. */
export class ReportStore {
  readonly #reports = new Map<string, LatestReport>();
  readonly #readers = new Map<() => void, ReadonlySet<string>>();

  /** Keys are `namespace/name`. */
  get(application: string): LatestReport | undefined {
    return this.#reports.get(application);
  }

  list(): LatestReport[] {
    return [...this.#reports.values()];
  }

  /** `wake` is called when a status changes. */
  subscribe(applications: readonly string[], wake: () => void): Array<LatestReport | undefined> {
    this.#readers.set(wake, new Set(applications));
    return applications.map((key) => this.#reports.get(key));
  }

  unsubscribe(wake: () => void): void {
    this.#readers.delete(wake);
  }

  publish(report: LatestReport): void {
    const key = keyOf(report.application);
    const before = this.#reports.get(key);
    this.#reports.set(key, report);
    if (canonicalJson(before?.status) !== canonicalJson(report.status)) this.#wakeReaders(key);
  }

  remove(application: string): void {
    if (this.#reports.delete(application)) this.#wakeReaders(application);
  }

  #wakeReaders(application: string): void {
    for (const [wake, applications] of this.#readers) if (applications.has(application)) wake();
  }
}

/** Those that are in use. */
export function countImages(reports: readonly LatestReport[]): number {
  return reports.flatMap(({ status }) => status.images ?? []).filter(({ phase }) => phase !== 'Skipped')
    .length;
}

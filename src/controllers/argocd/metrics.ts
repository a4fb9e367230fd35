/** The metrics of Applications and their images. They are read from the reports, so a series goes when its report does. */
import { faultsOf, type ImageStatus, type ReportStatus } from '../../api/application-report.ts';
import { conditionOf } from '../../api/conditions.ts';
import { getOrInsert, groupBy } from '../../base/collections.ts';
import { type KubeObject, keyOf } from '../../base/objects.ts';
import { truncateMiddle } from '../../base/text.ts';
import type { MetricDefinition, ObjectState } from '../../runtime/metrics.ts';
import { bounded } from './report-bounds.ts';
import { countImages, type LatestReport, type ReportStore } from './reports.ts';

const MAX_LABEL_LENGTH = 255;
const applicationLabels = ['namespace', 'name'];
const imageLabels = [...applicationLabels, 'alias', 'image'];

/** Applications that follow their own annotations count as one ImageUpdater with no name. */
const updaterKeyOf = ({ updater }: ReportStatus) => (updater ? keyOf(updater) : '');
const secondsOf = (time: string) => Date.parse(time) / 1000;

export class UpdateMetrics {
  readonly #reports: ReportStore;
  readonly #counts = new Map<string, { updates: number; errors: number }>();

  constructor(reports: ReportStore) {
    this.#reports = reports;
  }

  /** Undefined for an Application that isn't followed. */
  stateOf({ metadata }: KubeObject): ObjectState | undefined {
    const status = this.#reports.get(keyOf(metadata))?.status;
    return (
      status && { ready: conditionOf(status, 'Ready')?.status, isSuspended: status.suspendedBy !== undefined }
    );
  }

  countCheck(status: ReportStatus, previous: ReportStatus | undefined): void {
    if (status.suspendedBy || status.standbyFor) return;
    const writeOf = ({ name, write }: ImageStatus) => [name, write?.version, write?.time].join(' ');
    const earlier = new Set(previous?.images?.map(writeOf));
    const counts = getOrInsert(this.#counts, updaterKeyOf(status), () => {
      // Also without scrapes, the counts of deleted ImageUpdaters must not pile up.
      this.#byUpdater();
      return { updates: 0, errors: 0 };
    });
    counts.updates +=
      status.images?.filter((image) => image.write && !earlier.has(writeOf(image))).length ?? 0;
    counts.errors += faultsOf(status).length;
  }

  get definitions(): MetricDefinition[] {
    return [
      {
        name: 'fairlead_application_last_check_timestamp_seconds',
        help: "When an Application's images were last checked.",
        type: 'gauge',
        labelNames: applicationLabels,
        read: () =>
          this.#reports
            .list()
            .flatMap(({ application: { namespace, name }, checkedAt }) =>
              checkedAt ? { labels: { namespace, name }, value: secondsOf(checkedAt) } : [],
            ),
      },
      {
        name: 'fairlead_application_image_status',
        help: "1 for the phase that a followed image is in, with the reason of its fault, or else of the Application's.",
        type: 'gauge',
        labelNames: [...imageLabels, 'phase', 'reason'],
        read: () =>
          this.#images().map(({ labels, image: { phase, faults }, status }) => {
            const reason = phase === 'Failed' ? (faults ?? status.faults)?.[0]?.reason : undefined;
            return { labels: { ...labels, phase, reason: reason ?? '' }, value: 1 };
          }),
      },
      {
        name: 'fairlead_application_image_last_write_timestamp_seconds',
        help: "When a followed image's version was last written.",
        type: 'gauge',
        labelNames: imageLabels,
        read: () =>
          this.#images().flatMap(({ labels, image: { write } }) =>
            write ? { labels, value: secondsOf(write.time) } : [],
          ),
      },
      ...this.#upstreamDefinitions(),
    ];
  }

  /** Argo CD Image Updater's names, types and labels, so that alerts on them keep working. */
  #upstreamDefinitions(): MetricDefinition[] {
    const countsOf = (key: string) => this.#counts.get(key) ?? { updates: 0, errors: 0 };
    const define = (
      name: string,
      type: MetricDefinition['type'],
      help: string,
      measure: (reports: LatestReport[], key: string) => number,
    ): MetricDefinition => ({
      name: `argocd_image_updater_${name}_total`,
      help,
      type,
      labelNames: ['image_updater_cr_name', 'image_updater_cr_namespace'],
      read: () =>
        [...this.#byUpdater()].map(([key, reports]) => {
          const { name = '', namespace = '' } = reports[0].status.updater ?? {};
          return {
            labels: { image_updater_cr_name: name, image_updater_cr_namespace: namespace },
            value: measure(reports, key),
          };
        }),
    });
    return [
      define('applications_watched', 'gauge', 'Followed Applications.', (reports) => reports.length),
      define('images_watched', 'gauge', 'Followed images that are in use.', countImages),
      define('images_updated', 'counter', "Writes of an image's version.", (_, key) => countsOf(key).updates),
      define('images_errors', 'counter', 'Faults, counted at each check.', (_, key) => countsOf(key).errors),
    ];
  }

  /** It also drops the counts of ImageUpdaters that have no Application left. */
  #byUpdater() {
    const groups = groupBy(this.#reports.list(), ({ status }) => updaterKeyOf(status));
    for (const key of this.#counts.keys()) if (!groups.has(key)) this.#counts.delete(key);
    return groups;
  }

  #images() {
    const cut = (text: string) => truncateMiddle(text, MAX_LABEL_LENGTH);
    return this.#reports.list().flatMap(({ application: { namespace, name }, status }) =>
      (bounded(status).images ?? []).map((image) => ({
        labels: { namespace, name, alias: cut(image.name), image: cut(image.image) },
        image,
        status,
      })),
    );
  }
}

/** Reads an ApplicationReport. A tenant may be able to write one, so nothing in it is taken on trust. */
import { applicationStatus } from '../../../api/application.ts';
import type { ReportStatus } from '../../../api/application-report.ts';
import { reflectsInputs } from '../../../api/application-requests.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { redact } from '../../../base/redact.ts';
import { isSameImage, splitImage } from '../../../clients/oci/name.ts';
import { formatVersion } from '../../../engine/images/fields/image-field.ts';
import { storedReportStatus } from '../../../runtime/access/stored-report.ts';

export interface ReadReport {
  /** Without credentials in its texts, and with each Grant built again. */
  status: ReportStatus;
  /** False if the Application has changed since, in its settings or in the images that it runs. */
  isFresh: boolean;
}

/** The page reads every report again at each change in the cluster. Objects are immutable. */
const cache = new WeakMap<KubeObject, { report: KubeObject; read: ReadReport | undefined }>();

/** Undefined if the report says nothing of this Application. */
export function readReport(application: KubeObject, report: KubeObject): ReadReport | undefined {
  const cached = cache.get(application);
  if (cached?.report === report) return cached.read;
  const status = storedReportStatus(report, application);
  const read = status && {
    status: withoutCredentials(status),
    isFresh: reflectsInputs(status, application, report) && !runsOtherVersions(application, status),
  };
  cache.set(application, { report, read });
  return read;
}

/** As after a rollback while no controller runs. */
function runsOtherVersions(application: KubeObject, { images = [] }: ReportStatus): boolean {
  const running = applicationStatus.parse(application.status).summary?.images ?? [];
  return images
    .filter(({ phase }) => phase === 'Current')
    .some(({ image, current = '' }) =>
      running.some(
        (one) => isSameImage(one, image) && !current.split(', ').includes(formatVersion(splitImage(one))),
      ),
    );
}

function withoutCredentials(status: ReportStatus): ReportStatus {
  return JSON.parse(JSON.stringify(status), (_, value: unknown) =>
    typeof value === 'string' ? redact(value) : value,
  );
}

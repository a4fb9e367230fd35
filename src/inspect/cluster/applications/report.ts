/** Reads an ApplicationReport. A tenant may be able to write one, so nothing in it is taken on trust. */
import { z } from 'zod';
import { applicationStatus } from '../../../api/application.ts';
import { type Fault, type ReportStatus, reportStatusOf } from '../../../api/application-report.ts';
import { reflectsInputs } from '../../../api/application-requests.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { redact } from '../../../base/redact.ts';
import { isSameImage, splitImage } from '../../../clients/oci/name.ts';
import { formatVersion } from '../../../engine/images/fields/image-field.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';
import { requestOf } from '../../../runtime/access/stored-grants.ts';
import { isValuesFile, suggestedGrant } from '../../../runtime/access/suggested-grant.ts';
import { objectIdOf } from '../snapshot.ts';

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
  const status = reportStatusOf(report, application);
  const read = status && {
    status: cleaned(status, objectIdOf(application)),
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

function cleaned(status: ReportStatus, from: ObjectId): ReportStatus {
  const { faults, images, ...rest }: ReportStatus = JSON.parse(JSON.stringify(status), (_, value: unknown) =>
    typeof value === 'string' ? redact(value) : value,
  );
  const checked = (fault: Fault): Fault => ({ ...fault, grant: rebuiltGrant(fault.grant, from) });
  return {
    ...rest,
    faults: faults?.map(checked),
    images: images?.map((image) => ({ ...image, faults: image.faults?.map(checked) })),
  };
}

const storedGrant = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.object({ name: z.string(), namespace: z.string() }),
});

/** Only a request that this Application could have made counts. */
function rebuiltGrant(stored: unknown, from: ObjectId): Fault['grant'] {
  const grant = storedGrant.safeParse(stored).data;
  const request = grant && requestOf(grant, from);
  if (request?.from.namespace !== from.namespace) return undefined;
  const { to, use, paths = [] } = request;
  const isPossible =
    to.kind === 'AppProject'
      ? use === 'write' && paths.every(isValuesFile)
      : to.kind === 'Secret' && use === 'read';
  return isPossible ? suggestedGrant(request) : undefined;
}

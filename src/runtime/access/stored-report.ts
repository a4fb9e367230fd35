/** A tenant may be able to write an ApplicationReport, so its Grants are built again before anyone passes them on. */
import { z } from 'zod';
import { type Fault, type ReportStatus, reportStatusOf } from '../../api/application-report.ts';
import type { KubeObject } from '../../base/objects.ts';
import type { ObjectId } from './decide.ts';
import { requestOf } from './stored-grants.ts';
import { isValuesFile, suggestedGrant } from './suggested-grant.ts';

/** Undefined if the report says nothing of this Application. */
export function storedReportStatus(
  report: KubeObject | undefined,
  application: KubeObject,
): ReportStatus | undefined {
  const status = reportStatusOf(report, application);
  const { name, namespace = '' } = application.metadata;
  const from = { kind: application.kind, namespace, name };
  const checked = (fault: Fault): Fault => ({ ...fault, grant: rebuiltGrant(fault.grant, from) });
  return (
    status && {
      ...status,
      faults: status.faults?.map(checked),
      images: status.images?.map((image) => ({ ...image, faults: image.faults?.map(checked) })),
    }
  );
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

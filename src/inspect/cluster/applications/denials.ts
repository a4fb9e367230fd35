import { describeFault, faultsOf } from '../../../api/application-report.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { requestOf } from '../../../runtime/access/stored-grants.ts';
import type { Denial } from '../denial.ts';
import { type ClusterSnapshot, objectIdOf } from '../snapshot.ts';
import { updatesOf } from './updates.ts';

/** The refusals in an Application's report. */
export function applicationDenialsOf(application: KubeObject, snapshot: ClusterSnapshot): Denial[] {
  return faultsOf(updatesOf(application, snapshot) ?? {})
    .filter(({ reason }) => reason === 'AccessDenied')
    .map((fault) => {
      const grant = fault.grant as KubeObject | undefined;
      const { to, use } = (grant && requestOf(grant, objectIdOf(application))) ?? {};
      return { message: describeFault(fault), fix: fault.fix, grant, ...(to && { to, use }) };
    });
}

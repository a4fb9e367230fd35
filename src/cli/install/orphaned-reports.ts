/** A report that no instance keeps up to date would stay green, and keep its copies after their Grants are gone. */

import { ApplicationReport } from '../../api/application-report.ts';
import { holdsLastingRequest } from '../../api/application-requests.ts';
import { servesOnlyArgo } from '../../api/argo-kinds.ts';
import type { Kind } from '../../api/define-kind.ts';
import { TenantReport } from '../../api/tenant-report.ts';
import { mapLimited } from '../../base/concurrency.ts';
import { type ObjectRef, refTo } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { unlessForbidden, unlessUnknownKind } from '../../clients/kube/errors.ts';
import { type KnownInstance, watchedBy } from './instances.ts';
import type { InstallReport } from './report.ts';

const MAX_CONCURRENT_DELETES = 8;

/** Which instances keep each kind of report. One whose flags can't be read may. */
const keepers: ReadonlyArray<[Kind, (known: KnownInstance) => boolean]> = [
  [TenantReport, ({ boundIn, instance }) => !boundIn && !servesOnlyArgo(instance?.flags.controllers ?? [])],
  [ApplicationReport, ({ instance }) => instance?.flags.controllers.includes('argocd') ?? true],
];

export async function orphanedReports(
  kube: KubeClient,
  instances: readonly KnownInstance[],
): Promise<ObjectRef[]> {
  const orphans: ObjectRef[] = [];
  for (const [kind, keeps] of keepers) {
    const covered = instances.filter(keeps).map(watchedBy);
    const all = await unlessForbidden(unlessUnknownKind(kube.list(kind, { metadataOnly: true })));
    for (const { metadata } of all ?? []) {
      // Someone has put a request there, such as a suspension, which must hold if an instance comes back.
      if (kind === ApplicationReport && holdsLastingRequest({ metadata })) continue;
      if (!covered.some((watched) => watched.matches(metadata.namespace ?? '')))
        orphans.push(refTo(kind, metadata));
    }
  }
  return orphans;
}

/** Call it when the Pods that wrote them are gone, since those would write them again. */
export async function removeReports(
  kube: KubeClient,
  refs: readonly ObjectRef[],
  report: InstallReport,
  { dryRun }: { dryRun?: boolean },
): Promise<void> {
  await mapLimited(refs, MAX_CONCURRENT_DELETES, async (ref) => {
    if (!dryRun) await kube.delete(ref);
    report.change(ref, dryRun ? 'would be deleted' : 'deleted');
  });
}

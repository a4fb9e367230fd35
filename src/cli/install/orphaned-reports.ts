/** A TenantReport that no instance keeps up to date would keep its copies after their Grants are gone. */
import { TenantReport } from '../../api/tenant-report.ts';
import { mapLimited } from '../../base/concurrency.ts';
import { type ObjectRef, refTo } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { unlessForbidden, unlessUnknownKind } from '../../clients/kube/errors.ts';
import { type KnownInstance, watchedBy } from './instances.ts';
import type { InstallReport } from './report.ts';

const MAX_CONCURRENT_DELETES = 8;

/** An instance with only Roles neither writes nor removes reports. */
export async function orphanedReports(
  kube: KubeClient,
  instances: readonly KnownInstance[],
): Promise<ObjectRef[]> {
  const covered = instances.filter(({ boundIn }) => !boundIn).map(watchedBy);
  const all = await unlessForbidden(unlessUnknownKind(kube.list(TenantReport, { metadataOnly: true })));
  return (all ?? [])
    .filter(({ metadata }) => !covered.some((watched) => watched.matches(metadata.namespace ?? '')))
    .map(({ metadata }) => refTo(TenantReport, metadata));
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

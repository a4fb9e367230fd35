import { Failure } from '../../base/failure.ts';
import { keyOf } from '../../base/objects.ts';
import type { ClusterFlags } from '../flags.ts';
import { withCluster } from './cluster.ts';
import { restoreEvents } from './events-alias.ts';
import { findInstalled, removeInstalled } from './installed-objects.ts';
import type { InstanceName } from './instance.ts';
import { listInstances } from './instances.ts';
import { releaseNamespaceGrants } from './namespace-grants.ts';
import { orphanedReports, removeReports } from './orphaned-reports.ts';
import { InstallReport } from './report.ts';
import { resetStatuses } from './statuses.ts';
import { removeWebhookEndpoints } from './webhook-endpoints.ts';

type UninstallFlags = ClusterFlags & InstanceName & { dryRun?: boolean; json?: boolean };

export function uninstall(flags: UninstallFlags): Promise<void> {
  const report = new InstallReport(flags.json);
  return withCluster(flags, async (kube) => {
    const { objects, listFailure, deployment } = await findInstalled(kube, flags);
    if (objects.length === 0) {
      const also = listFailure ? `; ${listFailure.message}` : '';
      const message = `no instance named ${flags.name} is installed in ${flags.namespace}${also}`;
      throw new Failure('NotFound', message, { fix: 'Choose one with --namespace and --name' });
    }
    // The statuses are reset when nothing writes them any more, and before the roles go that let a user read them.
    const controller = objects.filter(({ kind }) => kind === 'Deployment');
    const rest = objects.filter((ref) => !controller.includes(ref));
    await removeInstalled(kube, flags, controller, report, flags);
    await restoreEvents(kube, flags, report, flags);
    await removeWebhookEndpoints(kube, flags, report, flags);
    await resetStatuses(kube, flags, deployment, report, flags);
    await releaseNamespaceGrants(kube, deployment, report, flags);
    await removeInstalled(kube, flags, rest, report, flags);
    const others = (await listInstances(kube)).filter((one) => keyOf(one) !== keyOf(flags));
    await removeReports(kube, await orphanedReports(kube, others), report, flags);
    if (listFailure) report.incomplete(listFailure);
    report.close(
      'Workloads, namespaces, CRDs and their objects stay; docs/operations.md says how to remove those.',
    );
  });
}

import { Failure } from '../../base/failure.ts';
import type { ClusterFlags } from '../flags.ts';
import { withCluster } from './cluster.ts';
import { findInstalled, removeInstalled } from './installed-objects.ts';
import type { InstanceName } from './instance.ts';
import { InstallReport } from './report.ts';

type UninstallFlags = ClusterFlags & InstanceName & { dryRun?: boolean; json?: boolean };

export function uninstall(flags: UninstallFlags): Promise<void> {
  const report = new InstallReport(flags.json);
  return withCluster(flags, async (kube) => {
    const { objects, listFailure } = await findInstalled(kube, flags);
    if (objects.length === 0) {
      const also = listFailure ? `; ${listFailure.message}` : '';
      const message = `no instance named ${flags.name} is installed in ${flags.namespace}${also}`;
      throw new Failure('NotFound', message, { fix: 'Choose one with --namespace and --name' });
    }
    await removeInstalled(kube, flags, objects, report, { dryRun: flags.dryRun });
    if (listFailure) report.incomplete(listFailure);
    report.close(
      'Workloads, namespaces, CRDs and their objects stay; docs/operations.md says how to remove those.',
    );
  });
}

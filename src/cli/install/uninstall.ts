import { Failure } from '../../base/failure.ts';
import { withCluster } from './cluster.ts';
import { findInstalled, leftoverRootRbac, removeInstalled } from './installed-objects.ts';
import type { UninstallFlags } from './options.ts';
import { InstallReport } from './report.ts';

export function uninstall(flags: UninstallFlags): Promise<void> {
  const report = new InstallReport(flags.json);
  return withCluster(flags, async (kube) => {
    const { objects, listFailure } = await findInstalled(kube, flags);
    if (objects.length === 0) {
      const also = listFailure ? `; ${listFailure.message}` : '';
      throw new Failure(
        'NotFound',
        `no instance named ${flags.name} is installed in ${flags.namespace}${also}`,
        {
          fix: 'Choose one with --namespace and --name',
        },
      );
    }
    const rootWarnings = await leftoverRootRbac(kube, flags, objects, objects);
    if (flags.dryRun) for (const ref of objects) report.change(ref, 'would be deleted');
    else await removeInstalled(kube, objects, report);
    for (const warning of rootWarnings) report.warning(warning);
    if (listFailure) report.incomplete(listFailure);
    report.close(
      'Workloads, namespaces, CRDs and their objects stay; docs/operations.md says how to remove those.',
    );
  });
}

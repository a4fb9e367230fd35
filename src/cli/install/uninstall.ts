import { Failure } from '../../base/failure.ts';
import { withCluster } from './cluster.ts';
import type { UninstallFlags } from './options.ts';
import { installedParts, remove, rootRightsLeft } from './parts.ts';
import { Report } from './report.ts';

export function uninstall(flags: UninstallFlags): Promise<void> {
  const report = new Report(flags.json);
  return withCluster(flags, async (kube) => {
    const { parts, unseen } = await installedParts(kube, flags);
    if (parts.length === 0) {
      const also = unseen ? `; ${unseen.message}` : '';
      throw new Failure(
        'NotFound',
        `no instance named ${flags.name} is installed in ${flags.namespace}${also}`,
        {
          fix: 'Choose one with --namespace and --name',
        },
      );
    }
    const left = await rootRightsLeft(kube, flags, parts, parts);
    if (flags.dryRun) for (const ref of parts) report.change(ref, 'would be deleted');
    else await remove(kube, parts, report);
    for (const warning of left) report.warning(warning);
    if (unseen) report.incomplete(unseen);
    report.close(
      'Workloads, namespaces, CRDs and their objects stay; docs/operations.md says how to remove those.',
    );
  });
}

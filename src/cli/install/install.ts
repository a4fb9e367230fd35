import { kindOf } from '../../api/kinds.ts';
import { asFailure } from '../../base/failure.ts';
import { formatRef, type KubeObject, refOf } from '../../base/objects.ts';
import { pluralize } from '../../base/text.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { printManifests } from '../print-manifests.ts';
import { waitUntil, withCluster } from './cluster.ts';
import { fluxRemovalAdvice } from './flux-removal.ts';
import { findInstalled, removeInstalled } from './installed-objects.ts';
import { type InstallFlags, instanceFromFlags } from './instance.ts';
import { installManifests } from './manifests.ts';
import { preflight } from './preflight.ts';
import { InstallReport } from './report.ts';

export async function install(runArgs: readonly string[], flags: InstallFlags): Promise<void> {
  const instance = instanceFromFlags(flags, runArgs);
  const manifests = installManifests(instance, flags);
  if (flags.export) return printManifests(manifests, flags);

  const report = new InstallReport(flags.json);
  await withCluster(flags, async (kube) => {
    const { findings, foreignCrds, objects: handled } = await preflight(kube, instance, manifests);
    for (const finding of findings) report.finding(finding);
    if (flags.dryRun && flags.preview) {
      // It loads the controllers, which nothing else here needs.
      const { previewTakeover } = await import('./preview/preview.ts');
      await previewTakeover(kube, instance, handled, report);
    }
    // --force can't override FluxLockdown, since the controller would refuse to start.
    const blockers = flags.force ? findings.filter(({ reason }) => reason === 'FluxLockdown') : findings;
    if (blockers.length > 0) {
      process.exitCode = 1;
      const advice = flags.force ? '' : ' Fix them, or accept them with --force.';
      return report.close(
        `Nothing was changed, because of ${pluralize(blockers.length, 'finding')}.${advice}`,
      );
    }
    if (flags.dryRun) return report.close('Nothing stands in the way, and nothing was changed.');

    // Read before applying: the old Deployment's flags show which namespaces it has Roles in.
    const { objects, listFailure, hasDeployment } = await findInstalled(kube, instance);
    for (const object of manifests) {
      const isKept = object.kind === 'CustomResourceDefinition' && foreignCrds.has(object.metadata.name);
      report.change(refOf(object), isKept ? 'kept' : await apply(kube, object));
    }
    // An instance that is narrowed to some namespaces must not keep its old permissions.
    await removeInstalled(kube, instance, objects, report, { keep: manifests });
    if (listFailure && hasDeployment) report.incomplete(listFailure);
    const follow = `Follow the start with "kubectl -n ${instance.namespace} rollout status deployment ${instance.name}".`;
    report.close([follow, ...(await fluxRemovalAdvice(kube))].join(' '));
  });
}

async function apply(kube: KubeClient, object: KubeObject): Promise<string> {
  const kind = kindOf(object);
  try {
    if (kind)
      await waitUntil(`the cluster serves ${kind.plural}`, 'Look at the status of that CRD', () =>
        kube.resolve(kind).then(Boolean, () => false),
      );
    const { created } = await kube.apply(object, { fieldManager: 'fairlead-install', force: true });
    return created ? 'created' : 'applied';
  } catch (error) {
    throw asFailure(error, 'InstallFailed').wrap(formatRef(refOf(object)));
  }
}

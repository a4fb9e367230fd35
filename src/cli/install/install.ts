import { kindOf } from '../../api/kinds.ts';
import { asFailure } from '../../base/failure.ts';
import { type KubeObject, labelOf, refOf } from '../../base/objects.ts';
import { count } from '../../base/text.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { printManifests } from '../crds.ts';
import { waitUntil, withCluster } from './cluster.ts';
import { type Instance, instanceOf } from './instance.ts';
import { manifestsOf } from './manifests.ts';
import type { InstallFlags } from './options.ts';
import { type Installed, installedParts, remove, rootRightsLeft } from './parts.ts';
import { preflight } from './preflight.ts';
import { Report } from './report.ts';

export async function install(flags: InstallFlags, runArgs: readonly string[]): Promise<void> {
  const instance = instanceOf(flags, runArgs);
  const manifests = manifestsOf(instance, flags);
  if (flags.export) return printManifests(manifests, flags);

  const report = new Report(flags.json);
  await withCluster(flags, async (kube) => {
    const { findings, foreignCrds } = await preflight(kube, instance, manifests);
    for (const finding of findings) report.finding(finding);
    // Forced past a lost lockdown, the controller would only refuse to start.
    const obstacles = flags.force ? findings.filter(({ reason }) => reason === 'FluxLockdown') : findings;
    if (obstacles.length > 0) {
      process.exitCode = 1;
      const advice = flags.force ? '' : ' Mend them, or accept them with --force.';
      return report.close(`Nothing was changed, because of ${count(obstacles.length, 'finding')}.${advice}`);
    }
    if (flags.dryRun) return report.close('Nothing stands in the way, and nothing was changed.');

    // Read first, since the old Deployment tells where it has rights.
    const installed = await installedParts(kube, instance);
    for (const object of manifests) {
      const isKept = object.kind === 'CustomResourceDefinition' && foreignCrds.has(object.metadata.name);
      report.change(refOf(object), isKept ? 'kept' : await apply(kube, object));
    }
    await removeOutdated(kube, instance, installed, manifests, report);
    report.close(
      `Follow the start with "kubectl -n ${instance.namespace} rollout status deployment ${instance.name}".`,
    );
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
    throw asFailure(error, 'InstallFailed').within(labelOf(refOf(object)));
  }
}

/** An instance that is narrowed to some namespaces must not keep its old rights. */
async function removeOutdated(
  kube: KubeClient,
  instance: Instance,
  { parts, unseen, hasDeployment }: Installed,
  wanted: readonly KubeObject[],
  report: Report,
) {
  const names = new Set(wanted.map((object) => labelOf(refOf(object))));
  const outdated = parts.filter((ref) => !names.has(labelOf(ref)));
  const left = await rootRightsLeft(kube, instance, outdated, parts);
  await remove(kube, outdated, report);
  for (const warning of left) report.warning(warning);
  if (unseen && hasDeployment) report.incomplete(unseen);
}

import { kindOf } from '../../api/kinds.ts';
import { asFailure, describeError, Failure } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import { formatRef, type KubeObject, type ObjectRef, refOf, refTo } from '../../base/objects.ts';
import { pluralize } from '../../base/text.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import type { ClusterFlags } from '../flags.ts';
import { printManifests } from '../print-manifests.ts';
import { printable } from '../terminal.ts';
import { waitUntil, withCluster } from './cluster.ts';
import { eventsManifests, type FluxHome, redirectEvents, restoreEvents } from './events-alias.ts';
import { fluxRemovalAdvice } from './flux-removal.ts';
import { updaterRemovalAdvice } from './image-updater/adoption.ts';
import { removeInstalled } from './installed-objects.ts';
import { type Instance, withInstanceLabels } from './instance.ts';
import { listInstances } from './instances.ts';
import { orphanedReports, removeReports } from './orphaned-reports.ts';
import { type Plan, planExport, planInstall } from './plan.ts';
import { preflight } from './preflight.ts';
import { editRole } from './rbac.ts';
import { InstallReport } from './report.ts';
import { type InstallRequest, installRequest, settingOf } from './settings.ts';
import { addWebhookEndpoints, removeWebhookEndpoints } from './webhook-endpoints.ts';
import { DEPLOYMENT, takesEvents } from './workload.ts';

/** The options that say how to install. `installRequest` reads those that say what. */
type InstallFlags = ClusterFlags &
  Partial<Record<'export' | 'dryRun' | 'preview' | 'json' | 'force', boolean>>;

export async function install(runArgs: readonly string[], flags: InstallFlags): Promise<void> {
  const request = installRequest(flags, runArgs);
  if (flags.export) {
    const { manifests, warnings } = planExport(request);
    for (const warning of warnings)
      process.stderr.write(`${warning.reason}: ${printable(describeError(warning))}\n`);
    return printManifests(manifests, flags);
  }

  const report = new InstallReport(flags.json);
  await withCluster(flags, async (kube) => {
    const plan = await planInstall(kube, request);
    const { instance, found } = plan;
    if (plan.diff) report.installed(refTo(DEPLOYMENT, instance), plan.diff);
    for (const adopted of [plan.adopted, plan.updater.adopted]) if (adopted) report.adopted(adopted);
    for (const warning of plan.warnings) report.warning(warning);
    const { foreignCrds, objects: handled, fluxHome, ...checked } = await preflight(kube, plan);
    for (const warning of checked.warnings) report.warning(warning);
    const applications = await reportApplications(kube, plan, request, report, flags);
    const findings = [...checked.findings, ...plan.findings, ...applications.findings];
    for (const finding of findings) report.finding(finding);
    let isQuiet = true;
    if (flags.dryRun && flags.preview && plan.keepsTeamFlags) {
      const message =
        "the preview runs on this machine with your rights, and a team may have edited the instance's flags";
      report.warning(
        new Failure('NotPreviewed', message, { fix: 'To preview, give --reset and all the flags' }),
      );
    } else if (flags.dryRun && flags.preview) {
      // It loads the controllers, which nothing else here needs.
      const { previewTakeover } = await import('./preview/preview.ts');
      // The installed ranges were meant for the Pod, and would open this machine's.
      const tenantGuard = {
        allowed: settingOf(request.given, 'tenant-addresses') ?? '',
        outsideCluster: true,
      };
      isQuiet = await previewTakeover(
        kube,
        { ...instance, tenancy: { ...instance.tenancy, tenantGuard } },
        handled,
        report,
      );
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
    const widens = plan.warnings.some(({ reason }) => reason === 'RightsWidened');
    if ((!isQuiet || applications.wouldFail) && !flags.force) process.exitCode = 1;
    if (flags.dryRun && widens)
      return report.close('These flags would widen rights, as RightsWidened says. Nothing was changed.');
    if (!isQuiet)
      return report.close(
        'No finding would stop the install, but read the preview first. Nothing was changed.',
      );
    if (applications.wouldFail)
      return report.close(
        'No finding would stop the install, but some Applications would not be updated. Nothing was changed.',
      );
    if (flags.dryRun) return report.close('Nothing stands in the way, and nothing was changed.');

    const manifests = [...plan.manifests, ...eventsManifests(instance, fluxHome)];
    await applyPlan(kube, { ...plan, manifests }, foreignCrds, report);
    await redirectServices(kube, instance, fluxHome, report);
    if (found.listFailure && found.hasDeployment) report.incomplete(found.listFailure);
    const widened = widens ? ['These flags have widened rights, as RightsWidened says.'] : [];
    const follow = `Follow the start with "kubectl -n ${instance.namespace} rollout status deployment ${instance.name}".`;
    report.close(
      [
        ...widened,
        follow,
        ...(await fluxRemovalAdvice(kube)),
        ...updaterRemovalAdvice(plan.updater.replaced),
      ].join(' '),
    );
  });
}

/** Warns of the Applications that would fail. They decide the exit code only in the dry run of a takeover. */
async function reportApplications(
  kube: KubeClient,
  { instance, updater }: Plan,
  { given }: InstallRequest,
  report: InstallReport,
  { dryRun }: InstallFlags,
): Promise<{ findings: Failure[]; wouldFail: boolean }> {
  if (!instance.flags.controllers.includes('argocd') || !(dryRun || updater.adopted))
    return { findings: [], wouldFail: false };
  // It loads parts of the controller, which nothing else here needs.
  const { checkApplications } = await import('./image-updater/application-findings.ts');
  const { widenings, faults } = await checkApplications(
    kube,
    instance,
    updater.adopted ? updater.replaced : [],
  );
  const isAskedFor = given.has('application-namespaces');
  for (const warning of [...(isAskedFor ? widenings : []), ...faults]) report.warning(warning);
  return {
    findings: isAskedFor ? [] : widenings,
    wouldFail: Boolean(dryRun && updater.adopted) && faults.length > 0,
  };
}

/** Makes the Services of Flux's notification-controller lead to the instance, if that replaces it. */
async function redirectServices(
  kube: KubeClient,
  instance: Instance,
  home: FluxHome,
  report: InstallReport,
): Promise<void> {
  if (!takesEvents(instance)) {
    await restoreEvents(kube, instance, report, {});
    await removeWebhookEndpoints(kube, instance, report, {});
  } else if (
    !home.isServed &&
    (await kube.get({ apiVersion: 'v1', kind: 'Namespace', name: home.namespace }))
  ) {
    await redirectEvents(kube, instance, home, report);
    await addWebhookEndpoints(kube, instance, home.namespace, report);
  }
}

async function applyPlan(
  kube: KubeClient,
  { instance, manifests, found, rootRbacToRemove, editable, had }: Plan,
  foreignCrds: ReadonlySet<string>,
  report: InstallReport,
): Promise<void> {
  // Editors gain a kind only once no Pod with the old flags is left, which may never be if the new one fails.
  const roleFor = (kinds: Plan['editable']) => withInstanceLabels(instance, editRole(instance, kinds));
  const staying = editable.filter((kind) => had.includes(kind));
  const postponed = found.hasDeployment && staying.length < editable.length ? roleFor(editable) : undefined;
  for (const object of manifests) {
    const isKept = object.kind === 'CustomResourceDefinition' && foreignCrds.has(object.metadata.name);
    if (object.metadata.name === postponed?.metadata.name) await apply(kube, roleFor(staying));
    else report.change(refOf(object), isKept ? 'kept' : await apply(kube, object));
  }
  // An instance that is narrowed to some namespaces must not keep its old permissions.
  await removeInstalled(kube, instance, rootRbacToRemove, report, {});
  await removeInstalled(kube, instance, found.objects, report, { keep: manifests });
  const deployment = refTo(DEPLOYMENT, instance);
  if (postponed) {
    await untilRolledOut(kube, deployment, 'edit and admin can get their rights');
    report.change(refOf(postponed), await apply(kube, postponed));
  }
  const orphans = found.hasDeployment ? await orphanedReports(kube, await listInstances(kube)) : [];
  if (orphans.length === 0) return;
  await untilRolledOut(kube, deployment, 'the reports that it gives up can be deleted');
  await removeReports(kube, orphans, report, {});
}

function untilRolledOut(kube: KubeClient, ref: ObjectRef, purpose: string): Promise<void> {
  const what = `the old Pods of ${formatRef(ref)} are replaced, so that ${purpose}`;
  return waitUntil(what, 'Look at its Pods', async () => {
    const deployment = await kube.get(ref);
    const count = (field: string) => valueAt(deployment?.status, field) ?? 0;
    return (
      count('observedGeneration') === deployment?.metadata.generation &&
      count('replicas') === count('updatedReplicas')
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
    throw asFailure(error, 'InstallFailed').wrap(formatRef(refOf(object)));
  }
}

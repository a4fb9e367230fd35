/** Works out what `install` is to apply, from the command line and from what is installed. It changes nothing. */
import type { Kind } from '../../api/define-kind.ts';
import { podSettingsOf } from '../../api/flux-flags/pod.ts';
import { Failure } from '../../base/failure.ts';
import { type KubeObject, keyOf, type ObjectRef, refTo } from '../../base/objects.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import { abandonedObjectFindings } from './abandoned-objects.ts';
import { type AdoptedSettings, takeOver } from './adoption.ts';
import { planArgoAccess } from './argo-access.ts';
import { argoConfigWarnings, readsArgoConfig } from './argo-rbac.ts';
import type { ClusterReader } from './cluster.ts';
import { checkEditRights, editableKinds, kindsAddedBy, namesOf } from './edit-rights.ts';
import { checkFiles, checkTexts } from './file-findings.ts';
import { takeOverUpdater, type UpdaterTakeover } from './image-updater/adoption.ts';
import { findInstalled } from './installed-objects.ts';
import { defaultPlacement, type Instance, instanceFrom } from './instance.ts';
import { chooseInstance, listInstances, overlapWarnings } from './instances.ts';
import { boundNamespaces, type Found, newBindings, readInstalled } from './kept-flags.ts';
import { installManifests } from './manifests.ts';
import { defaultReadersWarning } from './metrics-access.ts';
import { podFindings } from './pod-findings.ts';
import { editRole } from './rbac.ts';
import { RBAC_API_VERSION } from './rbac-objects.ts';
import { narrowedRootRbac, rootToChange } from './root-changes.ts';
import {
  diffSettings,
  type InstallRequest,
  mergeSettings,
  type Settings,
  type SettingsDiff,
  settingOf,
} from './settings.ts';
import { sopsFindings } from './sops-access.ts';
import { findPredecessors, type Predecessors } from './tenant-objects.ts';
import { wideningsOf } from './widenings.ts';
import { NETWORK_POLICY } from './workload.ts';

export interface Plan {
  instance: Instance;
  /** The instance as it is installed, if it is. */
  before: Instance | undefined;
  manifests: KubeObject[];
  /** The instance's objects that are in the cluster. */
  found: Found;
  predecessors: Predecessors;
  /** Set if the instance takes over from Flux. */
  adopted: AdoptedSettings | undefined;
  /** Likewise for Argo CD Image Updater. */
  updater: Pick<UpdaterTakeover, 'replaced' | 'adopted'>;
  /** The root account's roles and bindings that go, since the instance's own do. */
  rootRbacToRemove: ObjectRef[];
  /** Whether flags are kept from a Deployment that a team may be able to edit. */
  keepsTeamFlags: boolean;
  /** Undefined for a new instance. */
  diff: SettingsDiff | undefined;
  /** The kinds that `edit` gets to write, and those that it may write now through this instance's role. */
  editable: readonly Kind[];
  had: readonly Kind[];
  findings: Failure[];
  warnings: Failure[];
}

/** With no cluster to start from, only the given flags count. */
export function planExport(request: InstallRequest): Pick<Plan, 'manifests' | 'warnings'> {
  const instance = instanceFrom(defaultPlacement(request), request.given);
  const bindsArgo = readsArgoConfig(instance);
  const rights = {
    editable: editableKinds(instance),
    bindsRoot: true,
    bindsArgo,
    bringsCrds: !instance.confinedTo,
  };
  return {
    manifests: installManifests(instance, rights),
    warnings: [
      ...metricsWarnings(instance),
      ...checkTexts(instance),
      ...(bindsArgo ? [] : argoConfigWarnings(instance)),
    ],
  };
}

export async function planInstall(kube: ClusterReader, request: InstallRequest): Promise<Plan> {
  const known = await listInstances(kube);
  const name = chooseInstance(request, known);
  const others = known.filter((one) => keyOf(one) !== keyOf(name));
  const found = await findInstalled(kube, name);
  const before = readInstalled(name, found, request);
  const kept = before?.settings ?? new Map();
  const withoutRoot = instanceFrom(name, mergeSettings(kept, request));

  const root = await rootToChange(kube, request, withoutRoot, before);
  const installed: Settings = new Map([...kept, ...root.settings]);
  const asked = instanceFrom(name, mergeSettings(installed, request));
  const predecessors = await findPredecessors(kube, asked);
  const { adopted, ...flux } = takeOver(asked, before, predecessors.adoptable, request);
  const updater = await takeOverUpdater(kube, flux.instance, {
    before,
    installed: found.deployment,
    predecessors,
    request,
  });
  const { instance } = updater;
  const becomes = newBindings(instance, found, request);
  const fluxPods = flux.replaced.map(({ controller, deployment }) => ({
    deployment,
    settings: podSettingsOf(deployment, controller),
  }));
  // Once Flux has been replaced, what it had must not stop an upgrade.
  const lost = [
    ...flux.undecided,
    ...(await podFindings(kube, instance, 'Flux', fluxPods, found.deployment)),
    ...(await sopsFindings(kube, instance)),
  ];
  const editable = editableKinds(instance, others);
  const boundIn = boundNamespaces(name, found);
  const rootRbac = await narrowedRootRbac(kube, instance, boundIn, others);
  const bindsRoot = request.given.has('url');
  const argo = await planArgoAccess(kube, instance, { found, request, others });
  const rights = { editable, bindsRoot, bindsArgo: argo.bindsArgo, bringsCrds: argo.bringsCrds };

  const files = await checkFiles(kube, instance, found.deployment);
  // What was accepted with --force must not stop each later upgrade.
  const hasNewConf = settingOf(kept, 'registries-conf') !== settingOf(instance.settings, 'registries-conf');

  const allRoles = await unlessForbidden(kube.list({ apiVersion: RBAC_API_VERSION, kind: 'ClusterRole' }));
  const ownRole = allRoles?.find(({ metadata }) => metadata.name === editRole(name, []).metadata.name);
  const roles = allRoles?.filter((role) => role !== ownRole) ?? [];
  const had = kindsAddedBy(ownRole);
  const edit = checkEditRights({ instance, before, others, had, editable, roles });

  const policy = await unlessForbidden(kube.get(refTo(NETWORK_POLICY, name)));

  const gained = editable.filter((kind) => !had.includes(kind));
  const widenings = [
    ...(becomes ? [`the instance becomes ${becomes}`] : []),
    ...(before ? wideningsOf(before, instance) : []),
    ...argo.widenings,
  ];
  if (before && gained.length > 0)
    widenings.push(`edit and admin get to write ${namesOf(gained)}, which act with their namespace's rights`);
  if (!before && found.objects.length > 0)
    widenings.push("the installed flags can't be read, so any restriction that isn't given again is lost");
  return {
    instance,
    before,
    manifests: [...installManifests(instance, rights, files.digests), ...(bindsRoot ? [] : rootRbac.added)],
    found,
    predecessors,
    adopted,
    updater,
    rootRbacToRemove: rootRbac.removed,
    keepsTeamFlags: before !== undefined && boundIn !== undefined && !request.reset,
    diff: before && diffSettings(installed, instance.settings),
    editable,
    had,
    findings: [
      ...(adopted ? lost : []),
      ...updater.findings,
      ...(await abandonedObjectFindings(kube, before, instance)),
      ...root.findings,
      ...edit.findings,
      ...argo.findings,
      ...files.faults,
      ...(hasNewConf ? files.lacking : []),
    ],
    warnings: [
      ...widenings.map((message) => new Failure('RightsWidened', message)),
      ...(adopted ? [] : lost),
      ...flux.differences,
      ...updater.warnings,
      ...edit.warnings,
      ...argo.warnings,
      ...(hasNewConf ? [] : files.lacking),
      ...overlapWarnings(instance, others),
      ...metricsWarnings(instance, policy),
    ],
  };
}

function metricsWarnings({ settings, metricsReaders, tenancy }: Instance, policy?: KubeObject): Failure[] {
  return settings.has('metrics-namespaces') ? [] : defaultReadersWarning(metricsReaders, tenancy, policy);
}

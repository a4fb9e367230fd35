/** Works out what `install` is to apply, from the command line and from what is installed. It changes nothing. */
import type { Kind } from '../../api/define-kind.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import { formatRef, type KubeObject, keyOf, type ObjectRef, refTo } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import type { ClusterReader } from './cluster.ts';
import { checkEditRights, editableKinds, kindsAddedBy, namesOf } from './edit-rights.ts';
import { findInstalled } from './installed-objects.ts';
import { DEPLOYMENT, installedInstance, installedRoot } from './installed-settings.ts';
import { defaultPlacement, type Instance, type InstanceName, instanceFrom } from './instance.ts';
import { chooseInstance, listInstances, overlapWarnings } from './instances.ts';
import { installManifests, rootNamespaceOf } from './manifests.ts';
import { unselectableAdminsWarning } from './metrics-access.ts';
import { applyBindingName, editRole, RBAC_API_VERSION } from './rbac.ts';
import { KEEP_ROOT } from './root-findings.ts';
import {
  decides,
  diffSettings,
  type InstallRequest,
  mergeSettings,
  ROOT_FLAGS,
  type Settings,
  type SettingsDiff,
} from './settings.ts';
import { wideningsOf } from './widenings.ts';

export interface Plan {
  instance: Instance;
  manifests: KubeObject[];
  /** The instance's objects that are in the cluster. */
  found: Awaited<ReturnType<typeof findInstalled>>;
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
  return {
    manifests: installManifests(instance, { editable: editableKinds(instance), bindsRoot: true }),
    warnings: metricsWarnings(instance),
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
  const becomes =
    found.hasDeployment || found.objects.length > 0 ? newBindings(withoutRoot, found.objects) : undefined;
  if (becomes) checkAskedFor(becomes, withoutRoot, request);

  const root = await rootToChange(kube, request, withoutRoot, before);
  const installed: Settings = new Map([...kept, ...root.settings]);
  const instance = instanceFrom(name, mergeSettings(installed, request));
  const editable = editableKinds(instance, others);

  const allRoles = await unlessForbidden(kube.list({ apiVersion: RBAC_API_VERSION, kind: 'ClusterRole' }));
  const ownRole = allRoles?.find(({ metadata }) => metadata.name === editRole(name, []).metadata.name);
  const roles = allRoles?.filter((role) => role !== ownRole) ?? [];
  const had = kindsAddedBy(ownRole);
  const edit = checkEditRights({ instance, before, others, had, editable, roles });

  const gained = editable.filter((kind) => !had.includes(kind));
  const widenings = [
    ...(becomes ? [`the instance becomes ${becomes}`] : []),
    ...(before ? wideningsOf(before, instance) : []),
  ];
  if (before && gained.length > 0)
    widenings.push(`edit and admin get to write ${namesOf(gained)}, which act with their namespace's rights`);
  if (!before && found.objects.length > 0)
    widenings.push("the installed flags can't be read, so any restriction that isn't given again is lost");
  return {
    instance,
    manifests: installManifests(instance, { editable, bindsRoot: request.given.has('url') }),
    found,
    diff: before && diffSettings(installed, instance.settings),
    editable,
    had,
    findings: [...root.findings, ...edit.findings],
    warnings: [
      ...widenings.map((message) => new Failure('RightsWidened', message)),
      ...edit.warnings,
      ...overlapWarnings(instance, others),
      ...metricsWarnings(instance),
    ],
  };
}

/** Undefined for a new instance. Flags that can't be read are never taken to be absent, except with `--reset`. */
function readInstalled(
  name: InstanceName,
  { deployment, objects }: Plan['found'],
  { reset }: InstallRequest,
) {
  try {
    if (deployment) return installedInstance(name, deployment);
    if (objects.length === 0) return undefined;
    throw new Failure(
      'NotFound',
      `it is gone, but ${shortList(objects.map(formatRef), 2)} of the instance remain`,
    );
  } catch (error) {
    if (reset) return undefined;
    const { message } = asFailure(error, 'InstallFailed');
    throw new Failure(
      'FlagsUnreadable',
      `can't read the flags of ${formatRef(refTo(DEPLOYMENT, name))}: ${message}`,
      {
        fix: `Add "-n ${name.namespace} --reset", and give --image and every other flag that the instance should have`,
      },
    );
  }
}

/** What the instance would become that its bindings don't make it now. */
function newBindings(instance: Instance, objects: readonly ObjectRef[]): string | undefined {
  const bindings = objects.filter(({ name }) => name === applyBindingName(instance));
  if (bindings.some(({ kind }) => kind === 'ClusterRoleBinding')) return undefined;
  const added = instance.confinedTo?.filter((name) => !bindings.some(({ namespace }) => namespace === name));
  if (!added) return 'a cluster admin';
  return added.length > 0 ? `an admin of ${shortList(added)}` : undefined;
}

/**
 * A team may be able to edit its instance's Deployment. What it writes into `--watch-namespaces` there must not
 * become a binding when an administrator upgrades the image.
 */
function checkAskedFor(becomes: string, instance: Instance, request: InstallRequest): void {
  if (decides(request, 'watch-namespaces')) return;
  if (decides(request, 'watch-all-namespaces') && !instance.flags.watchNamespaces) return;
  const deployment = formatRef(refTo(DEPLOYMENT, instance));
  throw new Failure(
    'FlagsUnconfirmed',
    `the flags of ${deployment} would make it ${becomes}, which its bindings don't, so someone may have edited them`,
    {
      fix: `Check the Deployment, then give "-n ${instance.namespace}" and the --watch-namespaces that it should have`,
    },
  );
}

/** The root is left alone unless one of its flags is named. The others then stay as the root has them. */
async function rootToChange(
  kube: ClusterReader,
  { given, unset }: InstallRequest,
  instance: Instance,
  before: Instance | undefined,
): Promise<{ settings: Settings; findings: Failure[] }> {
  const home = rootNamespaceOf(instance);
  const earlier = before ? [rootNamespaceOf(before), ...(before.confinedTo ?? [])] : [];
  const isNamed = ROOT_FLAGS.some((name) => given.has(name) || unset.includes(name));
  const root = isNamed ? await installedRoot(kube, [home, ...earlier]) : undefined;
  if (!root || root.namespace === home) return { settings: root?.settings ?? new Map(), findings: [] };
  const message = `the instance has its root in ${root.namespace}, and would get a second one in ${home}`;
  const fix = instance.confinedTo?.includes(root.namespace)
    ? `Put ${root.namespace} first in --watch-namespaces`
    : KEEP_ROOT;
  return { settings: root.settings, findings: [new Failure('RootChanged', message, { fix })] };
}

function metricsWarnings({ settings, metricsReaders, tenancy }: Instance): Failure[] {
  return settings.has('metrics-namespaces') ? [] : unselectableAdminsWarning(metricsReaders, tenancy);
}

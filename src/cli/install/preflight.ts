import { kindsNeededBy } from '../../api/argo-kinds.ts';
import { isSuspended } from '../../api/common-fields.ts';
import { crdRefOf } from '../../api/crd.ts';
import type { Kind } from '../../api/define-kind.ts';
import { kinds } from '../../api/kinds.ts';
import { parseResource, unknownFields } from '../../api/parse.ts';
import { groupBy } from '../../base/collections.ts';
import { Failure, unlessInvalid, unsupported } from '../../base/failure.ts';
import { formatFieldPath } from '../../base/field-path.ts';
import { listAt, valueAt } from '../../base/json.ts';
import { formatRef, type KubeObject, refOf } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import { validate } from '../../inspect/validate.ts';
import { instanceScope, scopeMatcher } from '../run/instance-scope.ts';
import { fluxHomeOf } from './events-alias.ts';
import { fluxFindings, replacesFlux } from './flux-findings.ts';
import { findFluxInstances, pauseFindings, pauseWarnings } from './operator-findings.ts';
import type { Plan } from './plan.ts';
import { rootFindings } from './root-findings.ts';
import { argsOf } from './settings.ts';
import { tenantObjectsOf } from './tenant-objects.ts';

/** Reads the cluster, and changes nothing. */
export async function preflight(kube: KubeClient, { instance, before, manifests, predecessors }: Plan) {
  const [findings, warnings]: [Failure[], Failure[]] = [[], []];
  /** The names of CRDs that Flux or Argo CD installed. They stay unchanged, so the user can go back. */
  const foreignCrds = new Set<string>();
  const objects: KubeObject[] = [];
  const unchecked: string[] = [];
  const read = async <T>(what: string, reading: Promise<T>) => {
    const result = await unlessForbidden(reading.then((value) => ({ value })));
    if (!result) unchecked.push(what);
    return result?.value;
  };

  const isOurs = scopeMatcher(instanceScope(instance.flags, instance.namespace));
  const isTenants = tenantObjectsOf(before);
  const mayBlock = (object: KubeObject) => !isTenants(object);
  const absent: string[] = [];
  const needed = kindsNeededBy(instance.flags.controllers);
  for (const kind of kinds.filter((one) => needed.includes(one))) {
    const crd = await read('CRDs', kube.get(crdRefOf(kind)));
    if (!crd) {
      absent.push(kind.kind);
      continue;
    }
    if (isForeign(crd)) foreignCrds.add(crd.metadata.name);
    findings.push(...versionFindings(kind, crd));
    if (!serves(crd, kind)) continue;
    const ours = ((await read(kind.plural, kube.list(kind))) ?? []).filter(isOurs);
    objects.push(...ours);
    findings.push(...unsupportedAmong(kind, ours.filter(mayBlock)));
    warnings.push(...unsupportedAmong(kind, ours.filter(isTenants)));
  }
  if (!predecessors.real) unchecked.push('Deployments');
  const { real = [] } = predecessors;
  findings.unshift(...fluxFindings(instance, real, objects.filter(mayBlock)));
  warnings.push(...predecessors.warnings, ...fluxFindings(instance, [], objects.filter(isTenants)));
  const fluxInstances = replacesFlux(instance, real, objects)
    ? await findFluxInstances(kube, instance, real)
    : [];
  findings.unshift(...(await pauseFindings(kube, fluxInstances)));
  if (!before) warnings.push(...pauseWarnings(fluxInstances));
  findings.push(...rootFindings(manifests, objects));

  if (unchecked.length > 0) {
    const message = `you may not list the cluster's ${shortList([...new Set(unchecked)])}, so they were not checked`;
    findings.push(new Failure('NotChecked', message, { fix: 'Install as a cluster admin' }));
  } else if (absent.length > 0 && !manifests.some(({ kind }) => kind === 'CustomResourceDefinition')) {
    const message = `the cluster has no CRD for ${shortList(absent)}, and an instance with only Roles installs none`;
    const command = ['fairlead crds', ...argsOf(instance.settings, 'controllers')].join(' ');
    findings.push(new Failure('MissingCRDs', message, { fix: `Apply those that "${command}" prints` }));
  }
  return { findings, warnings, foreignCrds, objects, fluxHome: fluxHomeOf(fluxInstances, real) };
}

function isForeign({ metadata: { annotations, labels } }: KubeObject): boolean {
  return (
    annotations?.['controller-gen.kubebuilder.io/version'] !== undefined ||
    labels?.['app.kubernetes.io/part-of'] === 'flux'
  );
}

function serves(crd: KubeObject, { version }: Kind): boolean {
  return listAt(crd, 'spec', 'versions').some(
    (one) => valueAt(one, 'name') === version && valueAt(one, 'served'),
  );
}

function versionFindings(kind: Kind, crd: KubeObject): Failure[] {
  const stored = listAt(crd, 'status', 'storedVersions').filter((version) => version !== kind.version);
  const isServed = serves(crd, kind);
  if (stored.length === 0 && isServed) return [];
  const message = `${crd.metadata.name} ${stored.length > 0 ? `may hold objects stored as ${stored.join(', ')}` : `doesn't serve ${kind.version}`}, and Fairlead reads ${kind.version}`;
  const fix = isServed
    ? 'Run "flux migrate", and "flux migrate -f ." in each repository'
    : `Upgrade Flux to a release that serves ${kind.apiVersion}, then run "flux migrate"`;
  return [new Failure('OldStoredVersion', message, { fix })];
}

/** One finding per cause, since a hundred objects often share it. Suspended objects are skipped. */
export function unsupportedAmong(kind: Kind, objects: readonly KubeObject[]): Failure[] {
  const unsupportedUses = objects
    .filter((object) => !isSuspended(object))
    .flatMap((object) => unsupportedIn(kind, object).map((failure) => ({ object, failure })));
  return [...groupBy(unsupportedUses, ({ failure }) => failure.message).values()].map((group) => {
    const names = group.map(({ object }) => formatRef(refOf(object)));
    return group[0].failure.wrap(shortList(names, 20));
  });
}

function unsupportedIn(kind: Kind, object: KubeObject): Failure[] {
  const failures = (unlessInvalid(() => validate(parseResource(kind, object))) ?? [])
    .filter(({ failure, blocking }) => failure.reason === 'Unsupported' && (blocking || kind.hasStatus))
    .map(({ failure }) => failure);
  return [...unknownFields(kind, object).map((field) => unsupported(formatFieldPath(field))), ...failures];
}

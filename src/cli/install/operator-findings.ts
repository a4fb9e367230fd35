/** Preflight checks for a cluster with the Flux Operator, which keeps running beside Fairlead. */
import { FLUX_INSTANCE, INSTANCE_NAME, isPaused, OPERATOR_GROUP, PAUSE } from '../../api/flux-operator.ts';
import { Failure } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import { formatRef, type KubeObject, refOf, refTo } from '../../base/objects.ts';
import { unlessForbidden, unlessUnknownKind } from '../../clients/kube/errors.ts';
import { helmConventions, kustomizeConventions, labelledOwner } from '../../engine/apply/conventions.ts';
import { unpausableFailure } from '../../engine/apply/flux-pause.ts';
import type { ClusterReader } from './cluster.ts';
import { isOperator } from './flux-findings.ts';
import type { Instance } from './instance.ts';
import { isTrusted } from './tenant-objects.ts';

const RESOURCE_SET = {
  kind: 'ResourceSet',
  group: `resourceset.${OPERATOR_GROUP}`,
  fieldManager: 'flux-operator',
};
const ANNOTATION = `"${PAUSE}: disabled"`;

/** What may have applied a FluxInstance, and where its author would put the pause. */
const appliers = [
  { ...kustomizeConventions(), place: 'its manifest' },
  { ...helmConventions, place: "the chart's values, as commonAnnotations" },
  { ...RESOURCE_SET, place: 'its template' },
];

/** The FluxInstances that an operator acts on. `deployments` are the real ones, so a tenant's counts for nothing. */
export async function findFluxInstances(
  kube: ClusterReader,
  instance: Instance,
  deployments: readonly KubeObject[],
): Promise<KubeObject[]> {
  const homes = deployments.filter(isOperator).map(({ metadata }) => metadata.namespace);
  const all = (await unlessForbidden(unlessUnknownKind(kube.list(FLUX_INSTANCE)))) ?? [];
  return all.filter(
    ({ metadata: { name, namespace } }) =>
      name === INSTANCE_NAME && (homes.includes(namespace) || isTrusted(instance, namespace)),
  );
}

export async function pauseFindings(
  kube: ClusterReader,
  fluxInstances: readonly KubeObject[],
): Promise<Failure[]> {
  const findings: Failure[] = [];
  for (const live of fluxInstances) {
    const owner = labelledOwner(live, RESOURCE_SET);
    const set =
      owner && (await unlessForbidden(kube.get(refTo({ ...FLUX_INSTANCE, ...RESOURCE_SET }, owner))));
    const failure = set && unpausableFailure(set);
    if (failure) findings.push(failure);
    else if (!isPaused(live)) findings.push(notPaused(live));
  }
  return findings;
}

function applierOf(live: KubeObject) {
  return appliers.flatMap(({ kind, place, fieldManager, ...conventions }) => {
    const owner = labelledOwner(live, conventions);
    return owner ? { name: formatRef({ kind, ...owner }), place, fieldManager } : [];
  })[0];
}

function notPaused(live: KubeObject): Failure {
  const { name, namespace, annotations } = live.metadata;
  // Flux and the operator both remove what kubectl's own field manager has set.
  const command = `kubectl -n ${namespace} annotate fluxinstance ${name} --overwrite --field-manager=fairlead ${PAUSE}=disabled`;
  const applier = applierOf(live);
  const isDeclared = applier && annotations?.[PAUSE] !== undefined;
  const message = `${formatRef(refOf(live))} is not paused, so the Flux Operator would start Flux again`;
  return new Failure('FluxNotPaused', message, {
    fix: isDeclared
      ? `First commit ${ANNOTATION} to Git, in ${applier.place}, since ${applier.name} would set it back`
      : `Pause it with "${command}", before you stop Flux. Nothing has to reach Git first`,
  });
}

/** For a takeover. Afterwards Fairlead itself adds the pause to whatever Git declares. */
export function pauseWarnings(fluxInstances: readonly KubeObject[]): Failure[] {
  return fluxInstances.filter(isPaused).flatMap((live) => {
    const applier = applierOf(live);
    const isDeclared = live.metadata.managedFields?.some(
      ({ manager, fieldsV1 }) =>
        manager === applier?.fieldManager && valueAt(fieldsV1, 'f:metadata', 'f:annotations', `f:${PAUSE}`),
    );
    if (!applier || isDeclared) return [];
    const message = `${formatRef(refOf(live))} is paused only in the cluster. Fairlead keeps that pause, but ${applier.name} can undo it while Flux runs`;
    return new Failure('PauseNotInGit', message, {
      fix: `If Flux is to go on running for now, first commit ${ANNOTATION} to Git, in ${applier.place}`,
    });
  });
}

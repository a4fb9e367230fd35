/**
 * A chart's FluxInstance is paused on its way to the cluster. Helm's records keep what the chart rendered, so a
 * takeover needs no new revision, and a rollback to one of Flux's revisions can't lose the pause.
 */

import { isFluxInstance, isOperatorKind } from '../../../api/flux-operator.ts';
import { listAt } from '../../../base/json.ts';
import { groupKindOf, type KubeObject, type ObjectRef } from '../../../base/objects.ts';
import { containersOf } from '../../../engine/apply/flux-installation.ts';
import { pauseInstances, unpausableFailure, withFluxPaused } from '../../../engine/apply/flux-pause.ts';
import { servedAs } from '../../../engine/apply/ssa/served-kinds.ts';
import { isHook } from '../../../engine/render/helm/manifest.ts';
import type { ProxyFilter } from '../../../engine/render/helm/runner/proxy-filter.ts';
import type { Release } from './release.ts';

/** The objects that Helm gets. Throws if one of them would start Flux. */
export function besideOperator(objects: KubeObject[], { target }: Release): KubeObject[] {
  if (target.cluster) return objects;
  const failure = objects.map(unpausableFailure).find(Boolean);
  if (failure) throw failure;
  return objects.some(isFluxInstance) ? objects.filter((object) => !awaitsInstance(object)) : objects;
}

/** The health check of the chart flux-instance. Its command fails at once on a paused FluxInstance. */
function awaitsInstance(object: KubeObject): boolean {
  return (
    isHook(object) &&
    groupKindOf(object) === 'batch/Job' &&
    containersOf(object).some((container) => listAt(container, 'args').slice(0, 2).join() === 'wait,instance')
  );
}

/** Adds the pause to each of Helm's writes, and keeps Helm from waiting on a status that no one updates. */
export async function pauseHelmWrites(
  filter: ProxyFilter,
  refs: readonly ObjectRef[],
  { target }: Release,
): Promise<void> {
  await pauseInstances(refs, target);
  for (const ref of target.cluster ? [] : refs.filter(isOperatorKind)) {
    const resource = await servedAs(ref, target.kube);
    if (!resource) continue;
    const { apiVersion, kind } = resource;
    await filter.rewrite(resource, (body) => withFluxPaused({ ...body, apiVersion, kind }));
    if (isFluxInstance(ref)) await filter.transform(resource, (object) => ({ ...object, status: {} }));
  }
}

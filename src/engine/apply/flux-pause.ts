/** Keeps the Flux Operator from starting Flux, and from uninstalling it. It does neither for a paused FluxInstance. */
import {
  FLUX_INSTANCE,
  INSTANCE_NAME,
  isFluxInstance,
  isOperatorKind,
  isPaused,
  PAUSE,
} from '../../api/flux-operator.ts';
import { Failure } from '../../base/failure.ts';
import { isRecord, listAt, textAt, valueAt } from '../../base/json.ts';
import { formatRef, type KubeObject, type ObjectRef, refOf, refTo } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { unlessForbidden, unlessUnknownKind } from '../../clients/kube/errors.ts';
import { guardedPatch } from '../../runtime/guarded-write.ts';
import type { TenantIdentity } from '../credentials/cluster.ts';

/** A manifest, or a merge patch, with the pause added. */
function withPause<T extends object>(manifest: T): T {
  const metadata = Object(valueAt(manifest, 'metadata'));
  const annotations = { ...metadata.annotations, [PAUSE]: 'disabled' };
  return { ...manifest, metadata: { ...metadata, annotations } };
}

/** Pauses a FluxInstance, and those that a ResourceSet lists. Any other object is returned as it is. */
export function withFluxPaused(object: KubeObject): KubeObject {
  if (isFluxInstance(object)) return withPause(object);
  return isResourceSet(object) ? { ...object, spec: withResourcesPaused(object.spec) } : object;
}

/**
 * Pauses the live FluxInstances among `refs`, and that of an operator among them. The operator is usually applied
 * before its FluxInstance, or without it, and applying it starts one that was scaled to zero.
 */
export async function pauseInstances(
  refs: readonly ObjectRef[],
  { cluster, kube }: Pick<TenantIdentity, 'cluster'> & { kube: KubeClient },
): Promise<void> {
  for (const ref of cluster ? [] : refs.flatMap(instanceBehind)) {
    const live = await unlessForbidden(unlessUnknownKind(kube.get(ref, { metadataOnly: true })));
    const pause = (latest: KubeObject) => (isPaused(latest) ? undefined : withPause({}));
    if (live) await guardedPatch(kube, live, pause, { fieldManager: 'fairlead' });
  }
}

function instanceBehind(ref: ObjectRef): ObjectRef[] {
  if (isFluxInstance(ref)) return [ref];
  const isOperator = ref.kind === 'Deployment' && ref.name.endsWith('flux-operator');
  return isOperator ? [refTo(FLUX_INSTANCE, { name: INSTANCE_NAME, namespace: ref.namespace })] : [];
}

function isResourceSet(object: KubeObject): boolean {
  return object.kind === 'ResourceSet' && isOperatorKind(object);
}

/** For a ResourceSet's spec, or one of its steps. */
function withResourcesPaused(part: unknown): unknown {
  if (!isRecord(part)) return part;
  const { resources, steps } = part;
  const paused = (one: unknown) =>
    textAt(one, 'apiVersion') && textAt(one, 'kind') ? withFluxPaused(one as KubeObject) : one;
  return {
    ...part,
    ...(Array.isArray(resources) && { resources: resources.map(paused) }),
    ...(Array.isArray(steps) && { steps: steps.map(withResourcesPaused) }),
  };
}

const MAKES_INSTANCE = new RegExp(`^kind: *["']?${FLUX_INSTANCE.kind}\\b`, 'm');
const SETS_PAUSE = /^[^#\n]*fluxcd\.controlplane\.io\/reconcile["']?: *["']?disabled\b/im;

/** A template that is text has no structure until the operator renders it, so only its author can add the pause. */
export function unpausableFailure(object: KubeObject): Failure | undefined {
  if (!isResourceSet(object)) return undefined;
  if (isPaused({ metadata: valueAt(object.spec, 'commonMetadata') })) return undefined;
  const documents = [object.spec, ...listAt(object.spec, 'steps')].flatMap((part) =>
    textAt(part, 'resourcesTemplate').split(/^---/m),
  );
  if (!documents.some((text) => MAKES_INSTANCE.test(text) && !SETS_PAUSE.test(text))) return undefined;
  const message = `the resourcesTemplate of ${formatRef(refOf(object))} makes a FluxInstance that would start Flux`;
  return new Failure('FluxNotPaused', message, {
    fix: `Give that FluxInstance the annotation "${PAUSE}: disabled" in Git`,
  });
}

/** Whether deleting the object could make the operator delete Flux's CRDs, and with them every Kustomization. */
export function deletionUninstallsFlux(live: KubeObject): boolean {
  if (isFluxInstance(live)) return !isPaused(live);
  return (
    live.kind === 'CustomResourceDefinition' && live.metadata.name === 'fluxinstances.fluxcd.controlplane.io'
  );
}

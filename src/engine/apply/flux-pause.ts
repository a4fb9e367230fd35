/** Keeps the Flux Operator from starting Flux, and from uninstalling it. It does neither for a paused FluxInstance. */
import { FLUX_INSTANCE, isFluxInstance, isOperatorKind, isPaused, PAUSE } from '../../api/flux-operator.ts';
import { Failure } from '../../base/failure.ts';
import { isRecord, listAt, textAt, valueAt } from '../../base/json.ts';
import { formatRef, type KubeObject, refOf } from '../../base/objects.ts';

/** A manifest, or a merge patch, with the pause added. */
export function withPause<T extends object>(manifest: T): T {
  const metadata = Object(valueAt(manifest, 'metadata'));
  const annotations = { ...metadata.annotations, [PAUSE]: 'disabled' };
  return { ...manifest, metadata: { ...metadata, annotations } };
}

/** Pauses a FluxInstance, and those that a ResourceSet lists. Any other object is returned as it is. */
export function withFluxPaused(object: KubeObject): KubeObject {
  if (isFluxInstance(object)) return withPause(object);
  return isResourceSet(object) ? { ...object, spec: withResourcesPaused(object.spec) } : object;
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

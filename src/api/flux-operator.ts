/** The Flux Operator's API. The operator defines and reconciles these kinds, so Fairlead has no schema for them. */
import { isRecord, textAt, valueAt } from '../base/json.ts';
import { groupOf, type KubeObject, type ObjectType } from '../base/objects.ts';

export const OPERATOR_GROUP = 'fluxcd.controlplane.io';
export const OPERATOR_API = `${OPERATOR_GROUP}/v1`;

/** The operator adds these to the CRDs of Alert and Receiver, so its users' manifests name them. */
export const operatorKinds = ['FluxInstance', 'ResourceSet', 'ResourceSetInputProvider'] as const;

export const FLUX_INSTANCE = { apiVersion: OPERATOR_API, kind: 'FluxInstance', namespaced: true };
/** The operator ignores a FluxInstance with any other name. */
export const INSTANCE_NAME = 'flux';

/** With the value `disabled`, the operator neither installs nor uninstalls Flux. */
export const PAUSE = `${OPERATOR_GROUP}/reconcile`;

export function isOperatorKind({ apiVersion, kind }: ObjectType): boolean {
  return groupOf(apiVersion) === OPERATOR_GROUP && operatorKinds.some((name) => name === kind);
}

export function isFluxInstance(type: ObjectType): boolean {
  return type.kind === FLUX_INSTANCE.kind && isOperatorKind(type);
}

export function isPaused(object: unknown): boolean {
  return textAt(object, 'metadata', 'annotations', PAUSE).toLowerCase() === 'disabled';
}

export function isPausedInstance(object: KubeObject): boolean {
  return isFluxInstance(object) && isPaused(object);
}

/** What the chart flux-instance makes of its values, if they are that chart's. An empty text there means unset. */
export function instanceInValues(
  { metadata, spec }: KubeObject,
  values = valueAt(spec, 'values'),
): KubeObject | undefined {
  const instance = valueAt(values, 'instance');
  if (!isRecord(instance)) return undefined;
  const { sync, ...rest } = instance;
  const kind = textAt(sync, 'kind') || 'GitRepository';
  return {
    apiVersion: OPERATOR_API,
    kind: FLUX_INSTANCE.kind,
    metadata: { name: INSTANCE_NAME, namespace: textAt(spec, 'targetNamespace') || metadata.namespace },
    spec: { ...rest, ...(isRecord(sync) && textAt(sync, 'url') && { sync: { ...sync, kind } }) },
  };
}

import { fairleadCrds } from '../../../lab/controller.ts';
import { operatorCrds } from '../../../lab/peers/flux-operator.ts';
import type { KubeObject, ObjectMeta } from '../../../src/base/objects.ts';
import { manifest } from '../../support/index.ts';

export const OPERATOR_API = 'fluxcd.controlplane.io/v1';
export const PAUSE = 'fluxcd.controlplane.io/reconcile';
export const paused = { annotations: { [PAUSE]: 'disabled' } };

/** For `privateCluster`: the operator's kinds exist, but no operator runs. */
export const withOperatorKinds = { crds: async () => [...(await fairleadCrds()), ...operatorCrds] };

export function instanceOf(spec: object = {}, meta?: Partial<ObjectMeta>): KubeObject {
  return manifest(OPERATOR_API, 'FluxInstance', 'flux', { spec }, meta);
}

export function resourceSet(name: string, spec: object = {}, meta?: Partial<ObjectMeta>): KubeObject {
  return manifest(OPERATOR_API, 'ResourceSet', name, { spec }, meta);
}

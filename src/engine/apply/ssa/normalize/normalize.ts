/** Turns a manifest into what Flux would send, so that we manage no field that its author left unset. */

import { type FieldPath, formatFieldPath } from '../../../../base/field-path.ts';
import { isRecord, listAt, valueAt } from '../../../../base/json.ts';
import { CRD, formatRef, groupKindOf, type KubeObject, refOf } from '../../../../base/objects.ts';
import { staysEncrypted } from '../../conventions.ts';
import { type KeepsUnknown, roundTrip } from './round-trip.ts';

export interface Normalized {
  object: KubeObject;
  /** Fields that the author set, but that are not sent. */
  dropped: Array<{ path: FieldPath; message: string }>;
}

/** A manifest that was exported from a cluster has these, and the API server would refuse them. */
const SERVER_FIELDS = [
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'managedFields',
  'selfLink',
];

const POD_TEMPLATE = ['spec', 'template', 'spec'];
const podSpecPaths: Record<string, readonly string[]> = {
  Pod: ['spec'],
  'apps/Deployment': POD_TEMPLATE,
  'apps/StatefulSet': POD_TEMPLATE,
  'apps/DaemonSet': POD_TEMPLATE,
  'apps/ReplicaSet': POD_TEMPLATE,
  'batch/Job': POD_TEMPLATE,
  'batch/CronJob': ['spec', 'jobTemplate', ...POD_TEMPLATE],
};

/** `isServed` says whether the cluster has a field that go-types.ts lacks. `built` is not mutated. */
export function normalizeManifest(built: KubeObject, isServed: KeepsUnknown = () => false): Normalized {
  const dropped: Normalized['dropped'] = [];
  const drop = (path: FieldPath, why: string) =>
    void dropped.push({
      path,
      message: `${formatFieldPath(path)} of ${formatRef(refOf(built))} is ignored: ${why}`,
    });
  const own = withoutServerFields(built);
  const fitted = kindRules[groupKindOf(built)]?.(own, drop) ?? own;
  const isEncrypted = Boolean(valueAt(fitted, 'sops', 'mac'));
  // Without its `sops` field, an object that is still encrypted would be accepted.
  if (isEncrypted && !staysEncrypted(fitted)) return { object: fitted, dropped };
  const object = roundTrip(fitted, (path) => {
    if (isEncrypted && path[0] === 'sops') return false;
    if (isServed(path)) return true;
    drop(path, 'there is no such field');
    return false;
  });
  if (object !== fitted) {
    delete object.status;
    for (const port of portsOf(object)) if (isRecord(port)) port.protocol ??= 'TCP';
  }
  return { object, dropped };
}

/** A key of a Secret's `stringData` whose value is no string. The API server's refusal would show that value. */
export function unquotedKeyIn(object: KubeObject): string | undefined {
  if (groupKindOf(object) !== 'Secret' || !isRecord(object.stringData)) return undefined;
  return Object.entries(object.stringData).find(([, value]) => typeof (value ?? '') !== 'string')?.[0];
}

function withoutServerFields(built: KubeObject): KubeObject {
  const object: KubeObject = { ...built, metadata: { ...built.metadata } };
  for (const field of SERVER_FIELDS) Reflect.deleteProperty(object.metadata, field);
  if (groupKindOf(object) !== CRD) delete object.status;
  return object;
}

/** The protocol is part of the key by which ports are merged. */
function portsOf(object: KubeObject): unknown[] {
  const kind = groupKindOf(object);
  if (kind === 'Service') return listAt(object, 'spec', 'ports');
  const podSpec = podSpecPaths[kind];
  return podSpec ? listAt(object, ...podSpec, 'containers').flatMap((one) => listAt(one, 'ports')) : [];
}

type KindRule = (object: KubeObject, drop: (path: FieldPath, why: string) => void) => KubeObject;

const kindRules: Record<string, KindRule> = {
  // The server never stores stringData, so a key removed from it would stay in `data` forever.
  Secret(written) {
    const { stringData, ...secret } = written;
    if (!isRecord(stringData) || unquotedKeyIn(written) !== undefined) return written;
    const encoded = Object.entries(stringData).map(([key, value]) => [
      key,
      Buffer.from(String(value ?? '')).toString('base64'),
    ]);
    return { ...secret, data: { ...(isRecord(secret.data) && secret.data), ...Object.fromEntries(encoded) } };
  },

  // Many CRDs ship a placeholder for a CA injector to replace, which Kubernetes refuses once they are established.
  [CRD](crd) {
    const path = ['spec', 'conversion', 'webhook', 'clientConfig'];
    const bundle = valueAt(crd, ...path, 'caBundle');
    if (typeof bundle !== 'string' || Buffer.from(bundle, 'base64').includes('BEGIN CERTIFICATE')) return crd;
    const copy = structuredClone(crd);
    const config = valueAt(copy, ...path);
    if (isRecord(config)) delete config.caBundle;
    return copy;
  },

  // Kubernetes overwrites the rules of an aggregated role, so each apply of ours would revoke its rights for a moment.
  'rbac.authorization.k8s.io/ClusterRole'(role, drop) {
    if (!role.aggregationRule) return role;
    const { rules, ...rest } = role;
    if (listAt(rules).length > 0) drop(['rules'], 'Kubernetes fills it from aggregationRule');
    return rest;
  },
};

import { pacer } from '../base/concurrency.ts';
import { fingerprint } from '../base/digest.ts';
import { Failure } from '../base/failure.ts';
import { isRecord, valueAt } from '../base/json.ts';
import { type KubeObject, labelOf, type ObjectRef, refOf } from '../base/objects.ts';
import type { KubeClient } from '../kube/client.ts';
import { UnknownKindError } from '../kube/errors.ts';
import { withLabels } from './conventions.ts';
import { idOf } from './inventory.ts';
import { byKind, CRD, groupKindOf } from './order.ts';

/** An object as it will be sent. */
export interface Desired {
  id: string;
  ref: ObjectRef;
  object: KubeObject;
  digest: string;
}

/** A manifest that was exported from a cluster has these, and the API server would refuse them. */
const serverFields = [
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'managedFields',
  'selfLink',
];

/** Makes built objects ready to compare and apply, and puts them in order. It only reads discovery. */
export async function prepare(
  objects: readonly KubeObject[],
  labels: Record<string, string>,
  kube: KubeClient,
): Promise<Desired[]> {
  const scopes = declaredScopes(objects);
  const prepared = new Map<string, Desired>();
  const pace = pacer();
  for (const built of objects) {
    await pace();
    const kind = groupKindOf(built);
    if (!scopes.has(kind)) scopes.set(kind, await isNamespaced(built, kube));
    const object = withLabels(normalized(built, scopes.get(kind)), labels);
    const ref = refOf(object);
    const desired = { id: idOf(ref), ref, object, digest: fingerprint(object) };
    if ((prepared.get(desired.id) ?? desired).digest !== desired.digest) {
      throw invalid(ref, 'is declared twice, with different content', 'Remove one of them');
    }
    prepared.set(desired.id, desired);
  }
  return byKind([...prepared.values()]).flat();
}

function declaredScopes(objects: readonly KubeObject[]): Map<string, boolean | undefined> {
  return new Map(
    objects
      .filter((object) => groupKindOf(object) === CRD)
      .map((crd) => [definedKind(crd), valueAt(crd.spec, 'scope') !== 'Cluster']),
  );
}

/** The `group/Kind` that a CRD defines. */
export function definedKind({ spec }: KubeObject): string {
  return `${valueAt(spec, 'group')}/${valueAt(spec, 'names', 'kind')}`;
}

/** Undefined for a kind that the cluster lacks. That fails in its own stage, after the earlier ones are applied. */
async function isNamespaced(object: KubeObject, kube: KubeClient): Promise<boolean | undefined> {
  try {
    return (await kube.resolve(object)).namespaced;
  } catch (error) {
    if (error instanceof UnknownKindError) return undefined;
    throw error;
  }
}

function normalized(built: KubeObject, namespaced: boolean | undefined): KubeObject {
  const metadata = { ...built.metadata };
  for (const field of serverFields) Reflect.deleteProperty(metadata, field);
  if (namespaced === false) delete metadata.namespace;
  if (namespaced && !metadata.namespace) {
    throw invalid(refOf(built), 'has no namespace', 'Set its metadata.namespace, or spec.targetNamespace');
  }
  const object = { ...built, metadata };
  return normalizers[groupKindOf(built)]?.(object) ?? object;
}

const normalizers: Record<string, (object: KubeObject) => KubeObject> = {
  // The server never stores stringData, so a key that left it would stay in data for good.
  Secret({ stringData, ...secret }) {
    if (!isRecord(stringData)) return stringData ? { ...secret, stringData } : secret;
    const encoded = Object.entries(stringData).map(([key, value]) => {
      if (typeof value === 'string' || value === null)
        return [key, Buffer.from(value ?? '').toString('base64')];
      throw invalid(refOf(secret), `has a stringData.${key} that is not a string`, 'Put the value in quotes');
    });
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
};

function invalid(ref: ObjectRef, problem: string, fix: string): Failure {
  return new Failure('ReconciliationFailed', `${labelOf(ref)} ${problem}`, { fix });
}

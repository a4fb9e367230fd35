import { createYielder } from '../../../base/concurrency.ts';
import { fingerprint } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import { valueAt } from '../../../base/json.ts';
import {
  CRD,
  formatRef,
  groupKindOf,
  type KubeObject,
  type ObjectRef,
  refOf,
} from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { unlessUnknownKind } from '../../../clients/kube/errors.ts';
import { withLabels } from '../conventions.ts';
import { idOf } from '../inventory.ts';
import { byKind } from '../order.ts';
import { type Normalized, normalizeManifest, unquotedKeyIn } from './normalize/normalize.ts';
import { ServedFields } from './normalize/served-fields.ts';

/** An object as it will be sent. */
export interface DesiredObject {
  id: string;
  ref: ObjectRef;
  object: KubeObject;
  digest: string;
  /** One sentence for each field of the manifest that is not sent. */
  warnings?: readonly string[] | undefined;
}

/** Makes built objects ready to compare and apply, and puts them in order. It only reads discovery and schemas. */
export async function prepareObjects(
  objects: readonly KubeObject[],
  labels: Record<string, string>,
  kube: KubeClient,
  { keepUnknownFields = false } = {},
): Promise<DesiredObject[]> {
  const scopes = declaredScopes(objects);
  const prepared = new Map<string, DesiredObject>();
  const served = new ServedFields(kube);
  const pace = createYielder();
  for (const built of objects) {
    await pace();
    const kind = groupKindOf(built);
    // An object of an unknown kind fails in its own stage, after earlier stages are applied.
    if (!scopes.has(kind)) scopes.set(kind, (await unlessUnknownKind(kube.resolve(built)))?.namespaced);
    const placed = scoped(built, scopes.get(kind));
    const key = unquotedKeyIn(placed);
    if (key !== undefined)
      throw invalid(refOf(placed), `has a stringData.${key} that is not a string`, 'Put the value in quotes');
    const normalized = keepUnknownFields
      ? normalizeManifest(placed, () => true)
      : await normalizedFor(served, placed);
    const object = withLabels(normalized.object, labels);
    const ref = refOf(object);
    const warnings = normalized.dropped.map(({ message }) => message);
    const desired = { id: idOf(ref), ref, object, digest: fingerprint(object), warnings };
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

/** The cluster's OpenAPI is large, so it is read only for an object that would lose a field. */
async function normalizedFor(served: ServedFields, built: KubeObject): Promise<Normalized> {
  const first = normalizeManifest(built);
  return first.dropped.length === 0 ? first : normalizeManifest(built, await served.of(built));
}

function scoped(object: KubeObject, namespaced: boolean | undefined): KubeObject {
  const { namespace, ...metadata } = object.metadata;
  if (namespaced && !namespace) {
    throw invalid(refOf(object), 'has no namespace', 'Set its metadata.namespace, or spec.targetNamespace');
  }
  return namespaced === false ? { ...object, metadata } : object;
}

function invalid(ref: ObjectRef, problem: string, fix: string): Failure {
  return new Failure('ReconciliationFailed', `${formatRef(ref)} ${problem}`, { fix });
}

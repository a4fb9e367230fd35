/** Types that every Kubernetes object shares. They are in `base` because schemas and clients both need them. */

export interface ObjectType {
  apiVersion: string;
  kind: string;
}

/** `namespace` is absent or empty for a cluster-scoped object. */
export interface ObjectName {
  name: string;
  namespace?: string;
}

export interface ObjectRef extends ObjectType, ObjectName {}

export interface OwnerReference extends ObjectType {
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

export interface ManagedFieldsEntry {
  manager?: string;
  operation?: string;
  apiVersion?: string;
  time?: string;
  subresource?: string;
  fieldsType?: string;
  fieldsV1?: Record<string, unknown>;
}

export interface ObjectMeta extends ObjectName {
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
  managedFields?: ManagedFieldsEntry[];
}

export interface KubeObject extends ObjectType {
  metadata: ObjectMeta;
  [field: string]: unknown;
}

export function refOf({ apiVersion, kind, metadata }: ObjectType & { metadata: ObjectName }): ObjectRef {
  return { apiVersion, kind, name: metadata.name, namespace: metadata.namespace };
}

export function refTo({ apiVersion, kind }: ObjectType, { name, namespace }: ObjectName): ObjectRef {
  return { apiVersion, kind, name, namespace };
}

/** A copy that is in `namespace`, unless the object names its own. */
export function inNamespace(object: KubeObject, namespace: string | undefined): KubeObject {
  return { ...object, metadata: { ...object.metadata, namespace: object.metadata.namespace || namespace } };
}

/** `namespace/name`, or the name alone for a cluster-scoped object. */
export function keyOf({ name, namespace }: ObjectName): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** `Kind/namespace/name`: how messages name an object, as in Flux. */
export function formatRef(ref: ObjectName & { kind: string }): string {
  return `${ref.kind}/${keyOf(ref)}`;
}

/** The core group is ''. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));
}

export function versionOf(apiVersion: string): string {
  return apiVersion.slice(apiVersion.indexOf('/') + 1);
}

/** `group/Kind`, or the kind alone in the core group. */
export function groupKindOf({ apiVersion, kind }: ObjectType): string {
  const group = groupOf(apiVersion);
  return group ? `${group}/${kind}` : kind;
}

/** As `groupKindOf` spells it. */
export const CRD = 'apiextensions.k8s.io/CustomResourceDefinition';

/** What Kubernetes asks of a namespace's name. */
export function isDnsLabel(text: string): boolean {
  return /^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/.test(text);
}

/** What Kubernetes asks of most other names. */
export function isDnsSubdomain(text: string): boolean {
  return /^(?=.{1,253}$)[a-z\d](?:[a-z\d-]*[a-z\d])?(?:\.[a-z\d](?:[a-z\d-]*[a-z\d])?)*$/.test(text);
}

/** A time as Kubernetes writes it: RFC 3339, in whole seconds. */
export function timestamp(date = new Date()): string {
  return `${date.toISOString().slice(0, 19)}Z`;
}

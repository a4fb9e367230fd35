import { canonicalJson } from '../../../base/digest.ts';
import { isRecord, parseJson, valueAt } from '../../../base/json.ts';
import type { KubeObject, ManagedFieldsEntry } from '../../../base/objects.ts';
import { type ApplyConventions, hasBehaviour } from '../conventions.ts';

/** What kubectl and the first versions of Flux left on the objects that they applied. */
const legacyMetadata = {
  annotations: [
    'kubectl.kubernetes.io/last-applied-configuration',
    'kustomize.toolkit.fluxcd.io/checksum',
    'fluxcd.io/sync-checksum',
  ],
  labels: ['fluxcd.io/sync-gc-mark'],
};

export function ownManagedFields(
  { metadata }: KubeObject,
  { fieldManager }: ApplyConventions,
): ManagedFieldsEntry | undefined {
  return metadata.managedFields?.find(
    ({ manager, operation, subresource }) =>
      manager === fieldManager && operation === 'Apply' && !subresource,
  );
}

/** A managedFields set names a list's item by its key fields (`k:`) or its value (`v:`), never by its index. */
export function listItemMatcher(name: string): (item: unknown) => boolean {
  if (!/^[kv]:/.test(name)) return () => false;
  const wanted = parseJson(name.slice(2));
  return name.startsWith('k:') && isRecord(wanted)
    ? (item) => Object.entries(wanted).every(([key, part]) => valueAt(item, key) === part)
    : (item) => canonicalJson(item) === canonicalJson(wanted);
}

function isOverridden(
  { manager = '', operation, subresource }: ManagedFieldsEntry,
  conventions: ApplyConventions,
): boolean {
  const { fieldManager, overriddenManagers } = conventions;
  if (subresource || overriddenManagers.length === 0) return false;
  if (manager === fieldManager || manager === 'before-first-apply') return operation === 'Update';
  return overriddenManagers.some((prefix) => manager.startsWith(prefix));
}

/** Whether another manager has fields that the next apply should take over. */
export function hasOverriddenManagers(live: KubeObject, conventions: ApplyConventions): boolean {
  const entries = live.metadata.managedFields ?? [];
  return (
    entries.some((entry) => isOverridden(entry, conventions)) && !hasBehaviour('merge', conventions, live)
  );
}

/** The merge patch that takes over overridden managers' fields and drops legacy metadata, if needed. */
export function cleanUpPatch(
  desired: KubeObject,
  live: KubeObject,
  conventions: ApplyConventions,
): Record<string, unknown> | undefined {
  if (conventions.overriddenManagers.length === 0 || hasBehaviour('merge', conventions, desired, live))
    return undefined;
  const metadata: Record<string, unknown> = {};
  for (const field of ['annotations', 'labels'] as const) {
    const stale = legacyMetadata[field].filter(
      (key) => live.metadata[field]?.[key] !== undefined && desired.metadata[field]?.[key] === undefined,
    );
    if (stale.length > 0) metadata[field] = Object.fromEntries(stale.map((key) => [key, null]));
  }
  if (hasOverriddenManagers(live, conventions)) metadata.managedFields = mergedEntries(live, conventions);
  if (Object.keys(metadata).length === 0) return undefined;
  return { metadata: { ...metadata, resourceVersion: live.metadata.resourceVersion } };
}

/**
 * The merge patch that moves every manager to the version that we apply, if needed. Once a CRD's new version gives
 * a new field a default, the API server can't convert an entry of the old version, and fails each apply.
 */
export function versionPatch(
  { apiVersion }: KubeObject,
  { metadata: { managedFields = [], resourceVersion } }: KubeObject,
  { migratesVersions }: ApplyConventions,
): object | undefined {
  if (!migratesVersions || managedFields.every((entry) => entry.apiVersion === apiVersion)) return undefined;
  return {
    metadata: { managedFields: managedFields.map((entry) => ({ ...entry, apiVersion })), resourceVersion },
  };
}

function mergedEntries(live: KubeObject, conventions: ApplyConventions): ManagedFieldsEntry[] {
  const entries = live.metadata.managedFields ?? [];
  const own = ownManagedFields(live, conventions);
  const folded = entries.filter((entry) => entry === own || isOverridden(entry, conventions));
  const fieldsV1 = folded.reduce<Record<string, unknown>>(
    (all, entry) => union(all, entry.fieldsV1 ?? {}),
    {},
  );
  return [
    ...entries.filter((entry) => !folded.includes(entry)),
    { ...(own ?? folded[0]), manager: conventions.fieldManager, operation: 'Apply', fieldsV1 },
  ];
}

/** The merge patch that makes us the only manager of a strategy's `rollingUpdate`. It changes no value. */
export function rollingUpdatePatch(
  live: KubeObject,
  strategy: string,
  conventions: ApplyConventions,
): object {
  const own = ownManagedFields(live, conventions);
  const others = structuredClone(live.metadata.managedFields?.filter((entry) => entry !== own) ?? []);
  for (const { fieldsV1 } of others) {
    const held = valueAt(fieldsV1, 'f:spec', `f:${strategy}`);
    if (isRecord(held)) delete held['f:rollingUpdate'];
  }
  const children = Object.keys(Object(valueAt(live.spec, strategy, 'rollingUpdate')));
  const whole = Object.fromEntries(['.', ...children.map((name) => `f:${name}`)].map((key) => [key, {}]));
  const taken = {
    apiVersion: live.apiVersion,
    manager: conventions.fieldManager,
    operation: 'Apply',
    fieldsType: 'FieldsV1',
    ...own,
    fieldsV1: union(own?.fieldsV1 ?? {}, { 'f:spec': { [`f:${strategy}`]: { 'f:rollingUpdate': whole } } }),
  };
  return { metadata: { managedFields: [...others, taken], resourceVersion: live.metadata.resourceVersion } };
}

function union(a: Record<string, unknown>, b: Record<string, unknown>): Record<string, unknown> {
  const merged = { ...a };
  for (const [key, theirs] of Object.entries(b)) {
    const ours = merged[key];
    if (!isRecord(ours) || !isRecord(theirs)) merged[key] = theirs;
    else {
      const children = union(ours, theirs);
      // An empty set means "this field itself", which is spelled "." once it has children.
      const hadLeaf = [ours, theirs].some((set) => Object.keys(set).length === 0);
      merged[key] = hadLeaf && Object.keys(children).length > 0 ? { '.': {}, ...children } : children;
    }
  }
  return merged;
}

/** The managers that lose fields when `live` becomes `merged`, because they changed values that we set. */
export function displacedManagers(
  live: KubeObject,
  merged: KubeObject,
  { fieldManager }: ApplyConventions,
): string[] {
  const fieldsOf = ({ manager, fieldsV1 }: ManagedFieldsEntry) => canonicalJson([manager, fieldsV1]);
  const remaining = new Set(merged.metadata.managedFields?.map(fieldsOf));
  const displaced = (live.metadata.managedFields ?? []).filter(
    (entry) => entry.manager !== fieldManager && !remaining.has(fieldsOf(entry)),
  );
  return [...new Set(displaced.map(({ manager = 'unknown' }) => manager))];
}

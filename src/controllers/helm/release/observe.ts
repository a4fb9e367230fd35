/** Reads Helm's records. While they are unchanged, this costs one metadata-only list. */
import type { ReleaseSnapshot } from '../../../api/helm-release.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { isRecord, valueAt } from '../../../base/json.ts';
import type { Mirrors } from '../../../base/mirrors.ts';
import { type ObjectRef, refOf } from '../../../base/objects.ts';
import { parseManifest } from '../../../engine/render/helm/manifest.ts';
import { type Values, withDoubles } from '../../../engine/render/helm/values/merge.ts';
import { defineMemory } from '../../../runtime/memory.ts';
import type { WantedChart } from '../chart-source.ts';
import { isSameRevision, type RevisionProvenance, snapshotOf } from './history.ts';
import { asHelmApplies, hasOwnerLabels } from './objects.ts';
import { isBlockedByHook, type StoredRelease } from './record.ts';
import type { Release } from './release.ts';
import type { RecordEntry } from './storage.ts';

/** A summary of the newest record. The record itself is not cached: it holds the values and may be large. */
export interface ReleaseRevision {
  entry: RecordEntry;
  snapshot: ReleaseSnapshot;
  description: string;
  applyMethod: string;
  blockedByHook: boolean;
  refs: readonly ObjectRef[];
  /** Its manifest has this HelmRelease's owner labels. */
  labelled: boolean;
  /** Its values include the wanted ones, which is enough with `preserveValues`. */
  includesValues: boolean;
}

export interface ObservedRelease {
  /** Absent if Helm has no record. */
  latest?: ReleaseRevision;
  history: ReleaseSnapshot[];
  /** What may exist: the objects of the newest revision and of the one that is deployed. */
  refs: readonly ObjectRef[];
  /** The newest revision is already in the status, was created by the last action, or by someone else. */
  origin: 'known' | 'made' | 'foreign';
}

export interface WantedRelease {
  chart: WantedChart;
  values: Values;
  valuesDigest: string;
  forced: boolean;
  /** For what the chart's schema refers to. */
  mirrors: Mirrors;
  /** Reads the chart and the values again, and says which has changed, if any. */
  changedInput(): Promise<string | undefined>;
}

const lastRead = defineMemory<{ key?: string; revision?: ReleaseRevision }>(() => ({}));

/** If the newest record's UID is no longer `uidBefore`, the action with this `provenance` created it. */
export async function observeRelease(
  release: Release,
  wanted: WantedRelease,
  uidBefore: string | undefined,
  provenance?: RevisionProvenance,
): Promise<ObservedRelease> {
  const [newest, ...older] = await release.storage.list();
  if (!newest) return { history: [], refs: [], origin: 'known' };
  const known = release.status.history ?? [];
  const knownAt = ({ version }: RecordEntry) => known.find((snapshot) => snapshot.version === version);
  const made = uidBefore !== newest.metadata.uid ? provenance : undefined;
  const before = made ? undefined : knownAt(newest);
  const isKnown = (found: ReleaseSnapshot) => before !== undefined && isSameRevision(before, found);
  const latest = await revisionOf(newest, release, wanted, (found) => (isKnown(found) ? before : made));
  const origin = made ? 'made' : isKnown(latest.snapshot) ? 'known' : 'foreign';
  const history = [origin === 'known' && before?.status === newest.status ? before : latest.snapshot];
  const refs = [...latest.refs];
  for (const entry of older) {
    const snapshot = knownAt(entry);
    // Helm marks an uninstalled revision superseded when its name is reused, but it is no rollback target.
    if (snapshot?.status === 'uninstalled') break;
    const isPredecessor =
      entry.status === 'deployed' || (!snapshot && made?.action === 'upgrade' && entry === older[0]);
    if (snapshot?.status === entry.status) history.push(snapshot);
    else if (snapshot || isPredecessor) {
      const record = await release.storage.read(entry);
      history.push(snapshotOf(record, snapshot));
      if (entry.status === 'deployed') refs.push(...(await objectsOfRecord(record, release)).refs);
    }
  }
  return { latest, history, refs, origin };
}

async function revisionOf(
  entry: RecordEntry,
  release: Release,
  wanted: WantedRelease,
  provenanceOf: (found: ReleaseSnapshot) => RevisionProvenance | undefined,
): Promise<ReleaseRevision> {
  const memory = release.ctx.memory(lastRead);
  const key = [entry.metadata.uid, entry.metadata.resourceVersion, wanted.valuesDigest].join(' ');
  if (memory.revision && memory.key === key) return memory.revision;
  const record = await release.storage.read(entry);
  const plain = snapshotOf(record);
  const provenance = provenanceOf(plain);
  memory.revision = {
    entry: { ...entry, metadata: { ...entry.metadata, managedFields: undefined } },
    snapshot: provenance ? snapshotOf(record, provenance) : plain,
    description: record.info.description.slice(0, 100),
    applyMethod: record.apply_method,
    blockedByHook: isBlockedByHook(record),
    includesValues: includes(record.config, withDoubles(wanted.values)),
    ...(await objectsOfRecord(record, release)),
  };
  memory.key = key;
  return memory.revision;
}

export async function objectsOfRecord(record: StoredRelease, release: Release) {
  const objects = record.info.status === 'uninstalled' ? [] : await parseManifest(record.manifest);
  return {
    refs: (await asHelmApplies(objects, release)).map(refOf),
    labelled: objects.every((object) => hasOwnerLabels(object, release)),
  };
}

/** A wanted null matches a missing key, because Helm removes keys that are set to null. */
function includes(stored: unknown, wanted: unknown): boolean {
  if (!isRecord(wanted)) return canonicalJson(stored ?? null) === canonicalJson(wanted);
  return (
    isRecord(stored) && Object.entries(wanted).every(([key, value]) => includes(valueAt(stored, key), value))
  );
}

/** Reads what Helm has stored. While that stays the same, it costs one list of metadata. */
import type { ReleaseSnapshot } from '../../../api/helm-release.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { isRecord, valueAt } from '../../../base/json.ts';
import { type ObjectRef, refOf } from '../../../base/objects.ts';
import { parseManifest } from '../../../engine/render/helm/manifest.ts';
import type { Values } from '../../../engine/render/helm/values/merge.ts';
import { defineMemory } from '../../../runtime/memory.ts';
import { isSameRevision, type Provenance, snapshotOf } from './history.ts';
import { asApplied, hasOwnerLabels } from './objects.ts';
import { isHeldByHook, type StoredRelease } from './record.ts';
import type { Release } from './release.ts';
import type { RecordEntry } from './storage.ts';

/** What is kept of the newest record. The record itself holds the values, and may be large. */
export interface Revision {
  entry: RecordEntry;
  snapshot: ReleaseSnapshot;
  description: string;
  applyMethod: string;
  heldByHook: boolean;
  refs: readonly ObjectRef[];
  /** Its manifest has this HelmRelease's owner labels. */
  labelled: boolean;
  /** Its values include the wanted ones, which is all that `preserveValues` asks. */
  includesValues: boolean;
}

export interface Observed {
  /** Absent if Helm has no record. */
  latest?: Revision;
  history: ReleaseSnapshot[];
  /** What may exist: the objects of the newest revision and of the one that is deployed. */
  refs: readonly ObjectRef[];
  /** The newest revision is in the status, of the last action's making, or neither. */
  origin: 'known' | 'made' | 'foreign';
}

export interface WantedValues {
  values: Values;
  digest: string;
}

const lastRead = defineMemory<{ key?: string; revision?: Revision }>(() => ({}));

/** An action that has just run. If the newest record is no longer the one with `uidBefore`, the action made it. */
export interface Acted {
  provenance: Provenance;
  uidBefore: string | undefined;
}

export async function observe(release: Release, wanted: WantedValues, acted?: Acted): Promise<Observed> {
  const [newest, ...older] = await release.storage.list();
  if (!newest) return { history: [], refs: [], origin: 'known' };
  const known = release.status.history ?? [];
  const knownAt = ({ version }: RecordEntry) => known.find((snapshot) => snapshot.version === version);
  const made = acted && acted.uidBefore !== newest.metadata.uid ? acted.provenance : undefined;
  const before = made ? undefined : knownAt(newest);
  const isKnown = (found: ReleaseSnapshot) => before !== undefined && isSameRevision(before, found);
  const latest = await revisionOf(newest, release, wanted, (found) => (isKnown(found) ? before : made));
  const origin = made ? 'made' : isKnown(latest.snapshot) ? 'known' : 'foreign';
  const history = [origin === 'known' && before?.status === newest.status ? before : latest.snapshot];
  const refs = [...latest.refs];
  for (const entry of older) {
    const snapshot = knownAt(entry);
    // Helm marks it superseded when its name is reused, but it is nothing to roll back to.
    if (snapshot?.status === 'uninstalled') break;
    const isPredecessor =
      entry.status === 'deployed' || (!snapshot && made?.action === 'upgrade' && entry === older[0]);
    if (snapshot?.status === entry.status) history.push(snapshot);
    else if (snapshot || isPredecessor) {
      const record = await release.storage.read(entry);
      history.push(snapshotOf(record, snapshot));
      if (entry.status === 'deployed') refs.push(...(await objectsOf(record, release)).refs);
    }
  }
  return { latest, history, refs, origin };
}

async function revisionOf(
  entry: RecordEntry,
  release: Release,
  wanted: WantedValues,
  provenanceOf: (found: ReleaseSnapshot) => Provenance | undefined,
): Promise<Revision> {
  const memory = release.ctx.memory(lastRead);
  const key = [entry.metadata.uid, entry.metadata.resourceVersion, wanted.digest].join(' ');
  if (memory.revision && memory.key === key) return memory.revision;
  const record = await release.storage.read(entry);
  const plain = snapshotOf(record);
  const provenance = provenanceOf(plain);
  memory.revision = {
    entry: { ...entry, metadata: { ...entry.metadata, managedFields: undefined } },
    snapshot: provenance ? snapshotOf(record, provenance) : plain,
    description: record.info.description.slice(0, 100),
    applyMethod: record.apply_method,
    heldByHook: isHeldByHook(record),
    includesValues: includes(record.config, wanted.values),
    ...(await objectsOf(record, release)),
  };
  memory.key = key;
  return memory.revision;
}

export async function objectsOf(
  record: StoredRelease,
  release: Release,
): Promise<Pick<Revision, 'refs' | 'labelled'>> {
  const objects = record.info.status === 'uninstalled' ? [] : await parseManifest(record.manifest);
  return {
    refs: (await asApplied(objects, release)).map(refOf),
    labelled: objects.every((object) => hasOwnerLabels(object, release)),
  };
}

/** Helm takes a null as an order to remove the key. */
function includes(stored: unknown, wanted: unknown): boolean {
  if (!isRecord(wanted)) return canonicalJson(stored ?? null) === canonicalJson(wanted);
  return (
    isRecord(stored) && Object.entries(wanted).every(([key, value]) => includes(valueAt(stored, key), value))
  );
}

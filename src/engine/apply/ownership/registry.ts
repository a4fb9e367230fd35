import { canonicalJson } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import { listAt, valueAt } from '../../../base/json.ts';
import { type KubeObject, labelOf, type ObjectRef, type ObjectType, refOf } from '../../../base/objects.ts';
import { hasStatus, unlessForbidden } from '../../../clients/kube/errors.ts';
import { isNewer } from '../../../clients/kube/informer.ts';
import type { Party } from '../../../runtime/access/decide.ts';
import type { Cache, Watchable } from '../../../runtime/caches.ts';
import { type Environment, runsHere } from '../../../runtime/environment.ts';
import { type Identity, type IdentitySpec, identityOf } from '../../credentials/cluster.ts';
import { idOf } from '../inventory.ts';
import { Changes } from './changes.ts';
import { inputKindOf, isData, isOwner, isSuspended, ownerKinds } from './inputs.ts';
import { areSameVersions, artifactVersion, type OwnerRecord, type PendingWrite } from './record.ts';

/** Knows what every Kustomization and HelmRelease declares, and for which inputs. One serves the whole process. */
export class OwnerRegistry {
  readonly env: Environment;
  readonly changes = new Changes();
  readonly startedAt = Date.now();
  readonly #records = new Map<string, OwnerRecord>();
  /** From the id of an object to the labels of owners. */
  readonly #declaring = new Index();
  readonly #listing = new Index();
  readonly #reconciled: readonly ObjectType[];
  /** By kind. It settles once the first list has succeeded or failed. */
  readonly #followed = new Map<string, { listing: Promise<void> | undefined }>();
  readonly #woken = new Map<string, string>();

  /** `reconciled` are the owner kinds whose controllers run here. */
  constructor(env: Environment, reconciled: readonly ObjectType[]) {
    this.env = env;
    this.#reconciled = reconciled;
    env.queues.onRunEnd((kind) => {
      if (kind === 'HelmChart') this.changes.notify();
    });
  }

  /** Await it before asking about owners. Only a kind whose controller runs elsewhere may be closed to us. */
  async synced(): Promise<void> {
    for (const kind of ownerKinds) {
      const listed = this.#cacheOf(kind).synced(this.env.kube.signal);
      await (this.#reconciled.includes(kind) ? listed.catch(unknownOwners(kind)) : unlessForbidden(listed));
    }
  }

  /** Undefined once the cache of this kind has been filled, or has failed to be. */
  listing(ref: ObjectRef): Promise<void> | undefined {
    const kind = inputKindOf(ref);
    if (kind) this.#cacheOf(kind);
    return this.#followed.get(ref.kind)?.listing;
  }

  /** An owner or an input, from the cache. */
  get(ref: ObjectRef): KubeObject | undefined {
    const kind = inputKindOf(ref);
    return kind && this.#cacheOf(kind).get(ref);
  }

  /** Whether `get` would have it, if it existed. */
  covers(ref: ObjectRef): boolean {
    const kind = inputKindOf(ref);
    return kind !== undefined && this.#cacheOf(kind).covers(ref.namespace);
  }

  owners(): KubeObject[] {
    return ownerKinds.flatMap((kind) => this.#cacheOf(kind).list());
  }

  runsHere(owner: KubeObject): boolean {
    return this.#reconciled.some(({ kind }) => kind === owner.kind) && runsHere(owner, this.env.settings);
  }

  identityOf({ metadata, spec }: KubeObject): Identity {
    return identityOf((spec ?? {}) as IdentitySpec, metadata.namespace ?? '', this.env.tenancy);
  }

  recordOf(owner: KubeObject): OwnerRecord | undefined {
    const record = this.#records.get(labelOf(refOf(owner)));
    return record?.uid === owner.metadata.uid ? record : undefined;
  }

  /** The owners that declare an object or list it in their inventory, in any cluster. */
  ownersOf(id: string): KubeObject[] {
    return this.#labelsOf(id)
      .sort()
      .flatMap((label) => this.#cached(label) ?? []);
  }

  lists(owner: KubeObject, id: string): boolean {
    return this.#listing.get(id).includes(labelOf(refOf(owner)));
  }

  /** Whether its last build holds the object or, if we have seen none, its inventory does. */
  wants(owner: KubeObject, id: string): boolean {
    if (owner.metadata.deletionTimestamp) return false;
    const declared = this.recordOf(owner)?.declared?.has(id);
    // A suspended one keeps what it has, whatever it would build.
    return isSuspended(owner) ? declared || this.lists(owner, id) : (declared ?? this.lists(owner, id));
  }

  open(owner: Party, uid: string | undefined, wake: () => void): OwnerRecord {
    const sets = { applied: new Set<string>(), supplies: new Set<string>(), pending: new Map() };
    const record = { owner, uid, wake, ...sets, stuck: false };
    this.#records.set(labelOf(owner), record);
    return record;
  }

  close(record: OwnerRecord): void {
    this.retract(record);
    this.#records.delete(labelOf(record.owner));
    this.#woken.delete(labelOf(record.owner));
  }

  /** Says what an owner has built from the inputs of its present run, and which of that others must wait for. */
  declare(
    record: OwnerRecord,
    ids: ReadonlySet<string> | undefined,
    writes: readonly PendingWrite[] = [],
  ): void {
    if (ids) {
      record.droppedBySource = this.#droppedBySource(record, ids);
      this.#replaceDeclared(record, ids);
    }
    if (!areSameVersions(record.built, record.attempted) && record.trouble?.cause !== 'dependency')
      record.trouble = undefined;
    record.built = record.attempted;
    for (const [id, { written }] of record.pending) if (!written) record.pending.delete(id);
    this.expectWrites(record, writes);
  }

  expectWrites(record: OwnerRecord, writes: readonly PendingWrite[]): void {
    for (const write of writes) record.pending.set(idOf(write.ref), write);
    this.changes.notify();
  }

  /** Forgets all that an owner has built and applied. */
  retract(record: OwnerRecord): void {
    this.#replaceDeclared(record, undefined);
    record.built = undefined;
    for (const known of [record.applied, record.pending]) known.clear();
    this.changes.notify();
  }

  /** A pending write was made, or was not needed. It stays pending until the cache shows `live`. */
  noteWritten(record: OwnerRecord, id: string, live: KubeObject | undefined): void {
    const write = record.pending.get(id);
    if (!write) return;
    const { ref } = write;
    if (record.applied.has(id)) record.supplies.add(ref.namespace ?? '');
    // Nobody has read a kind that isn't followed, and whoever does will list it afresh.
    const isAwaited = live && this.#followed.has(ref.kind) && this.covers(ref);
    const cached = isAwaited ? this.get(ref) : undefined;
    if (isAwaited && (!cached || isNewer(live, cached))) {
      const { name, resourceVersion } = live.metadata;
      write.written = { apiVersion: ref.apiVersion, kind: ref.kind, metadata: { name, resourceVersion } };
    } else record.pending.delete(id);
    this.changes.notify();
  }

  /** An owner has newly applied these. Those who share one of them, or wait to hand it over, must look again. */
  announce(record: OwnerRecord, ids: readonly string[]): void {
    this.#wakeOthers(ids, labelOf(record.owner));
  }

  /** A new artifact changes nothing that an owner's last build read, so what it declared holds for that too. */
  carryOver(record: OwnerRecord, source: ObjectRef, version: string): void {
    const latest = artifactVersion(valueAt(this.get(source), 'status', 'artifact'));
    if (record.built && version === latest) record.built = { ...record.built, source: version };
    this.changes.notify();
  }

  /** The owner has lost the object to another. */
  revoke(owner: Party, id: string): void {
    this.#records.get(labelOf(owner))?.applied.delete(id);
  }

  /** Wakes an object that others wait for, once for each `goal`, in case nothing else has or it is not due yet. */
  expedite(ref: ObjectRef, goal: string): void {
    if (this.wasExpedited(ref, goal)) return;
    this.#woken.set(labelOf(ref), goal);
    this.env.queues.wake(ref);
  }

  wasExpedited(ref: ObjectRef, goal: string): boolean {
    return this.#woken.get(labelOf(ref)) === goal;
  }

  #droppedBySource(
    { owner, declared, hasSameSupply, droppedBySource }: OwnerRecord,
    ids: ReadonlySet<string>,
  ) {
    const dropped = [...(droppedBySource ?? []), ...((hasSameSupply && declared) || [])].filter(
      (id) => !ids.has(id) && this.#listing.get(id).includes(labelOf(owner)),
    );
    return dropped.length > 0 ? new Set(dropped) : undefined;
  }

  #replaceDeclared(record: OwnerRecord, ids: ReadonlySet<string> | undefined): void {
    const label = labelOf(record.owner);
    const dropped = [...(record.declared ?? [])].filter((id) => !ids?.has(id));
    for (const id of dropped) this.#declaring.remove(id, label);
    for (const id of ids ?? []) this.#declaring.add(id, label);
    record.declared = ids;
    this.#wakeOthers(dropped, label);
  }

  #cacheOf(kind: Watchable): Cache {
    const cache = this.env.caches.of(kind);
    if (this.#followed.has(kind.kind)) return cache;
    const listed = () => {
      followed.listing = undefined;
      this.changes.notify();
    };
    const followed: { listing: Promise<void> | undefined } = {
      listing: cache.synced(this.env.kube.signal).then(listed, listed),
    };
    this.#followed.set(kind.kind, followed);
    if (isOwner(kind)) for (const object of cache.list()) this.#onOwnerChange(undefined, object);
    cache.subscribe({}, (before, after) => this.#onChange(before, after));
    return cache;
  }

  #onChange(before: KubeObject | undefined, after: KubeObject | undefined): void {
    const object = after ?? before;
    if (!object) return;
    const [id, label] = [idOf(refOf(object)), labelOf(refOf(object))];
    let isNews = !isOwner(object) || this.#onOwnerChange(before, after);
    for (const other of this.#labelsOf(id)) {
      const { pending } = this.#records.get(other) ?? {};
      const written = pending?.get(id)?.written;
      if (written && !(after && isNewer(written, after))) isNews = pending?.delete(id) ?? isNews;
    }
    if (!after && !isData(object)) this.#woken.delete(label);
    if (isNews) this.changes.notify();
  }

  /** False if nothing changed that others look at, as with most writes of a status. */
  #onOwnerChange(before: KubeObject | undefined, after: KubeObject | undefined): boolean {
    const object = after ?? before;
    if (!object) return false;
    const label = labelOf(refOf(object));
    const [was, is] = [idsIn(before), new Set(idsIn(after))];
    const dropped = was.filter((id) => !is.has(id));
    for (const id of is) this.#listing.add(id, label);
    for (const id of dropped) this.#listing.remove(id, label);
    // Each failed apply lists an object and takes it back. Two that fail on one object must not wake each other.
    this.#wakeOthers(dropped, label, ({ applied }, id) => applied.has(id));
    const isFollowedByRecord = areSameVersions(
      this.recordOf(object)?.attempted,
      this.recordOf(object)?.built,
    );
    return (
      !isFollowedByRecord || dropped.length > 0 || was.length !== is.size || intent(before) !== intent(after)
    );
  }

  #wakeOthers(
    ids: readonly string[],
    self: string,
    cares: (record: OwnerRecord, id: string) => boolean = () => true,
  ): void {
    const woken = new Set<OwnerRecord>();
    for (const id of ids) {
      for (const label of this.#labelsOf(id)) {
        const record = this.#records.get(label);
        if (label !== self && record && cares(record, id)) woken.add(record);
      }
    }
    for (const { wake } of woken) wake();
  }

  #labelsOf(id: string): string[] {
    return [...new Set([...this.#declaring.get(id), ...this.#listing.get(id)])];
  }

  #cached(label: string): KubeObject | undefined {
    const [kindName, namespace, name = ''] = label.split('/');
    const kind = ownerKinds.find((candidate) => candidate.kind === kindName);
    return kind && this.#cacheOf(kind).get({ namespace, name });
  }
}

function intent(owner: KubeObject | undefined): string {
  const { uid, generation, deletionTimestamp, labels, annotations } = owner?.metadata ?? {};
  return canonicalJson([uid, generation, deletionTimestamp, labels, annotations]);
}

function unknownOwners({ kind }: ObjectType): (error: unknown) => never {
  return (error) => {
    if (!hasStatus(error, 403)) throw error;
    throw new Failure('ReconciliationFailed', `cannot tell which objects a ${kind} owns: ${error.message}`, {
      fix: "Allow it in Fairlead's RBAC, or narrow --controllers or --watch-namespaces",
    });
  };
}

/** What an owner's inventory lists. */
export function idsIn(owner: KubeObject | undefined): string[] {
  return listAt(owner, 'status', 'inventory', 'entries').map((entry) => String(valueAt(entry, 'id')));
}

/** Nearly every key has one value, for which a list is far smaller than a set. */
class Index {
  readonly #values = new Map<string, readonly string[]>();

  get(key: string): readonly string[] {
    return this.#values.get(key) ?? [];
  }

  add(key: string, value: string): void {
    if (!this.get(key).includes(value)) this.#values.set(key, [...this.get(key), value]);
  }

  remove(key: string, value: string): void {
    const rest = this.get(key).filter((other) => other !== value);
    if (rest.length > 0) this.#values.set(key, rest);
    else this.#values.delete(key);
  }
}

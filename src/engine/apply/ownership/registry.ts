import { isSuspended } from '../../../api/common-fields.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import { listAt, valueAt } from '../../../base/json.ts';
import { formatRef, type KubeObject, type ObjectRef, type ObjectType, refOf } from '../../../base/objects.ts';
import { hasStatus, unlessForbidden } from '../../../clients/kube/errors.ts';
import { isNewer } from '../../../clients/kube/informer.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';
import type { Cache, Watchable } from '../../../runtime/caches.ts';
import { type Environment, runsHere } from '../../../runtime/environment.ts';
import { userFieldsOf } from '../../../runtime/loop.ts';
import { type TenantIdentity, tenantIdentityOf } from '../../credentials/cluster.ts';
import { idOf } from '../inventory.ts';
import { ChangeNotifier } from './change-notifier.ts';
import { inputKindOf, isConfigMapOrSecret, isOwner, ownerKinds } from './inputs.ts';
import { areSameVersions, artifactVersion, type OwnerRecord, type PendingWrite } from './owner-record.ts';

/** Tracks what every Kustomization and HelmRelease declares, and for which inputs. One per process. */
export class OwnerRegistry {
  readonly env: Environment;
  readonly changes = new ChangeNotifier();
  readonly startedAt = Date.now();
  readonly #records = new Map<string, OwnerRecord>();
  /** From the id of an object to the labels of owners. */
  readonly #declaring = new MultiMap();
  readonly #inventories = new MultiMap();
  readonly #reconciled: readonly ObjectType[];
  /** By kind. The promise settles once the first list has succeeded or failed. */
  readonly #followed = new Map<string, { initialList: Promise<void> | undefined }>();
  readonly #woken = new Map<string, string>();

  /** `reconciled` are the owner kinds whose controllers run here. */
  constructor(env: Environment, reconciled: readonly ObjectType[]) {
    this.env = env;
    this.#reconciled = reconciled;
    env.queues.onRunEnd((kind) => {
      if (kind === 'HelmChart') this.changes.notify();
    });
  }

  /** Await this before asking about owners. A 403 is tolerated only for a kind that isn't reconciled here. */
  async synced(): Promise<void> {
    for (const kind of ownerKinds) {
      const listed = this.#cacheOf(kind).synced(this.env.kube.signal);
      await (this.#reconciled.includes(kind)
        ? listed.catch(explainForbidden(kind))
        : unlessForbidden(listed));
    }
  }

  /** Undefined once the first list of this kind has succeeded or failed. */
  initialList(ref: ObjectRef): Promise<void> | undefined {
    const kind = inputKindOf(ref);
    if (kind) this.#cacheOf(kind);
    return this.#followed.get(ref.kind)?.initialList;
  }

  /** An owner or an input, from the cache. */
  get(ref: ObjectRef): KubeObject | undefined {
    const kind = inputKindOf(ref);
    return kind && this.#cacheOf(kind).get(ref);
  }

  /** Whether the cache covers this kind and namespace. */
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

  identityOf({ metadata, spec }: KubeObject): TenantIdentity {
    return tenantIdentityOf(spec, metadata.namespace ?? '', this.env.tenancy);
  }

  recordOf(owner: KubeObject): OwnerRecord | undefined {
    const record = this.#records.get(formatRef(refOf(owner)));
    return record?.uid === owner.metadata.uid ? record : undefined;
  }

  /** Whether we saw the owner apply the object in its present cluster. A tenant's own server accepts anything. */
  hasApplied(owner: KubeObject, id: string): boolean {
    const record = this.recordOf(owner);
    return record?.applied.has(id) === true && record.cluster === this.identityOf(owner).cluster;
  }

  /** The owners that declare an object or list it in their inventory, in any cluster. */
  ownersOf(id: string): KubeObject[] {
    return this.#labelsOf(id)
      .sort()
      .flatMap((label) => this.#cached(label) ?? []);
  }

  lists(owner: KubeObject, id: string): boolean {
    return this.#inventories.get(id).includes(formatRef(refOf(owner)));
  }

  /** Whether the owner's last build contains the object or, with no known build, its inventory does. */
  wants(owner: KubeObject, id: string): boolean {
    if (owner.metadata.deletionTimestamp) return false;
    const declared = this.recordOf(owner)?.declared?.has(id);
    // A suspended owner also keeps its inventory, whatever it would build.
    return isSuspended(owner) ? declared || this.lists(owner, id) : (declared ?? this.lists(owner, id));
  }

  open(owner: ObjectId, uid: string | undefined, wake: () => void): OwnerRecord {
    const record = { owner, uid, wake, applied: new Set<string>(), pending: new Map(), stuck: false };
    this.#records.set(formatRef(owner), record);
    return record;
  }

  close(record: OwnerRecord): void {
    this.retract(record);
    this.#records.delete(formatRef(record.owner));
    this.#woken.delete(formatRef(record.owner));
  }

  /** Records what an owner built from its current inputs, and the writes that other owners must wait for. */
  declare(
    record: OwnerRecord,
    ids: ReadonlySet<string> | undefined,
    writes: readonly PendingWrite[] = [],
  ): void {
    if (ids) {
      record.droppedBySource = this.#droppedBySource(record, ids);
      this.#replaceDeclared(record, ids);
    }
    if (!areSameVersions(record.built, record.attempted) && record.lastLag?.cause !== 'dependency')
      record.lastLag = undefined;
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
    record.mayWrite = undefined;
    for (const known of [record.applied, record.pending]) known.clear();
    this.changes.notify();
  }

  /** A pending write was made, or was not needed. It stays pending until the cache shows `live`. */
  noteWritten(record: OwnerRecord, id: string, live: KubeObject | undefined): void {
    const write = record.pending.get(id);
    if (!write) return;
    const { ref } = write;
    // Nobody has read a kind that isn't watched yet, and its first reader will get a fresh list.
    const isAwaited = live && this.#followed.has(ref.kind) && this.covers(ref);
    const cached = isAwaited ? this.get(ref) : undefined;
    if (isAwaited && (!cached || isNewer(live, cached))) {
      const { name, resourceVersion } = live.metadata;
      write.written = { apiVersion: ref.apiVersion, kind: ref.kind, metadata: { name, resourceVersion } };
    } else record.pending.delete(id);
    this.changes.notify();
  }

  /** Wakes the owners that share these newly applied objects, or wait to hand them over. */
  announceApplied(record: OwnerRecord, ids: readonly string[]): void {
    this.#wakeOthers(ids, formatRef(record.owner));
  }

  /** Marks an owner's last build as valid for a new artifact that changes none of the files it read. */
  carryOver(record: OwnerRecord, source: ObjectRef, version: string): void {
    const latest = artifactVersion(valueAt(this.get(source), 'status', 'artifact'));
    if (record.built && version === latest) record.built = { ...record.built, source: version };
    this.changes.notify();
  }

  /** Records that another owner has taken the object over. */
  revoke(owner: ObjectId, id: string): void {
    this.#records.get(formatRef(owner))?.applied.delete(id);
  }

  /** Wakes an object that others wait for, once per `goal`, since it may not be queued or due yet. */
  expedite(ref: ObjectRef, goal: string): void {
    if (this.wasExpedited(ref, goal)) return;
    this.#woken.set(formatRef(ref), goal);
    this.env.queues.wake(ref);
  }

  wasExpedited(ref: ObjectRef, goal: string): boolean {
    return this.#woken.get(formatRef(ref)) === goal;
  }

  #droppedBySource(
    { owner, declared, hasSameConfig, droppedBySource }: OwnerRecord,
    ids: ReadonlySet<string>,
  ) {
    const dropped = [...(droppedBySource ?? []), ...((hasSameConfig && declared) || [])].filter(
      (id) => !ids.has(id) && this.#inventories.get(id).includes(formatRef(owner)),
    );
    return dropped.length > 0 ? new Set(dropped) : undefined;
  }

  #replaceDeclared(record: OwnerRecord, ids: ReadonlySet<string> | undefined): void {
    const label = formatRef(record.owner);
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
      followed.initialList = undefined;
      this.changes.notify();
    };
    const followed: { initialList: Promise<void> | undefined } = {
      initialList: cache.synced(this.env.kube.signal).then(listed, listed),
    };
    this.#followed.set(kind.kind, followed);
    if (isOwner(kind)) for (const object of cache.list()) this.#onOwnerChange(undefined, object);
    cache.subscribe({}, (before, after) => this.#onChange(before, after));
    return cache;
  }

  #onChange(before: KubeObject | undefined, after: KubeObject | undefined): void {
    const object = after ?? before;
    if (!object) return;
    const [id, label] = [idOf(refOf(object)), formatRef(refOf(object))];
    let shouldNotify = !isOwner(object) || this.#onOwnerChange(before, after);
    for (const other of this.#labelsOf(id)) {
      const { pending } = this.#records.get(other) ?? {};
      const written = pending?.get(id)?.written;
      if (written && !(after && isNewer(written, after))) shouldNotify = pending?.delete(id) ?? shouldNotify;
    }
    if (!after && !isConfigMapOrSecret(object)) this.#woken.delete(label);
    if (shouldNotify) this.changes.notify();
  }

  /** False if the change is irrelevant to other owners, as most status writes are. */
  #onOwnerChange(before: KubeObject | undefined, after: KubeObject | undefined): boolean {
    const object = after ?? before;
    if (!object) return false;
    const label = formatRef(refOf(object));
    const [was, is] = [inventoryIdsOf(before), new Set(inventoryIdsOf(after))];
    const dropped = was.filter((id) => !is.has(id));
    for (const id of is) this.#inventories.add(id, label);
    for (const id of dropped) this.#inventories.remove(id, label);
    // A failed apply adds an inventory entry and removes it. Two such owners must not wake each other forever.
    this.#wakeOthers(dropped, label, ({ applied }, id) => applied.has(id));
    const record = this.recordOf(object);
    return (
      !areSameVersions(record?.attempted, record?.built) ||
      dropped.length > 0 ||
      was.length !== is.size ||
      canonicalJson(before && userFieldsOf(before)) !== canonicalJson(after && userFieldsOf(after))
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
    return [...new Set([...this.#declaring.get(id), ...this.#inventories.get(id)])];
  }

  #cached(label: string): KubeObject | undefined {
    const [kindName, namespace, name = ''] = label.split('/');
    const kind = ownerKinds.find((candidate) => candidate.kind === kindName);
    return kind && this.#cacheOf(kind).get({ namespace, name });
  }
}

function explainForbidden({ kind }: ObjectType): (error: unknown) => never {
  return (error) => {
    if (!hasStatus(error, 403)) throw error;
    throw new Failure('ReconciliationFailed', `cannot tell which objects a ${kind} owns: ${error.message}`, {
      fix: "Allow it in Fairlead's RBAC, or narrow --controllers or --watch-namespaces",
    });
  };
}

export function inventoryIdsOf(owner: KubeObject | undefined): string[] {
  return listAt(owner, 'status', 'inventory', 'entries').map((entry) => String(valueAt(entry, 'id')));
}

/** Uses arrays: nearly every key has one value, and an array is far smaller than a Set. */
class MultiMap {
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

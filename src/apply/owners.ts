import { HelmRelease } from '../api/helm-release.ts';
import { Kustomization } from '../api/kustomization.ts';
import { Failure } from '../base/failure.ts';
import { listAt, valueAt } from '../base/json.ts';
import { type KubeObject, labelOf, type ObjectType, refOf } from '../base/objects.ts';
import { type Identity, type IdentitySpec, identityOf } from '../credentials/cluster.ts';
import { hasStatus, unlessForbidden } from '../kube/errors.ts';
import type { Environment } from '../runtime/environment.ts';
import type { Party } from '../tenancy/decide.ts';
import { labelledOwner } from './conventions.ts';

export const ownerKinds = [Kustomization, HelmRelease];

/** What this process has itself seen of one owner. Unlike a status or a label, no tenant can edit it. */
export interface Ledger {
  readonly owner: Party;
  /** By id, what its last build holds. Absent until it has built. Set it through `Owners.declare`. */
  declared?: ReadonlySet<string>;
  /** By id, what it has applied with success. Add to it through `Owners.prove`. */
  readonly applied: Set<string>;
  wake(): void;
}

/** Another live owner's interest in an object, and the evidence for it. */
export interface Claim {
  owner: Party;
  identity: Identity;
  /** We saw it apply the object. */
  proven: boolean;
  /** We saw it build the object. False if we haven't seen it build, as when it is suspended or another shard's. */
  declared: boolean;
  /** Its status lists the object. */
  listed: boolean;
  /** The object's labels name it. */
  labelled: boolean;
}

function unknownOwners({ kind }: ObjectType): (error: unknown) => never {
  return (error) => {
    if (!hasStatus(error, 403)) throw error;
    throw new Failure('ReconciliationFailed', `cannot tell which objects a ${kind} owns: ${error.message}`, {
      fix: "Allow it in Fairlead's RBAC, or narrow --controllers or --watch-namespaces",
    });
  };
}

/** Knows which Kustomizations and HelmReleases want each object. One serves the whole process. */
export class Owners {
  readonly #env: Environment;
  readonly #ledgers = new Map<string, Ledger>();
  /** From the id of an object to the names of owners. */
  readonly #declaring = new Index();
  readonly #listing = new Index();
  readonly #reconciled: readonly ObjectType[];
  #following = false;

  /** `reconciled` are the owner kinds whose controllers run here. */
  constructor(env: Environment, reconciled: readonly ObjectType[]) {
    this.#env = env;
    this.#reconciled = reconciled;
  }

  /** Await it before asking for claims. Only a kind whose controller runs elsewhere may be closed to us. */
  async synced(): Promise<void> {
    const { caches, kube } = this.#env;
    for (const cache of ownerKinds.map((kind) => caches.of(kind))) {
      if (this.#following) break;
      for (const object of cache.list()) this.#onChange(undefined, object);
      cache.subscribe({}, (before, after) => this.#onChange(before, after));
    }
    this.#following = true;
    for (const kind of ownerKinds) {
      const listed = caches.of(kind).synced(kube.signal);
      await (this.#reconciled.includes(kind) ? listed.catch(unknownOwners(kind)) : unlessForbidden(listed));
    }
  }

  open(owner: Party, wake: () => void): Ledger {
    const ledger = { owner, applied: new Set<string>(), wake };
    this.#ledgers.set(labelOf(owner), ledger);
    return ledger;
  }

  close(ledger: Ledger): void {
    this.declare(ledger, new Set());
    this.#ledgers.delete(labelOf(ledger.owner));
  }

  declare(ledger: Ledger, ids: ReadonlySet<string>): void {
    const name = labelOf(ledger.owner);
    for (const id of ledger.declared ?? []) {
      if (ids.has(id)) continue;
      this.#declaring.remove(id, name);
      this.#wakeOthers(id, name);
    }
    for (const id of ids) this.#declaring.add(id, name);
    ledger.declared = ids;
  }

  prove(ledger: Ledger, id: string): void {
    if (ledger.applied.has(id)) return;
    ledger.applied.add(id);
    this.#wakeOthers(id, labelOf(ledger.owner));
  }

  /** The owner has lost the object to another. */
  revoke(owner: Party, id: string): void {
    this.#ledgers.get(labelOf(owner))?.applied.delete(id);
  }

  /** The claims of others who apply to the same cluster, from memory alone. */
  claimsOn(id: string, self: Party, cluster: string, live?: KubeObject): Claim[] {
    const names = new Set([...this.#declaring.get(id), ...this.#listing.get(id)]);
    names.delete(labelOf(self));
    return [...names]
      .sort()
      .flatMap((name) => this.#claim(id, this.#cached(name), live) ?? [])
      .filter(({ identity }) => identity.cluster === cluster);
  }

  /** As `claimsOn`, with those whom the labels name in namespaces that this instance doesn't watch. */
  async allClaimsOn(id: string, self: Party, cluster: string, live: KubeObject): Promise<Claim[]> {
    const claims = this.claimsOn(id, self, cluster, live);
    for (const kind of ownerKinds) {
      const name = labelledOwner(live, kind);
      if (!name || this.#env.caches.of(kind).covers(name.namespace)) continue;
      const ref = { apiVersion: kind.apiVersion, kind: kind.kind, ...name };
      const claim = this.#claim(id, await unlessForbidden(this.#env.kube.get(ref)), live);
      if (claim?.listed && claim.identity.cluster === cluster) claims.push(claim);
    }
    return claims;
  }

  #claim(id: string, object: KubeObject | undefined, live: KubeObject | undefined): Claim | undefined {
    if (!object || object.metadata.deletionTimestamp) return undefined;
    const { name, namespace = '' } = object.metadata;
    const owner = { kind: object.kind, namespace, name };
    const ledger = this.#ledgers.get(labelOf(owner));
    if (ledger?.declared && !ledger.declared.has(id)) return undefined;
    const kind = ownerKinds.find((candidate) => candidate.kind === owner.kind);
    const named = live && kind && labelledOwner(live, kind);
    return {
      owner,
      identity: identityOf((object.spec ?? {}) as IdentitySpec, namespace, this.#env.tenancy),
      proven: ledger?.applied.has(id) ?? false,
      declared: ledger?.declared !== undefined,
      listed: this.#listing.get(id).includes(labelOf(owner)) || idsIn(object).includes(id),
      labelled: named?.name === name && named.namespace === namespace,
    };
  }

  #cached(label: string): KubeObject | undefined {
    const [kindName, namespace, name = ''] = label.split('/');
    const kind = ownerKinds.find((candidate) => candidate.kind === kindName);
    return kind && this.#env.caches.of(kind).get({ namespace, name });
  }

  #onChange(before: KubeObject | undefined, after: KubeObject | undefined): void {
    const object = after ?? before;
    if (!object) return;
    const name = labelOf(refOf(object));
    const ids = new Set(idsIn(after));
    for (const id of ids) this.#listing.add(id, name);
    for (const id of idsIn(before).filter((known) => !ids.has(known))) {
      this.#listing.remove(id, name);
      // Each failed apply lists an object and takes it back. Two that fail on one object must not wake each other.
      this.#wakeOthers(id, name, ({ applied }) => applied.has(id));
    }
  }

  #wakeOthers(id: string, self: string, cares: (ledger: Ledger) => boolean = () => true): void {
    for (const name of new Set([...this.#declaring.get(id), ...this.#listing.get(id)])) {
      const ledger = this.#ledgers.get(name);
      if (name !== self && ledger && cares(ledger)) ledger.wake();
    }
  }
}

function idsIn(owner: KubeObject | undefined): string[] {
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

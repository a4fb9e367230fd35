/** Keeps the copies and RoleBindings of one NamespaceGrant's namespaces as the grant says. */

import type { CopyEntry } from '../../api/namespace-grant.ts';
import { getOrInsert } from '../../base/collections.ts';
import { canonicalJson, fingerprint } from '../../base/digest.ts';
import type { Failure } from '../../base/failure.ts';
import { formatRef, type KubeObject, type ObjectRef, refOf } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import {
  bindingRef,
  GRANT_BINDINGS,
  RoleBinding,
  unbindRequester,
  wantedBindings,
} from '../../engine/apply/namespaces/bindings.ts';
import {
  copiedKinds,
  copyContentOf,
  copyRef,
  originalsOf,
  readOriginal,
} from '../../engine/apply/namespaces/copies.ts';
import { accountHomeOf, liveNamespaces } from '../../engine/apply/namespaces/granted-namespaces.ts';
import { provision, removeUnlistedCopies, revoke } from '../../engine/apply/namespaces/provision.ts';
import {
  cachedNamespaces,
  type GrantRecord,
  type NamespaceReader,
  type Ownership,
  readOwnership,
} from '../../runtime/access/grants/granted-namespace.ts';
import { type RunContext, Superseded } from '../../runtime/context.ts';
import { defineMemory } from '../../runtime/memory.ts';

interface Plan {
  ownership: Ownership;
  bindings: KubeObject[];
}

/** By namespace: its plan, and the versions of its objects, when it was last in sync. */
const lastSynced = defineMemory(() => new Map<string, string>());

/** One run. A namespace in which nothing has changed costs no request. */
export class NamespaceSync {
  readonly #records: ReadonlyMap<string, readonly GrantRecord[]>;
  readonly #ctx: RunContext;
  readonly #originals = new Map<string, Promise<KubeObject | undefined>>();

  constructor(records: ReadonlyMap<string, readonly GrantRecord[]>, ctx: RunContext) {
    this.#records = records;
    this.#ctx = ctx;
    const synced = ctx.memory(lastSynced);
    for (const name of synced.keys()) if (!records.has(name)) synced.delete(name);
  }

  /** Reads an original once in each run. A change in it wakes the grant. */
  original(entry: CopyEntry): Promise<KubeObject | undefined> {
    return getOrInsert(this.#originals, formatRef(entry), async () => {
      await this.#ctx.observations.one(copiedKinds[entry.kind], entry, versionOf);
      return readOriginal(entry, this.#ctx.self.name, this.#ctx.kube);
    });
  }

  /** Returns the copies that failed. */
  async sync(name: string): Promise<Failure[]> {
    const ctx = this.#ctx;
    const cached = await this.#plan(name, cachedNamespaces(ctx.observations));
    if (!cached) return [];
    const synced = ctx.memory(lastSynced);
    const versions = await this.#cachedVersions(cached.ownership);
    if (synced.get(name) === summarize(cached, versions)) return [];
    synced.delete(name);
    // A cache that is behind must neither give rights nor take them.
    const plan = await this.#plan(name, liveNamespaces(ctx));
    if (!plan) return [];
    if (summarize(plan, versions) !== summarize(cached, versions)) throw new Superseded();
    if ((await this.#liveGrant())?.generation !== ctx.object.metadata.generation) throw new Superseded();
    try {
      const failures = await this.#carryOut(plan, versions);
      if (failures.length === 0) synced.set(name, summarize(plan, versions));
      return failures;
    } finally {
      // Another instance may have finalized the grant meanwhile, and no later run would take back these writes.
      if (!(await this.#liveGrant())) await revoke(name, ctx.kube);
    }
  }

  /** Undefined once the grant has been deleted. */
  async #liveGrant(): Promise<KubeObject['metadata'] | undefined> {
    const { kube, object } = this.#ctx;
    const live = (await kube.get(refOf(object), { metadataOnly: true }))?.metadata;
    return live && live.uid === object.metadata.uid && !live.deletionTimestamp ? live : undefined;
  }

  async #plan(name: string, read: NamespaceReader): Promise<Plan | undefined> {
    const ownership = await readOwnership(this.#records.get(name), read);
    if (ownership?.grant.name !== this.#ctx.self.name || ownership.namespace.isTerminating) return undefined;
    if (ownership.state !== 'granted') return { ownership, bindings: [] };
    // The run that is creating it provisions it.
    if (!ownership.record.uid) return undefined;
    const accountHome = await accountHomeOf(ownership, ownership.requester, this.#records, read);
    return { ownership, bindings: wantedBindings(ownership, ownership.requester, accountHome) };
  }

  /** Subscribes to each object whose change calls for another sync. */
  async #cachedVersions(ownership: Ownership): Promise<Map<string, string>> {
    const { observations } = this.#ctx;
    const { name } = ownership.record;
    const versions = new Map<string, string>();
    if (ownership.state === 'orphaned')
      return versions.set('', `${await observations.all(RoleBinding, name, versionOf)}`);
    for (const ref of GRANT_BINDINGS.map((binding) => bindingRef(binding, name)))
      versions.set(formatRef(ref), await observations.one(RoleBinding, ref, versionOf));
    for (const entry of ownership.state === 'granted' ? originalsOf(ownership) : []) {
      for (const ref of [entry, copyRef(entry, name)])
        versions.set(formatRef(ref), await observations.one(copiedKinds[entry.kind], ref, versionOf));
    }
    return versions;
  }

  /** Updates `versions` to those that it read or wrote, since the caches may be behind. */
  async #carryOut({ ownership, bindings }: Plan, versions: Map<string, string>): Promise<Failure[]> {
    const ctx = this.#ctx;
    const { kube } = ctx;
    const { name, requester } = ownership.record;
    if (ownership.state !== 'granted') {
      await revoke(name, kube);
      const isOrdinary = async (other: string) =>
        !this.#records.has(other) && (await liveNamespaces(ctx)(other)) !== undefined;
      const unbound =
        ownership.state === 'orphaned' ? await unbindRequester(ownership, isOrdinary, kube) : [];
      const message = `In ${name}, removed ${shortList(unbound, 20)}, because the namespace ${requester} was deleted`;
      if (unbound.length > 0) ctx.event('Normal', 'SubjectsRemoved', message);
      return [];
    }
    const onSynced = (ref: ObjectRef | CopyEntry, object: KubeObject | undefined) =>
      versions.set(formatRef(ref), versionOf(object));
    for (const entry of originalsOf(ownership)) onSynced(entry, await this.original(entry));
    const options = { kube, onSynced, readOriginal: (entry: CopyEntry) => this.original(entry) };
    const failures = await provision(ownership, bindings, options);
    await removeUnlistedCopies(ownership, { keepRestrictions: failures.length > 0 }, kube);
    return failures;
  }
}

function summarize({ ownership, bindings }: Plan, versions: ReadonlyMap<string, string>): string {
  return fingerprint([ownership.state, ownership.namespace.uid, bindings, [...versions]]);
}

/** A quota's status changes with every Pod, so a restriction is compared by its content. */
function versionOf(object: KubeObject | undefined): string {
  if (!object) return '';
  const { uid, resourceVersion = '', deletionTimestamp } = object.metadata;
  if (object.kind === 'Secret' || object.kind === RoleBinding.kind) return resourceVersion;
  return canonicalJson([uid, deletionTimestamp, copyContentOf(object)]);
}

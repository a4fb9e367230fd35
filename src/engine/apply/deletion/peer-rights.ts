import { mapLimited } from '../../../base/concurrency.ts';
import type { ObjectRef } from '../../../base/objects.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { impersonationOf, type TenantIdentity } from '../../credentials/cluster.ts';
import { byKindAndNamespace, canPatch, patchableAmong } from '../access-review.ts';
import { idOf } from '../inventory.ts';
import { MAX_CONCURRENT_REQUESTS } from '../order.ts';

/**
 * Which of the objects that are to be deleted each other tenant may patch, and so could take over. A tenant
 * gains nothing by delaying the deletion of those, since it could as well mark them not to be pruned.
 */
export class PeerRights {
  readonly #kube: KubeClient;
  readonly #refs: readonly ObjectRef[];
  /** By user, then by id. An object whose kind the cluster lacks has no entry. */
  readonly #rights = new Map<string | undefined, ReadonlyMap<string, boolean>>();

  constructor(kube: KubeClient, refs: readonly ObjectRef[]) {
    this.#kube = kube;
    this.#refs = refs;
  }

  knows(identity: TenantIdentity): boolean {
    return this.#rights.has(userOf(identity));
  }

  async learn(identities: readonly TenantIdentity[]): Promise<void> {
    const distinct = new Map(identities.map((identity) => [userOf(identity), identity]));
    await mapLimited([...distinct], MAX_CONCURRENT_REQUESTS, async ([user, identity]) => {
      this.#rights.set(user, await this.#rightsOf(this.#kube.as(impersonationOf(identity))));
    });
  }

  /** A Helm release is no kind of the cluster's. It counts as patchable if any of its objects is. */
  mayPatch(identity: TenantIdentity, ref: ObjectRef): boolean {
    return this.#rights.get(userOf(identity))?.get(idOf(ref)) ?? this.mayPatchAny(identity);
  }

  mayPatchAny(identity: TenantIdentity): boolean {
    return this.#answers(identity).includes(true);
  }

  mayPatchAll(identity: TenantIdentity): boolean {
    return this.mayPatchAny(identity) && !this.#answers(identity).includes(false);
  }

  #answers(identity: TenantIdentity): boolean[] {
    return [...(this.#rights.get(userOf(identity))?.values() ?? [])];
  }

  async #rightsOf(kube: KubeClient): Promise<Map<string, boolean>> {
    const rights = new Map<string, boolean>();
    for (const group of byKindAndNamespace(this.#refs)) {
      // Most tenants have no right here at all, and must cost one request, not one for each object.
      const [sample] = group;
      const isAllowed = sample && (await canPatch(kube, sample));
      if (isAllowed === undefined) continue;
      const others = isAllowed ? await patchableAmong(kube, group.slice(1)) : [];
      for (const ref of group) rights.set(idOf(ref), isAllowed && ref === sample);
      for (const ref of others) rights.set(idOf(ref), true);
    }
    return rights;
  }
}

function userOf(identity: TenantIdentity): string | undefined {
  return impersonationOf(identity)?.user;
}

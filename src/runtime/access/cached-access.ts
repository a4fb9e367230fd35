import { Grant } from '../../api/grant.ts';
import { ImageRepository } from '../../api/image-repository.ts';
import { getOrInsert } from '../../base/collections.ts';
import { mapLimited } from '../../base/concurrency.ts';
import { canonicalJson } from '../../base/digest.ts';
import { type KubeObject, refTo } from '../../base/objects.ts';
import { inScope, type PathScope } from '../../base/paths.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { unlessForbidden, unlessUnknownKind } from '../../clients/kube/errors.ts';
import { coreKinds } from '../core-kinds.ts';
import { type Observations, parseCached } from '../observations.ts';
import {
  type AccessDecision,
  type AccessRequest,
  allowedWithoutGrant,
  decideAccess,
  usesAccessFrom,
} from './decide.ts';
import { type GrantRules, grantRulesOf, type Labels } from './grants/grant.ts';
import { type Ownership, observeOwnerships } from './grants/granted-namespace.ts';
import type { TenancySettings } from './settings.ts';

const CONCURRENT_READS = 8;

export type Reads = Pick<Observations, 'one' | 'all'>;

/** Decides access for one run, from the caches. All reads subscribe, so a changed Grant or label wakes the object. */
export class CachedAccess {
  readonly #observations: Reads;
  readonly #settings: TenancySettings;
  /** By namespace: one run may decide a thousand references to the same one. */
  readonly #grants = new Map<string, Promise<GrantRules[] | undefined>>();
  readonly #labels = new Map<string, Promise<Labels | undefined>>();
  readonly #ownerships = new Map<string, Promise<Ownership | undefined>>();
  /** What was allowed by something that can be withdrawn. */
  readonly #allowed = new Map<string, { reference: AccessRequest; paths: PathScope }>();

  constructor(observations: Reads, settings: TenancySettings) {
    this.#observations = observations;
    this.#settings = settings;
  }

  async decide(reference: AccessRequest): Promise<AccessDecision> {
    const { from, to } = reference;
    const [observations, settings] = [this.#observations, this.#settings];
    const permission = allowedWithoutGrant(reference, settings);
    if (permission) return permission;
    // An instance with only Roles can't read other namespaces' Grants, so it acts as if there were none.
    const grants =
      (await once(this.#grants, to.namespace, () => observations.all(Grant, to.namespace, grantRulesOf))) ??
      [];
    const accessFrom = usesAccessFrom(reference, settings)
      ? await unlessForbidden(observations.one(ImageRepository, to, accessFromOf))
      : undefined;
    const needsLabels = accessFrom !== undefined || grants.some(({ spec }) => spec.to.namespaceSelector);
    const labels = needsLabels
      ? await once(this.#labels, from.namespace, () =>
          observations.one(coreKinds.Namespace, { name: from.namespace }, labelsOf),
        )
      : undefined;
    const owners = new Map<string, Ownership | undefined>();
    for (const { namespace } of grants.length > 0 ? [from, to] : [])
      owners.set(namespace, await this.#ownershipOf(namespace));
    const decision = decideAccess(reference, settings, {
      grantsIn: () => grants,
      labelsOf: () => labels,
      accessFromOf: () => accessFrom,
      ownershipOf: (namespace) => owners.get(namespace),
    });
    if (decision.allowed) this.#allowed.set(canonicalJson(reference), { reference, paths: decision.paths });
    return decision;
  }

  /** Whether the API server's present Grants and labels still allow all that `decide` has allowed. */
  async isStillAllowed(kube: KubeClient): Promise<boolean> {
    const live = new CachedAccess(liveReads(kube), this.#settings);
    const kept = await mapLimited(
      [...this.#allowed.values()],
      CONCURRENT_READS,
      async ({ reference, paths }) => {
        const now = await live.decide(reference);
        return now.allowed && (paths === 'all' ? [''] : paths).every((path) => inScope(path, now.paths));
      },
    );
    return kept.every(Boolean);
  }

  #ownershipOf(namespace: string): Promise<Ownership | undefined> {
    return once(this.#ownerships, namespace, async () =>
      (await observeOwnerships([namespace], this.#observations)).get(namespace),
    );
  }
}

/** A watch can lag, so a cache can't show that a right has not just been withdrawn. */
export function liveReads(kube: KubeClient): Reads {
  return {
    one: async (type, name, view) => view(await kube.get(refTo(type, name), type)),
    async all(type, namespace, view) {
      const objects = (await unlessUnknownKind(kube.list(type, { namespace }))) ?? [];
      return objects.map(view).filter((viewed) => viewed !== undefined);
    },
  };
}

const labelsOf = (object: KubeObject | undefined) => object?.metadata.labels;
const accessFromOf = (object: KubeObject | undefined) =>
  object && parseCached(ImageRepository, object).spec.accessFrom;

function once<T>(results: Map<string, Promise<T | undefined>>, key: string, read: () => Promise<T>) {
  return getOrInsert(results, key, () => unlessForbidden(read()));
}

import { Grant } from '../../api/grant.ts';
import { ImageRepository } from '../../api/image-repository.ts';
import { getOrInsert } from '../../base/collections.ts';
import type { KubeObject } from '../../base/objects.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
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
import type { TenancySettings } from './settings.ts';

/** Decides access for one run, from the caches. All reads subscribe, so a changed Grant or label wakes the object. */
export class CachedAccess {
  readonly #observations: Observations;
  readonly #settings: TenancySettings;
  /** By namespace: one run may decide a thousand references to the same one. */
  readonly #grants = new Map<string, Promise<GrantRules[] | undefined>>();
  readonly #labels = new Map<string, Promise<Labels | undefined>>();

  constructor(observations: Observations, settings: TenancySettings) {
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
    return decideAccess(reference, settings, {
      grantsIn: () => grants,
      labelsOf: () => labels,
      accessFromOf: () => accessFrom,
    });
  }
}

const labelsOf = (object: KubeObject | undefined) => object?.metadata.labels;
const accessFromOf = (object: KubeObject | undefined) =>
  object && parseCached(ImageRepository, object).spec.accessFrom;

function once<T>(results: Map<string, Promise<T | undefined>>, key: string, read: () => Promise<T>) {
  return getOrInsert(results, key, () => unlessForbidden(read()));
}

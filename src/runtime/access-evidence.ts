import { Grant } from '../api/grant.ts';
import { ImageRepository } from '../api/image-repository.ts';
import type { KubeObject } from '../base/objects.ts';
import { unlessForbidden } from '../clients/kube/errors.ts';
import { type AccessFacts, type AccessRequest, usesAccessFrom } from './access/decide.ts';
import type { GrantRules } from './access/grants.ts';
import type { TenancySettings } from './access/settings.ts';
import { coreKinds } from './core-kinds.ts';
import { type Observations, parseCached } from './observations.ts';

/** Gathers what `decide` needs. All reads subscribe, so a changed Grant or label triggers a new decision. */
export class EvidenceGatherer {
  readonly #observations: Observations;
  readonly #settings: TenancySettings;
  /** By namespace: one run may decide a thousand references to the same one. */
  readonly #grants = new Map<string, Promise<GrantRules[]>>();
  readonly #labels = new Map<string, Promise<AccessFacts['namespaceLabels']>>();

  constructor(observations: Observations, settings: TenancySettings) {
    this.#observations = observations;
    this.#settings = settings;
  }

  async gather(reference: AccessRequest): Promise<AccessFacts> {
    const { from, to } = reference;
    const settings = this.#settings;
    const grants = await once(this.#grants, to.namespace, () =>
      // An instance with only Roles can't read other namespaces' Grants, so it acts as if there were none.
      unlessForbidden(this.#observations.all(Grant, to.namespace, rulesOf)).then((found) => found ?? []),
    );
    const accessFrom = usesAccessFrom(reference, settings)
      ? await unlessForbidden(this.#observations.one(ImageRepository, to, accessFromOf))
      : undefined;
    const needsLabels = accessFrom !== undefined || grants.some(({ spec }) => spec.to.namespaceSelector);
    const namespaceLabels = needsLabels ? await this.#labelsOf(from.namespace) : undefined;
    return { settings, grants, accessFrom, namespaceLabels };
  }

  #labelsOf(name: string): Promise<AccessFacts['namespaceLabels']> {
    return once(this.#labels, name, () =>
      unlessForbidden(
        this.#observations.one(coreKinds.Namespace, { name }, (object) => object?.metadata.labels),
      ),
    );
  }
}

function rulesOf(object: KubeObject): GrantRules | undefined {
  if (object.metadata.deletionTimestamp) return undefined;
  const { data: spec } = Grant.spec.safeParse(object.spec);
  return spec && { name: object.metadata.name, spec };
}

function accessFromOf(object: KubeObject | undefined): AccessFacts['accessFrom'] {
  return object && parseCached(ImageRepository, object).spec.accessFrom;
}

function once<T>(results: Map<string, T>, key: string, compute: () => T): T {
  const result = results.get(key) ?? compute();
  results.set(key, result);
  return result;
}

import { Grant } from '../api/grant.ts';
import { ImageRepository } from '../api/image-repository.ts';
import type { KubeObject } from '../base/objects.ts';
import { unlessForbidden } from '../clients/kube/errors.ts';
import { type Evidence, type Reference, takesAccessFrom } from './access/decide.ts';
import type { GrantRules } from './access/grants.ts';
import type { TenancySettings } from './access/settings.ts';
import { coreKinds } from './core-kinds.ts';
import { type Observations, parseCached } from './observations.ts';

/** Gathers what `decide` needs. It is all observed, so a changed Grant or label decides again at once. */
export class EvidenceGatherer {
  readonly #observations: Observations;
  readonly #settings: TenancySettings;
  /** By namespace: one run may decide a thousand references to the same one. */
  readonly #grants = new Map<string, Promise<GrantRules[]>>();
  readonly #labels = new Map<string, Promise<Evidence['namespaceLabels']>>();

  constructor(observations: Observations, settings: TenancySettings) {
    this.#observations = observations;
    this.#settings = settings;
  }

  async gather(reference: Reference): Promise<Evidence> {
    const { from, to } = reference;
    const settings = this.#settings;
    const grants = await once(this.#grants, to.namespace, () =>
      // An instance that holds only Roles can't see other namespaces' consent, and so doesn't have it.
      unlessForbidden(this.#observations.all(Grant, to.namespace, rulesOf)).then((found) => found ?? []),
    );
    const accessFrom = takesAccessFrom(reference, settings)
      ? await unlessForbidden(this.#observations.one(ImageRepository, to, accessFromOf))
      : undefined;
    const needsLabels = accessFrom !== undefined || grants.some(({ spec }) => spec.to.namespaceSelector);
    const namespaceLabels = needsLabels ? await this.#labelsOf(from.namespace) : undefined;
    return { settings, grants, accessFrom, namespaceLabels };
  }

  #labelsOf(name: string): Promise<Evidence['namespaceLabels']> {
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

function accessFromOf(object: KubeObject | undefined): Evidence['accessFrom'] {
  return object && parseCached(ImageRepository, object).spec.accessFrom;
}

function once<T>(results: Map<string, T>, key: string, compute: () => T): T {
  const result = results.get(key) ?? compute();
  results.set(key, result);
  return result;
}

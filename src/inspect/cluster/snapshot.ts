import type { Kind, Resource } from '../../api/define-kind.ts';
import { ImageRepository } from '../../api/image-repository.ts';
import { getOrInsert, groupBy } from '../../base/collections.ts';
import { formatRef, type KubeObject, type ObjectName } from '../../base/objects.ts';
import type { AccessReader, ObjectId } from '../../runtime/access/decide.ts';
import { type GrantRules, grantRulesOf } from '../../runtime/access/grants/grant.ts';
import {
  decideOwnership,
  factsOf,
  type GrantRecord,
  recordsByName,
} from '../../runtime/access/grants/granted-namespace.ts';
import { namespaceGrantRulesOf } from '../../runtime/access/grants/namespace-grant.ts';
import { tryParse } from '../../runtime/observations.ts';

/** One kind in one namespace, or in the whole cluster if `namespace` is absent. */
export interface ListScope {
  kind: string;
  namespace?: string | undefined;
}

export interface ListCoverage {
  /** What was listed in full. A kind that isn't installed counts, and is empty. */
  read: readonly ListScope[];
  /** What the user may not list. */
  forbidden: readonly ListScope[];
  /** The kinds that the cluster doesn't serve in the API version that Fairlead uses. */
  uninstalled?: ReadonlySet<string>;
}

export function objectIdOf({ kind, metadata }: Pick<KubeObject, 'kind' | 'metadata'>): ObjectId {
  return { kind, namespace: metadata.namespace ?? '', name: metadata.name };
}

/** What one user could see of a cluster at one moment. Immutable. */
export class ClusterSnapshot implements AccessReader {
  /** Sorted by kind, namespace and name. */
  readonly objects: readonly KubeObject[];
  readonly coverage: ListCoverage;
  readonly #byLabel: ReadonlyMap<string, KubeObject>;
  readonly #byScope: ReadonlyMap<string, readonly KubeObject[]>;
  readonly #read: ReadonlySet<string>;
  readonly #grants = new Map<string, GrantRules[]>();
  #grantRecords: ReadonlyMap<string, GrantRecord[]> | undefined;

  constructor(objects: Iterable<KubeObject>, coverage: ListCoverage) {
    // A space sorts before any character of a name, so `team` comes before `team-a`.
    const keyed = new Map(
      [...objects].map((object) => [Object.values(objectIdOf(object)).join(' '), object]),
    );
    this.objects = [...keyed].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, object]) => object);
    this.coverage = coverage;
    this.#byLabel = new Map(this.objects.map((object) => [formatRef(objectIdOf(object)), object]));
    this.#byScope = new Map([
      ...groupBy(this.objects, (object) => scopeKey(objectIdOf(object))),
      ...groupBy(this.objects, ({ kind }) => scopeKey({ kind })),
    ]);
    this.#read = new Set(coverage.read.map(scopeKey));
  }

  get(name: ObjectName & { kind: string }): KubeObject | undefined {
    return this.#byLabel.get(formatRef(name));
  }

  list(scope: ListScope): readonly KubeObject[] {
    return this.#byScope.get(scopeKey(scope)) ?? [];
  }

  resource<Spec, Status>(kind: Kind<Spec, Status>, { name, namespace }: ObjectName) {
    return tryParse(kind, this.get({ kind: kind.kind, name, namespace }));
  }

  resources<Spec, Status>(kind: Kind<Spec, Status>, namespace?: string): Resource<Spec, Status>[] {
    return this.list({ kind: kind.kind, namespace }).flatMap((object) => tryParse(kind, object) ?? []);
  }

  grantsIn(namespace: string): readonly GrantRules[] {
    return getOrInsert(this.#grants, namespace, () =>
      this.list({ kind: 'Grant', namespace }).flatMap((grant) => grantRulesOf(grant) ?? []),
    );
  }

  labelsOf(name: string) {
    return this.get({ kind: 'Namespace', name })?.metadata.labels;
  }

  ownershipOf(namespace: string) {
    this.#grantRecords ??= recordsByName(
      this.list({ kind: 'NamespaceGrant' }).flatMap((grant) => namespaceGrantRulesOf(grant) ?? []),
    );
    return decideOwnership(this.#grantRecords.get(namespace) ?? [], (name) =>
      factsOf(this.get({ kind: 'Namespace', name })),
    );
  }

  accessFromOf(imageRepository: ObjectName) {
    return this.resource(ImageRepository, imageRepository)?.spec.accessFrom;
  }

  /** Whether the scope was listed in full, so that an object missing here is missing in the cluster. */
  covers(scope: ListScope): boolean {
    return this.#read.has(scopeKey({ kind: scope.kind })) || this.#read.has(scopeKey(scope));
  }
}

export function scopeKey({ kind, namespace }: ListScope): string {
  return `${kind}/${namespace ?? ''}`;
}

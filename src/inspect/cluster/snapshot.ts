import type { Kind, Resource } from '../../api/define-kind.ts';
import { Grant } from '../../api/grant.ts';
import { ImageRepository } from '../../api/image-repository.ts';
import { getOrInsert, groupBy } from '../../base/collections.ts';
import { isRecord, listAt, stringifyJson } from '../../base/json.ts';
import { formatRef, type KubeObject, type ObjectName } from '../../base/objects.ts';
import { TenantView } from '../../engine/tenancy/tenant-view.ts';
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

/** One kind in one namespace, or in the whole cluster if `namespace` is absent. With `name`, one object. */
export interface ListScope {
  kind: string;
  namespace?: string | undefined;
  name?: string | undefined;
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
  readonly views: readonly TenantView[];
  readonly #byLabel: ReadonlyMap<string, KubeObject>;
  readonly #byScope: ReadonlyMap<string, readonly KubeObject[]>;
  readonly #read: Set<string>;
  readonly #grants = new Map<string, GrantRules[]>();
  #grantRecords: ReadonlyMap<string, GrantRecord[]> | undefined;

  /** A TenantReport among the objects stands in for what `coverage` lacks. */
  constructor(listed: Iterable<KubeObject>, coverage: ListCoverage) {
    const own = [...listed];
    const views = own.flatMap((object) => TenantView.of(object) ?? []);
    this.views = views;
    this.#read = new Set(coverage.read.map(scopeKey));
    const shared = mergeViews(views).filter((object) => !this.covers(objectIdOf(object)));
    for (const id of views.flatMap(({ missing }) => missing)) this.#read.add(scopeKey(id));
    const objects = [...shared, ...own];
    // A space sorts before any character of a name, so `team` comes before `team-a`.
    const keyed = new Map(objects.map((object) => [Object.values(objectIdOf(object)).join(' '), object]));
    this.objects = [...keyed].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, object]) => object);
    this.coverage = coverage;
    this.#byLabel = new Map(this.objects.map((object) => [formatRef(objectIdOf(object)), object]));
    this.#byScope = new Map([
      ...groupBy(this.objects, ({ kind, metadata }) =>
        scopeKey({ kind, namespace: metadata.namespace ?? '' }),
      ),
      ...groupBy(this.objects, ({ kind }) => scopeKey({ kind })),
    ]);
  }

  /** A copy that has these versions of these objects. */
  with(...objects: readonly KubeObject[]): ClusterSnapshot {
    return new ClusterSnapshot([...this.objects, ...objects], this.coverage);
  }

  get(name: ObjectName & { kind: string }): KubeObject | undefined {
    return this.#byLabel.get(formatRef(name));
  }

  list({ kind, namespace }: ListScope): readonly KubeObject[] {
    return this.#byScope.get(scopeKey({ kind, namespace })) ?? [];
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
    // A requester that the user can't see would look deleted.
    if (!this.covers({ kind: 'Namespace' })) return undefined;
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
  covers({ kind, namespace, name }: ListScope): boolean {
    return [{ kind }, { kind, namespace }, { kind, namespace, name }].some((scope) =>
      this.#read.has(scopeKey(scope)),
    );
  }

  /** Undefined unless the namespace's TenantReport was read. */
  viewOf(namespace: string): TenantView | undefined {
    return this.views.find((view) => view.namespace === namespace);
  }

  /** Whether every Grant in `owner` to `grantee` is here. */
  hasGrants(owner: string, grantee: string): boolean {
    return (
      this.covers({ kind: Grant.kind, namespace: owner }) ||
      this.viewOf(grantee)?.grantsOmittedFrom.includes(owner) === false
    );
  }
}

/** It covers nothing, so it shows no object as missing. */
export const EMPTY_SNAPSHOT = new ClusterSnapshot([], { read: [], forbidden: [] });

export function scopeKey({ kind, namespace = '', name = '' }: ListScope): string {
  return `${kind}/${namespace}/${name}`;
}

/** Each report has its own copy of an object: a Grant names only that grantee, and a source may lack its spec. */
function mergeViews(views: readonly TenantView[]): KubeObject[] {
  const copies = groupBy(
    views.flatMap(({ objects }) => objects),
    (object) => formatRef(objectIdOf(object)),
  );
  return [...copies.values()].map((group) => {
    const [fullest = group[0]] = group.toSorted((a, b) => stringifyJson(b).length - stringifyJson(a).length);
    const namespaces = group.flatMap(({ spec }) => listAt(spec, 'to', 'namespaces'));
    return namespaces.length > 1 && isRecord(fullest.spec)
      ? { ...fullest, spec: { ...fullest.spec, to: { namespaces } } }
      : fullest;
  });
}

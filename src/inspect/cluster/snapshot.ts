import type { Kind, Resource } from '../../api/kind.ts';
import { groupBy } from '../../base/collections.ts';
import { Failure } from '../../base/failure.ts';
import { type KubeObject, labelOf, type ObjectName } from '../../base/objects.ts';
import type { Party } from '../../runtime/access/decide.ts';
import { parseCached } from '../../runtime/observations.ts';

/** The objects of one kind in one namespace or, with none, in the whole cluster. */
export interface Scope {
  kind: string;
  namespace?: string | undefined;
}

export interface Coverage {
  /** What was listed in full. A kind that isn't installed counts, and is empty. */
  read: readonly Scope[];
  /** What the user may not list. */
  forbidden: readonly Scope[];
  /** The kinds that the cluster doesn't serve, or not in our version. */
  uninstalled?: ReadonlySet<string>;
}

export function partyOf({ kind, metadata }: Pick<KubeObject, 'kind' | 'metadata'>): Party {
  return { kind, namespace: metadata.namespace ?? '', name: metadata.name };
}

/** Undefined if the spec is invalid, which the object's own status reports. */
export function parsed<Spec, Status>(
  kind: Kind<Spec, Status>,
  object: KubeObject | undefined,
): Resource<Spec, Status> | undefined {
  return object && unlessInvalid(() => parseCached(kind, object));
}

/** One object's bad pattern or selector must not take the view of all others with it. */
export function unlessInvalid<T>(compute: () => T): T | undefined {
  try {
    return compute();
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

/** What one user could see of a cluster at one moment. It never changes. */
export class Snapshot {
  /** Sorted by kind, namespace and name. */
  readonly objects: readonly KubeObject[];
  readonly coverage: Coverage;
  readonly #byLabel: ReadonlyMap<string, KubeObject>;
  readonly #byScope: ReadonlyMap<string, readonly KubeObject[]>;
  readonly #read: ReadonlySet<string>;

  constructor(objects: Iterable<KubeObject>, coverage: Coverage) {
    // A space sorts before any character of a name, so `team` comes before `team-a`.
    const keyed = new Map([...objects].map((object) => [Object.values(partyOf(object)).join(' '), object]));
    this.objects = [...keyed].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, object]) => object);
    this.coverage = coverage;
    this.#byLabel = new Map(this.objects.map((object) => [labelOf(partyOf(object)), object]));
    this.#byScope = new Map([
      ...groupBy(this.objects, (object) => scopeKey(partyOf(object))),
      ...groupBy(this.objects, ({ kind }) => scopeKey({ kind })),
    ]);
    this.#read = new Set(coverage.read.map(scopeKey));
  }

  get(name: ObjectName & { kind: string }): KubeObject | undefined {
    return this.#byLabel.get(labelOf(name));
  }

  list(scope: Scope): readonly KubeObject[] {
    return this.#byScope.get(scopeKey(scope)) ?? [];
  }

  resource<Spec, Status>(kind: Kind<Spec, Status>, { name, namespace }: ObjectName) {
    return parsed(kind, this.get({ kind: kind.kind, name, namespace }));
  }

  resources<Spec, Status>(kind: Kind<Spec, Status>, namespace?: string): Resource<Spec, Status>[] {
    return this.list({ kind: kind.kind, namespace }).flatMap((object) => parsed(kind, object) ?? []);
  }

  /** Whether an object that is absent from here is absent from the cluster too. */
  covers(scope: Scope): boolean {
    return this.#read.has(scopeKey({ kind: scope.kind })) || this.#read.has(scopeKey(scope));
  }
}

export function scopeKey({ kind, namespace }: Scope): string {
  return `${kind}/${namespace ?? ''}`;
}

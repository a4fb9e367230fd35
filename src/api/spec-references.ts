import type { FieldPath } from '../base/field-path.ts';
import type { ObjectName } from '../base/objects.ts';

/**
 * - `read`: use its content or status. Sources, policies, shared values, a `readyExpr`, Alerts and Receivers.
 * - `write`: change it. A push to a GitRepository, an update of an Application.
 * - `adopt`: take objects or a release from it.
 * - `wait`: only learn whether it is Ready, as a plain `dependsOn` does.
 */
export type AccessMode = 'read' | 'write' | 'adopt' | 'wait';

/**
 * - `source` and `needed`: the object can't reconcile without the target.
 * - `dependency`: an entry of `dependsOn`.
 * - `watched`: a missing target is not an error. Its name may be `*`.
 * - `data`: a ConfigMap or a Secret.
 */
export type ReferenceType = 'source' | 'needed' | 'dependency' | 'watched' | 'data';

type ReferenceTarget = ObjectName & { kind: string; optional?: boolean | undefined };

/** A reference as a kind declares it. `at` is below `spec`, and `to` is undefined if that field is unset. */
export interface WrittenReference {
  at: FieldPath;
  to: ReferenceTarget | undefined;
  type: ReferenceType;
  /** Default: `read`. */
  use?: AccessMode;
}

/** A reference with its defaults filled in. */
export interface SpecReference extends Required<WrittenReference> {
  to: Required<ObjectName> & { kind: string };
  optional: boolean | undefined;
}

export function referencesOf<Spec>(
  kind: { references?(spec: Spec): WrittenReference[] },
  { metadata, spec }: { metadata: { namespace: string }; spec: Spec },
): SpecReference[] {
  return (kind.references?.(spec) ?? []).flatMap(({ at, to, type, use = 'read' }) => {
    if (!to) return [];
    const target = { kind: to.kind, namespace: to.namespace || metadata.namespace, name: to.name };
    return { at: ['spec', ...at], to: target, type, use, optional: to.optional };
  });
}

/** One reference for each item of a list. */
export function listed(at: FieldPath, type: ReferenceType, targets: readonly ReferenceTarget[] = []) {
  return targets.map((to, index): WrittenReference => ({ at: [...at, index], to, type }));
}

/** A `readyExpr` can reveal more than readiness, so it needs `read` access. */
export function dependencies(kind: string, items: readonly (ObjectName & { readyExpr?: string })[] = []) {
  return items.map(
    (item, index): WrittenReference => ({
      at: ['dependsOn', index],
      to: { ...item, kind },
      type: 'dependency',
      use: item.readyExpr ? 'read' : 'wait',
    }),
  );
}

export function sharedData(at: FieldPath, items: readonly ReferenceTarget[] = []) {
  return listed(
    at,
    'data',
    items.map((item) => ({ ...item, ...parseQualifiedName(item.name, '') })),
  );
}

/** Parses `name` or `namespace/name`, as in `substituteFrom` and `valuesFrom`. */
export function parseQualifiedName(qualified: string, ownNamespace: string): Required<ObjectName> {
  const slash = qualified.indexOf('/');
  return {
    namespace: slash > 0 ? qualified.slice(0, slash) : ownNamespace,
    name: qualified.slice(slash + 1),
  };
}

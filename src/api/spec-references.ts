import { posix } from 'node:path';
import type { FieldPath } from '../base/field-path.ts';
import type { ObjectMeta, ObjectName } from '../base/objects.ts';
import { normalizePath } from '../base/paths.ts';

/**
 * - `status`: see its conditions and events, and none of its files. A `readyExpr`, Alerts and Receivers.
 * - `read`: use its content. Sources, policies and shared values.
 * - `write`: change it. A push to a GitRepository, an update of an Application.
 * - `adopt`: take objects or a release from it.
 * - `wait`: only learn whether it is Ready, as a plain `dependsOn` does.
 */
export type AccessMode = 'status' | 'read' | 'write' | 'adopt' | 'wait';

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
  /** The folders, files or charts of a source that the spec names. '' is all of it. */
  paths?: readonly string[] | undefined;
  /** The branch that a write goes to, if the spec names one. */
  branch?: string | undefined;
}

/** A reference with its defaults filled in. */
export interface SpecReference extends WrittenReference {
  use: AccessMode;
  to: Required<ObjectName> & { kind: string };
  optional: boolean | undefined;
}

export function referencesOf<Spec>(
  kind: { references?(spec: Spec, metadata: Pick<ObjectMeta, 'annotations'>): WrittenReference[] },
  { metadata, spec }: { metadata: { namespace: string } & Pick<ObjectMeta, 'annotations'>; spec: Spec },
): SpecReference[] {
  return (kind.references?.(spec, metadata) ?? []).flatMap(({ at, to, use = 'read', ...rest }) => {
    if (!to) return [];
    const target = { kind: to.kind, namespace: to.namespace || metadata.namespace, name: to.name };
    return { ...rest, at: ['spec', ...at], to: target, use, optional: to.optional };
  });
}

/** One reference for each item of a list. */
export function listed(
  at: FieldPath,
  type: ReferenceType,
  targets: readonly ReferenceTarget[] = [],
  use: AccessMode = 'read',
) {
  return targets.map((to, index): WrittenReference => ({ at: [...at, index], to, type, use }));
}

/** A `readyExpr` can reveal more than readiness. */
export function dependencies(kind: string, items: readonly (ObjectName & { readyExpr?: string })[] = []) {
  return items.map(
    (item, index): WrittenReference => ({
      at: ['dependsOn', index],
      to: { ...item, kind },
      type: 'dependency',
      use: item.readyExpr ? 'status' : 'wait',
    }),
  );
}

/** What a chart needs of its source. The values files of a packaged chart are inside the chart. */
export function chartPaths(spec: { chart: string; sourceRef: { kind: string }; valuesFiles?: string[] }) {
  const { chart, sourceRef, valuesFiles = [] } = spec;
  const inSource = sourceRef.kind === 'HelmRepository' ? [] : valuesFilesOf({ valuesFiles });
  return [chart, ...inSource].map((path) => normalizePath(path));
}

/** Naming only the chart's own values.yaml is the same as naming none. */
export function valuesFilesOf({ valuesFiles = [] }: { valuesFiles?: string[] }): string[] {
  return valuesFiles.length === 1 && posix.normalize(valuesFiles[0] ?? '') === 'values.yaml'
    ? []
    : valuesFiles;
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

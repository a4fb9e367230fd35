/** Compares one of the root's two objects with what a FluxInstance makes of it. All functions here are pure. */
import { posix } from 'node:path';
import { OPERATOR_GROUP } from '../../api/flux-operator.ts';
import { canonicalJson } from '../../base/digest.ts';
import { unlessInvalid } from '../../base/failure.ts';
import { textAt, valueAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';
import { parseDuration } from '../../dialects/duration.ts';
import { labelledOwner } from '../../engine/apply/conventions.ts';

/** Writing under the operator's own name leaves nothing behind that it couldn't change when it is resumed. */
export const OPERATOR_MANAGER = 'flux-operator';

export function isOperatorsRoot(live: KubeObject): boolean {
  return labelledOwner(live, { group: OPERATOR_GROUP }) !== undefined;
}

/** Fields that can be spelled in several ways. */
const meanings: Readonly<Record<string, (value: unknown) => unknown>> = {
  interval: (value) => unlessInvalid(() => parseDuration(String(value))),
  path: (value) => posix.join('/', String(value ?? ''), '/'),
  ref: (value) => {
    const { name, branch, tag, ...others } = Object(value);
    return [others, name ?? (tag ? `refs/tags/${tag}` : `refs/heads/${branch}`)];
  },
};

export interface RootChanges {
  /** The fields that differ, such as `spec.path`. */
  changed: string[];
  /** Those among them that someone other than the operator has set. */
  foreign: string[];
}

/** `merged` is what the API server would store if the wanted object were applied to `live`. */
export function rootChanges(live: KubeObject, merged: KubeObject): RootChanges {
  const meaningOf = ({ spec }: KubeObject, key: string) =>
    canonicalJson(meanings[key]?.(valueAt(spec, key)) ?? valueAt(spec, key) ?? null);
  const keys = Object.keys({ ...Object(live.spec), ...Object(merged.spec) })
    .filter((key) => meaningOf(live, key) !== meaningOf(merged, key))
    .sort();
  const named = (some: readonly string[]) => some.map((key) => `spec.${key}`);
  if (!isOperatorsRoot(live)) return { changed: named(keys), foreign: named(keys) };
  const others = (live.metadata.managedFields ?? []).filter(({ manager }) => manager !== OPERATOR_MANAGER);
  const metadata = (['labels', 'annotations'] as const).filter((field) =>
    Object.entries(merged.metadata[field] ?? {}).some(
      ([key, value]) => textAt(live.metadata[field], key) !== value,
    ),
  );
  return {
    changed: [...named(keys), ...metadata.map((field) => `metadata.${field}`)],
    foreign: named(
      keys.filter((key) => others.some(({ fieldsV1 }) => valueAt(fieldsV1, 'f:spec', `f:${key}`))),
    ),
  };
}

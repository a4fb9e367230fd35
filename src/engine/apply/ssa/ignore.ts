import type { IgnoreRule, TargetSelector } from '../../../api/owner-fields.ts';
import { matchesSelector, parseSelector } from '../../../api/selectors.ts';
import { canonicalJson } from '../../../base/digest.ts';
import { asFailure, Failure } from '../../../base/failure.ts';
import { isRecord, valueAt } from '../../../base/json.ts';
import { groupOf, type KubeObject, versionOf } from '../../../base/objects.ts';
import { compileRegex } from '../../../dialects/regex.ts';
import { listItemMatcher } from './field-managers.ts';

type Path = readonly string[];

function matchesTarget({ apiVersion, kind, metadata }: KubeObject, target: TargetSelector = {}): boolean {
  const { name, namespace = '' } = metadata;
  const parts = { group: groupOf(apiVersion), version: versionOf(apiVersion), kind, name, namespace };
  // No short circuit, so that a malformed selector fails for every object.
  return [
    ...(['group', 'version', 'kind', 'name', 'namespace'] as const).map(
      (part) => !target[part] || compileRegex(`^(?:${target[part]})$`).test(parts[part]),
    ),
    matchesSelector(metadata.labels, parseSelector(target.labelSelector ?? '')),
    matchesSelector(metadata.annotations, parseSelector(target.annotationSelector ?? '')),
  ].every(Boolean);
}

/** The fields of an object that the rules name. An empty path is the whole object. */
export function ignoredPaths(object: KubeObject, rules: readonly IgnoreRule[]): Path[] {
  return rules.flatMap(({ paths, target }, index) => {
    try {
      const parsed = paths.map(parsePointer);
      return matchesTarget(object, target) ? parsed : [];
    } catch (error) {
      throw asFailure(error, 'InvalidSpec').wrap(`ignore[${index}]`, 'InvalidSpec');
    }
  });
}

export function checkIgnoreRules(rules: readonly IgnoreRule[] = []): void {
  ignoredPaths({ apiVersion: '', kind: '', metadata: { name: '' } }, rules);
}

function parsePointer(pointer: string): Path {
  if (pointer !== '' && !pointer.startsWith('/')) {
    throw new Failure('InvalidSpec', `${JSON.stringify(pointer)} is not a JSON pointer`, {
      fix: 'Write a path such as /spec/replicas',
      terminal: true,
    });
  }
  return pointer
    .split('/')
    .slice(1)
    .map((segment) => segment.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/**
 * The object to apply so that ignored fields don't change. A field that another applier manages is omitted.
 * Any other gets its live value, since omitting a field that only we manage would remove it.
 */
export function preserveIgnoredFields(
  desired: KubeObject,
  live: KubeObject,
  paths: readonly Path[],
  fieldManager: string,
): KubeObject {
  const appliers = (live.metadata.managedFields ?? []).filter(
    ({ manager, operation }) => operation === 'Apply' && manager !== fieldManager,
  );
  const result = paths.length > 0 ? structuredClone(desired) : desired;
  for (const path of paths) {
    const value = path.reduce<unknown>(childOf, live);
    if (canonicalJson(value) === canonicalJson(path.reduce<unknown>(childOf, desired))) continue;
    const isHeld = appliers.some(({ fieldsV1 }) => managesField(fieldsV1, live, path));
    put(result, path, isHeld ? undefined : value);
  }
  return result;
}

function childOf(parent: unknown, key: string): unknown {
  return Array.isArray(parent) && /^\d+$/.test(key) ? parent[Number(key)] : valueAt(parent, key);
}

function put(parent: unknown, [key, ...rest]: Path, value: unknown): void {
  if (key === undefined || key === '__proto__') return;
  if (rest.length > 0) {
    if (
      isRecord(parent) &&
      value !== undefined &&
      !Object.hasOwn(parent, key) &&
      !/^\d+$/.test(rest[0] ?? '')
    )
      parent[key] = {};
    put(childOf(parent, key), rest, value);
  } else if (Array.isArray(parent) && /^\d+$/.test(key)) {
    parent.splice(Number(key), 1, ...(value === undefined ? [] : [value]));
  } else if (isRecord(parent)) {
    if (value === undefined) delete parent[key];
    else parent[key] = value;
  }
}

/** Whether a managedFields set has the field at `path`. */
function managesField(fields: unknown, value: unknown, [key, ...rest]: Path): boolean {
  if (key === undefined || !isRecord(fields)) return isRecord(fields);
  const child = childOf(value, key);
  const namesChild = (name: string) => listItemMatcher(name)(child);
  const name = Array.isArray(value) ? Object.keys(fields).find(namesChild) : `f:${key}`;
  return name !== undefined && managesField(fields[name], child, rest);
}

import type { z } from 'zod';
import { Failure } from '../base/failure.ts';
import { type FieldPath, formatFieldPath } from '../base/field-path.ts';
import { isRecord } from '../base/json.ts';
import type { KubeObject } from '../base/objects.ts';
import { shortList } from '../base/text.ts';
import type { Kind, Resource } from './define-kind.ts';
import { type OpenApiSchema, openApiOf } from './openapi.ts';

/** Validates a raw object and fills in defaults. A bad spec throws a Failure that names the field. */
export function parseResource<Spec, Status>(
  kind: Kind<Spec, Status>,
  object: KubeObject,
): Resource<Spec, Status> {
  return {
    apiVersion: kind.apiVersion,
    kind: kind.kind,
    metadata: { ...object.metadata, namespace: object.metadata.namespace ?? '' },
    spec: parseSpec(kind, object.spec),
    status: parseStatus(kind.status, object.status),
  };
}

function safeParseSpec<Spec>(kind: Kind<Spec>, spec: unknown) {
  return kind.spec.safeParse(normalize(openApiOf(kind.spec), spec ?? {}), { error: describeMissing });
}

/** Each error that `parseResource` would report in a spec. */
export function specIssues(kind: Kind, spec: unknown): Array<{ field: FieldPath; message: string }> {
  return (safeParseSpec(kind, spec).error?.issues ?? []).map(({ path, message }) => {
    const field = ['spec', ...path.filter((key) => typeof key !== 'symbol')];
    return { field, message: `${formatFieldPath(field)}: ${message}` };
  });
}

function parseSpec<Spec>(kind: Kind<Spec>, spec: unknown): Spec {
  const result = safeParseSpec(kind, spec);
  if (result.success) return result.data;
  const issues = specIssues(kind, spec).map(({ message }) => message);
  throw new Failure('InvalidSpec', shortList(issues, 5, '; '), {
    fix: `Correct the ${kind.kind}; "kubectl explain ${kind.plural}.spec" lists its fields`,
    terminal: true,
  });
}

const describeMissing: z.core.$ZodErrorMap = (issue) =>
  issue.input === undefined ? 'is required' : undefined;

/**
 * Never throws: any version of Flux may have written the status, and users can't correct it.
 * An invalid part is dropped: the enclosing list item if there is one, or else the top-level field.
 */
function parseStatus<Status>(schema: z.ZodType<Status>, status: unknown): Status {
  const fields = isRecord(status) ? status : {};
  const result = schema.safeParse(fields);
  if (result.success) return result.data;
  const issues = result.error.issues.map(({ path }) =>
    formatFieldPath(path.slice(0, path.findLastIndex((key) => typeof key === 'number') + 1 || 1)),
  );
  return parseStatus(schema, omitPaths(new Set(issues), fields, []));
}

function omitPaths(paths: ReadonlySet<string>, value: unknown, path: FieldPath): unknown {
  const kept = <Key extends string | number>(entries: Array<[Key, unknown]>) =>
    entries
      .filter(([key]) => !paths.has(formatFieldPath([...path, key])))
      .map(([key, entry]) => [key, omitPaths(paths, entry, [...path, key])] as const);
  if (Array.isArray(value)) return kept([...value.entries()]).map(([, item]) => item);
  return isRecord(value) ? Object.fromEntries(kept(Object.entries(value))) : value;
}

function fieldSchema({ properties = {}, additionalProperties }: OpenApiSchema, name: string) {
  return Object.hasOwn(properties, name) ? properties[name] : additionalProperties;
}

/**
 * Makes the schema accept what the API server does. A null field, such as a bare `dependsOn:`, is dropped.
 * A 64-bit integer is clamped to the safe range, which is equivalent for a count or a limit.
 * Helm values have no schema, so they are unchanged.
 */
function normalize(schema: OpenApiSchema | undefined, value: unknown): unknown {
  if (schema?.type === 'integer' && typeof value === 'bigint') {
    return Math.min(Math.max(Number(value), Number.MIN_SAFE_INTEGER), Number.MAX_SAFE_INTEGER);
  }
  if (schema?.type === 'array' && Array.isArray(value))
    return value.map((item) => normalize(schema.items, item));
  if (schema?.type !== 'object' || !isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([, entry]) => entry !== null)
      .map(([name, entry]) => [name, normalize(fieldSchema(schema, name), entry)]),
  );
}

/**
 * The paths of spec fields that our schema lacks, and that parsing drops: typos in a file or, in a
 * cluster, fields that the CRDs of a newer Flux allow.
 */
export function unknownFields(kind: Kind, object: KubeObject): FieldPath[] {
  return unknownIn(openApiOf(kind.spec), object.spec, ['spec']);
}

function unknownIn(schema: OpenApiSchema | undefined, value: unknown, path: FieldPath): FieldPath[] {
  if (!schema) return [path];
  if (schema.type === 'array' && Array.isArray(value)) {
    return value.flatMap((item, index) => unknownIn(schema.items, item, [...path, index]));
  }
  if (schema.type !== 'object' || !isRecord(value)) return [];
  return Object.entries(value).flatMap(([name, entry]) =>
    unknownIn(fieldSchema(schema, name), entry, [...path, name]),
  );
}

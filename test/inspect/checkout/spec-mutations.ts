import type { Kind } from '../../../src/api/define-kind.ts';
import { type OpenApiSchema, openApiOf } from '../../../src/api/openapi.ts';
import { type FieldPath, formatFieldPath } from '../../../src/base/field-path.ts';

/**
 * The first is malformed as a pattern, regex, range, template, Git reference and CEL expression. The second is valid
 * CEL with an unknown variable. Neither can name a host, so no mutation sends a request off this machine.
 */
const BAD_TEXTS = ['/({{ a', 'other == 1'];

/** With a cloud provider, the controller would ask that cloud for a login. */
const CLOUDS = ['aws', 'azure', 'gcp'];

/** A valid spec with one field changed, for every text field in the kind's schema. */
export function mutationsOf(kind: Kind, valid: object): Array<{ change: string; spec: unknown }> {
  const schema = openApiOf(kind.spec);
  return [...textFields(schema, [])].flatMap(([path, field]) =>
    ((field.enum as string[] | undefined)?.filter((value) => !CLOUDS.includes(value)) ?? BAD_TEXTS).map(
      (value) => ({
        change: `${kind.kind} ${formatFieldPath(path)}: ${value}`,
        spec: withValue(schema, valid, path, value),
      }),
    ),
  );
}

function* textFields(schema: OpenApiSchema, path: FieldPath): Generator<[FieldPath, OpenApiSchema]> {
  if (schema.type === 'string') yield [path, schema];
  if (schema.items) yield* textFields(schema.items, [...path, 0]);
  if (schema.additionalProperties) yield* textFields(schema.additionalProperties, [...path, 'key']);
  for (const [name, field] of Object.entries(schema.properties ?? {}))
    yield* textFields(field, [...path, name]);
}

function withValue(schema: OpenApiSchema, current, [key, ...rest]: FieldPath, value: string): unknown {
  if (key === undefined) return value;
  if (schema.items) return [withValue(schema.items, current?.[0], rest, value)];
  const field = schema.properties?.[key] ?? schema.additionalProperties ?? {};
  const parent = current ?? leastValue(schema);
  return { ...parent, [key]: withValue(field, parent[key], rest, value) };
}

/** Fills in only what the schema requires. */
function leastValue(schema: OpenApiSchema) {
  if (schema.enum) return (schema.enum as unknown[])[0];
  if (schema.items) return [leastValue(schema.items)];
  if (schema.type !== 'object') return { string: 'true', boolean: false }[schema.type ?? ''] ?? 1;
  return Object.fromEntries(
    (schema.required ?? []).map((name) => [name, leastValue(schema.properties?.[name] ?? {})]),
  );
}

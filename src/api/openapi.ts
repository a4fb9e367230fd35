import { z } from 'zod';
import { getOrInsert } from '../base/collections.ts';

/** The subset of OpenAPI that a CRD may use. */
export interface OpenApiSchema {
  type?: string;
  description?: string;
  properties?: Record<string, OpenApiSchema>;
  required?: string[];
  items?: OpenApiSchema;
  additionalProperties?: OpenApiSchema;
  [keyword: string]: unknown;
}

const converted = new WeakMap<z.ZodType, OpenApiSchema>();

/** What a schema accepts, as the structural schema that the API server demands. The result is shared. */
export function openApiOf(schema: z.ZodType): OpenApiSchema {
  return getOrInsert(converted, schema, () =>
    structural(z.toJSONSchema(schema, { target: 'openapi-3.0', io: 'input' }) as OpenApiSchema),
  );
}

function structural(schema: OpenApiSchema): OpenApiSchema {
  const { properties = {}, required = [], items, additionalProperties, alsoRequired: _, ...rest } = schema;
  // zod states the limits of a double for every integer; the API server has its own.
  if (rest.minimum === Number.MIN_SAFE_INTEGER) delete rest.minimum;
  if (rest.maximum === Number.MAX_SAFE_INTEGER) delete rest.maximum;
  if (rest['x-kubernetes-preserve-unknown-fields']) {
    const { type: _type, ...untyped } = rest;
    return untyped;
  }
  const fields = Object.entries(properties);
  const needed = fields
    .filter(([name, field]) => required.includes(name) || field.alsoRequired)
    .map(([name]) => name);
  return {
    ...rest,
    ...(needed.length > 0 && { required: needed }),
    ...(fields.length > 0 && {
      properties: Object.fromEntries(fields.map(([name, field]) => [name, structural(field)])),
    }),
    ...(items && { items: structural(items) }),
    ...(additionalProperties && { additionalProperties: structural(additionalProperties) }),
  };
}

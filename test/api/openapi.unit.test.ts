import { expect, test } from 'vitest';
import { kinds } from '../../src/api/kinds.ts';
import { type OpenApiSchema, openApiOf } from '../../src/api/openapi.ts';

test('kubectl explain has a description of every field', () => {
  const undescribed = (schema: OpenApiSchema, path: string): string[] =>
    Object.entries((schema.items ?? schema.additionalProperties ?? schema).properties ?? {}).flatMap(
      ([name, field]) => [
        ...(field.description ? [] : [`${path}.${name}`]),
        ...undescribed(field, `${path}.${name}`),
      ],
    );
  const missing = kinds.flatMap(({ kind, spec, status }) =>
    [spec, status].flatMap((part) => undescribed(openApiOf(part), kind)),
  );
  expect(missing).toEqual([]);
});

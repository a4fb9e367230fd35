/** YAML that shows only part of an object. It must fit some place in the schema of one of our kinds. */

import { checkAnnotations } from '../../src/api/annotations.ts';
import type { Kind } from '../../src/api/define-kind.ts';
import { kinds } from '../../src/api/kinds.ts';
import { type OpenApiSchema, openApiOf } from '../../src/api/openapi.ts';
import { specIssues, unknownFields } from '../../src/api/parse.ts';
import { failuresOf } from '../../src/base/failure.ts';
import { formatFieldPath } from '../../src/base/field-path.ts';
import { isRecord } from '../../src/base/json.ts';
import type { KubeObject } from '../../src/base/objects.ts';
import { checkMessageTemplate } from '../../src/controllers/image/automation/commit-message.ts';
import { compileCel } from '../../src/dialects/cel.ts';

type Fragment = Record<string, unknown>;

const languages: Record<string, (text: string) => unknown> = {
  messageTemplate: checkMessageTemplate,
  commitStatusExpr: compileCel,
  current: compileCel,
  failed: compileCel,
  inProgress: compileCel,
  readyExpr: compileCel,
  resourceFilter: compileCel,
};

/** For each place that has the fragment's fields, what is wrong with it there. */
export function readingsOf(fragment: Fragment): string[][] {
  const fields = Object.keys(fragment);
  const isTop = fields.every((field) => field === 'metadata' || field === 'spec');
  return kinds.flatMap((kind) => {
    const parts = isTop ? [fragment] : specsWith(fragment, openApiOf(kind.spec)).map((spec) => ({ spec }));
    return parts.map((part) =>
      faultsAs(kind, { apiVersion: kind.apiVersion, kind: kind.kind, metadata: { name: 'part' }, ...part }),
    );
  });
}

/** The fragment, wrapped in the fields that lead to each place where it could stand. */
function specsWith(fragment: Fragment, { items, properties = {} }: OpenApiSchema): unknown[] {
  if (items) return specsWith(fragment, items).map((item) => [item]);
  const deeper = Object.entries(properties).flatMap(([field, schema]) =>
    specsWith(fragment, schema).map((value) => ({ [field]: value })),
  );
  return Object.keys(fragment).every((field) => field in properties) ? [fragment, ...deeper] : deeper;
}

function faultsAs(kind: Kind, object: KubeObject): string[] {
  const isShown = (path: readonly PropertyKey[]) =>
    path.length > 0 && path.reduce((value, key) => Object(value)[key], object.spec) !== undefined;
  return [
    ...unknownFields(kind, object).map((field) => `a ${kind.kind} has no field ${formatFieldPath(field)}`),
    ...specIssues(kind, object.spec)
      .filter(({ field }) => isShown(field.slice(1)))
      .map(({ message }) => message),
    ...failuresOf(() => [checkAnnotations(object), compileAll(object.spec)]).map(({ message }) => message),
  ];
}

function compileAll(value: unknown): void {
  if (!isRecord(value) && !Array.isArray(value)) return;
  for (const [field, entry] of Object.entries(value)) {
    if (typeof entry === 'string') languages[field]?.(entry);
    else compileAll(entry);
  }
}

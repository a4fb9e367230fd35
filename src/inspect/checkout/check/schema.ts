import { checkAnnotations } from '../../../api/annotations.ts';
import type { Kind } from '../../../api/define-kind.ts';
import { kindOf, kinds } from '../../../api/kinds.ts';
import { type OpenApiSchema, openApiOf } from '../../../api/openapi.ts';
import { specIssues, unknownFields } from '../../../api/parse.ts';
import { failuresOf } from '../../../base/failure.ts';
import { type FieldPath, formatFieldPath } from '../../../base/field-path.ts';
import { isRecord } from '../../../base/json.ts';
import { groupOf, type KubeObject } from '../../../base/objects.ts';
import { closestMatch } from '../../../base/text.ts';
import { compileCel } from '../../../dialects/cel.ts';
import { normalizeManifest } from '../../../engine/apply/ssa/normalize/normalize.ts';
import { validate } from '../../validate.ts';
import type { CheckoutIndex } from '../walk/checkout-index.ts';
import type { DeclaredObject } from '../walk/cluster.ts';
import { fieldAt } from '../walk/locate.ts';
import { hasUnknownValue } from '../walk/placeholders.ts';
import type { FindingCollector, Problem, Severity } from './findings.ts';

type FieldProblem = readonly [at: FieldPath, problem: Problem, severity?: Severity];

/** Reports specs that the API server or the controller's validation would reject. */
export function checkSchemas({ cluster }: CheckoutIndex, findings: FindingCollector): void {
  for (const declared of cluster.declared) {
    for (const [at, problem, severity = 'error'] of schemaProblemsOf(declared))
      findings.addAtField(declared, at, severity, problem);
    for (const { path, message } of normalizeManifest(declared.object).dropped) {
      const fix = 'Correct or remove it, unless your Kubernetes is newer than Fairlead and has it';
      findings.addAtField(declared, path, 'warning', { reason: 'ContentIgnored', message, fix });
    }
  }
}

export function* schemaProblemsOf({
  object,
  resource,
  build,
  generator,
}: Pick<DeclaredObject, 'object' | 'resource'> & Partial<DeclaredObject>): Generator<FieldProblem> {
  const isKnown = (at: FieldPath) => !hasUnknownValue(fieldAt(object, at));
  yield* metadataProblems(object);
  const kind = kindOf(object);
  if (!kind) return yield* unknownKind(object);
  if (object.apiVersion !== kind.apiVersion) {
    const message = `${object.apiVersion} is not served`;
    yield [['apiVersion'], { reason: 'Unsupported', message, fix: `Change it to ${kind.apiVersion}` }];
  }
  if (kind.namespaced && !object.metadata.namespace && (build?.owner || generator)) {
    const fix = `Set metadata.namespace${generator ? '' : ', or spec.targetNamespace of its Kustomization'}`;
    yield [['metadata'], invalid('it has no namespace', fix)];
  }
  for (const failure of failuresOf(() => checkAnnotations(object))) yield [failure.field ?? [], failure];
  yield* unknownFields(kind, object).map((field) => unknownField(kind, field));
  for (const { field, message } of specIssues(kind, object.spec))
    if (isKnown(field))
      yield [field, invalid(message, `"kubectl explain ${kind.plural}.spec" lists its fields`)];

  if (!resource) return;
  yield* celViolations(openApiOf(kind.spec), resource.spec, ['spec']);
  for (const { failure, blocking } of validate(resource)) {
    // A kind without a status has no Ready to lose, and an entry that is only unsupported is no mistake.
    const severity = blocking || kind.hasStatus || failure.reason !== 'Unsupported' ? 'error' : 'warning';
    const { field = [] } = failure;
    if (failure.reason === 'Unsupported' || isKnown(field)) yield [field, failure, severity];
  }
}

function invalid(message: string, fix?: string): Problem {
  return { reason: 'InvalidSpec', message, fix };
}

/** Substitution easily turns a label into a number, and the API server takes only strings. */
function* metadataProblems({ metadata }: KubeObject): Generator<FieldProblem> {
  for (const field of ['labels', 'annotations'] as const) {
    for (const [key, value] of Object.entries(metadata[field] ?? {})) {
      if (typeof value === 'string' || value === null) continue;
      yield [
        ['metadata', field, key],
        invalid(`${key} in metadata.${field} is not a string`, 'Put the value in quotes'),
      ];
    }
  }
}

function* unknownKind({ apiVersion, kind }: KubeObject): Generator<FieldProblem> {
  const group = groupOf(apiVersion);
  const ofGroup = kinds.filter((known) => known.group === group).map((known) => known.kind);
  if (ofGroup.length > 0)
    yield [['kind'], invalid(`${group} has no kind ${kind}`, `Did you mean ${closestMatch(kind, ofGroup)}?`)];
}

function unknownField(kind: Kind, at: FieldPath): FieldProblem {
  const parent = at
    .slice(1, -1)
    .reduce<OpenApiSchema | undefined>(
      (schema, key) => (typeof key === 'number' ? schema?.items : schema?.properties?.[key]),
      openApiOf(kind.spec),
    );
  const suggestion = closestMatch(String(at.at(-1)), Object.keys(parent?.properties ?? {}));
  const fix = suggestion ? `Remove it, or did you mean ${suggestion}?` : 'Remove it';
  return [at, invalid(`a ${kind.kind} has no field ${formatFieldPath(at)}`, fix)];
}

/** The CEL rules of the CRD, which the API server enforces and the parser doesn't. */
function* celViolations(
  schema: OpenApiSchema | undefined,
  value: unknown,
  at: FieldPath,
): Generator<FieldProblem> {
  if (!schema || value === undefined) return;
  const rules = (schema['x-kubernetes-validations'] ?? []) as { rule: string; message: string }[];
  for (const { rule, message } of rules) {
    if (!compileCel(rule).evaluateBoolean({ self: value }))
      yield [at, invalid(`${formatFieldPath(at)} breaks a rule: ${message}`)];
  }
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* celViolations(schema.items, item, [...at, index]);
  } else if (isRecord(value)) {
    for (const [key, field] of Object.entries(schema.properties ?? {}))
      yield* celViolations(field, value[key], [...at, key]);
  }
}

import { inField } from '../../../base/failure.ts';
import type { FieldPath } from '../../../base/field-path.ts';
import { type CelVariables, compileCel } from '../../../dialects/cel.ts';

/** Throws a Failure if it can't be evaluated for these variables, as when a field is missing. */
export type Predicate = (variables: CelVariables) => boolean;

/** Compiles the CEL expression in a spec's `field`, which errors name. */
export function compilePredicate(source: string, field: FieldPath, variables?: readonly string[]): Predicate {
  return inField(field, () => compileCel(source, variables)).evaluateBoolean;
}

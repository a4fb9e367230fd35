import { asFailure } from '../../../base/failure.ts';
import { type CelVariables, compileCel } from '../../../dialects/cel.ts';

/** Throws a Failure if it can't be evaluated for these variables, as when a field is missing. */
export type Predicate = (variables: CelVariables) => boolean;

/** Compiles the CEL expression in a spec's `field`, which errors name. */
export function compilePredicate(source: string, field: string, variables?: readonly string[]): Predicate {
  try {
    return compileCel(source, variables).evaluateBoolean;
  } catch (error) {
    throw asFailure(error, 'InvalidCELExpression').wrap(field);
  }
}

import { checkAnnotations } from '../api/annotations.ts';
import type { Kind, Resource } from '../api/define-kind.ts';
import { unknownFields } from '../api/parse.ts';
import { getOrInsert } from '../base/collections.ts';
import { type Failure, failuresOf, unsupported } from '../base/failure.ts';
import { type FieldPath, formatFieldPath } from '../base/field-path.ts';
import type { KubeObject } from '../base/objects.ts';
import { shortList } from '../base/text.ts';
import { parseCached } from './observations.ts';

/** A fault that shows in a spec alone, with no other object or server. */
export interface SpecError {
  failure: Failure;
  /** If false, the controller still runs, and does whatever doesn't depend on the faulty field. */
  blocking: boolean;
}

/** Each controller has one. It finds nothing in the kinds of other controllers. */
export type Validate = (resource: Resource) => SpecError[];

/** Runs `test`, and records its Failure at `field`, which is below `spec`, unless it names a field itself. */
export type FieldCheck = (field: FieldPath, test: () => unknown, options?: { blocking: boolean }) => void;

export function rulesFor<Spec, Status>(
  kind: Kind<Spec, Status>,
  rules: (resource: Resource<Spec, Status>, check: FieldCheck) => void,
): Validate {
  return (resource) => {
    const errors: SpecError[] = [];
    if (resource.kind !== kind.kind) return errors;
    rules(resource as Resource<Spec, Status>, (field, test, { blocking } = { blocking: true }) => {
      for (const failure of failuresOf(test))
        errors.push({
          failure: failure.field ? failure : failure.with({ field: ['spec', ...field] }),
          blocking,
        });
    });
    return errors;
  };
}

export function allOf(...validators: readonly Validate[]): Validate {
  return (resource) => validators.flatMap((validate) => validate(resource));
}

const generalFailures = new WeakMap<KubeObject, Failure[]>();
const specErrors = new WeakMap<KubeObject, SpecError[]>();

/** Bad annotations and unknown fields. They leave the author's intent unclear, so nothing at all is done. */
export function generalFailuresOf(kind: Kind, object: KubeObject): Failure[] {
  return getOrInsert(generalFailures, object, () => {
    const unknown = unknownFields(kind, object).map(formatFieldPath);
    const failures = failuresOf(() => checkAnnotations(object));
    return unknown.length > 0 ? [...failures, unsupported(shortList(unknown))] : failures;
  });
}

/** Every fault of a stored object, in the order in which its controller reports them. Throws if it doesn't parse. */
export function specErrorsOf(kind: Kind, object: KubeObject, validate: Validate): SpecError[] {
  return getOrInsert(specErrors, object, () => [
    ...generalFailuresOf(kind, object).map((failure) => ({ failure, blocking: true })),
    ...validate(parseCached(kind, object)),
  ]);
}

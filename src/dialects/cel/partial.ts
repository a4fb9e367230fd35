import { Failure } from '../../base/failure.ts';
import { isRecord } from '../../base/json.ts';
import { CelError, fromJson, quoted, type Value } from './values.ts';

/** True is all of a value. `*` stands for the keys that aren't listed, and a list has the fields of its items. */
export type VisibleFields = boolean | { readonly [key: string]: VisibleFields };

type Numbers = Parameters<typeof fromJson>[1];

class FieldWithheld extends CelError {
  readonly field: string;

  constructor(field: string) {
    super(`${field} is withheld`);
    this.field = field;
  }
}

/** Asking for a withheld key is an error whether or not it is set, so that it can't be taken for an absent one. */
class PartialMap extends Map<Value, Value> {
  readonly #check: (key: Value) => void;

  constructor(entries: ReadonlyArray<readonly [Value, Value]>, check: (key: Value) => void) {
    super(entries);
    this.#check = check;
  }

  override get(key: Value): Value | undefined {
    this.#check(key);
    return super.get(key);
  }

  override has(key: Value): boolean {
    this.#check(key);
    return super.has(key);
  }
}

/** The value for the variable `path`, of which an expression may see only `fields`. */
export function partialValue(json: unknown, fields: VisibleFields, path: string, numbers: Numbers): Value {
  if (typeof fields === 'boolean') return fromJson(fields ? json : null, numbers);
  if (Array.isArray(json)) return json.map((item) => partialValue(item, fields, `${path}[]`, numbers));
  const fieldsOf = (key: Value) =>
    (typeof key === 'string' && Object.hasOwn(fields, key) ? fields[key] : fields['*']) ?? false;
  const entries = Object.entries(isRecord(json) ? json : {})
    .filter(([key, value]) => value !== undefined && fieldsOf(key))
    .map(([key, value]) => [key, partialValue(value, fieldsOf(key), `${path}.${key}`, numbers)] as const);
  return new PartialMap(entries, (key) => {
    if (!fieldsOf(key)) throw new FieldWithheld(`${path}.${quoted(key)}`);
  });
}

/** The field that an expression asked for and may not see, if that is why it failed. */
export function withheldField(error: unknown): string | undefined {
  return error instanceof Failure && error.cause instanceof FieldWithheld ? error.cause.field : undefined;
}

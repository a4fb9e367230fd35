/** Emulates Flux's round trip of an object through the Go struct of its kind. */
import type { FieldPath } from '../../../../base/field-path.ts';
import { isRecord } from '../../../../base/json.ts';
import type { KubeObject } from '../../../../base/objects.ts';
import { GO_KINDS, GO_STRUCTS } from './go-types.ts';

interface GoField {
  type: string;
  /** The marks of go-types.ts. */
  mark: '' | '?' | '!';
}

/** Called for each field that the struct lacks. Returns whether to keep the field. */
export type KeepsUnknown = (path: FieldPath) => boolean;

const zeroValues: Record<string, unknown> = {
  string: '',
  int: 0,
  bool: false,
  IntOrString: 0,
  Quantity: '0',
};
const structOfKind = new Map(
  Object.entries(GO_KINDS).flatMap(([apiVersion, kinds]) =>
    [...kinds.matchAll(/(\w+)(?::(\w+))?/g)].map(
      ([, kind, struct = kind]) => [`${apiVersion} ${kind}`, struct] as const,
    ),
  ),
);
const structs = new Map<string, ReadonlyMap<string, GoField>>();

/** Unknown kinds are returned unchanged. So are values of the wrong type, for the API server to reject. */
export function roundTrip(object: KubeObject, keepsUnknown: KeepsUnknown): KubeObject {
  const type = structOfKind.get(`${object.apiVersion} ${object.kind}`);
  return type ? (converted(object, type, [], keepsUnknown) as KubeObject) : object;
}

function fieldsOf(type: string): ReadonlyMap<string, GoField> | undefined {
  const line = GO_STRUCTS[type];
  if (line !== undefined && !structs.has(type)) {
    const fields = [...line.matchAll(/([\w-]+)([?!]?)(?::(\S+))?/g)].map(
      ([, name = '', mark, fieldType = 'string']) => [name, { type: fieldType, mark } as GoField] as const,
    );
    structs.set(type, new Map(fields));
  }
  return structs.get(type);
}

function converted(value: unknown, type: string, path: FieldPath, keepsUnknown: KeepsUnknown): unknown {
  const fields = fieldsOf(type);
  if (fields) {
    const struct = value ?? {};
    return isRecord(struct) ? convertedStruct(struct, fields, path, keepsUnknown) : struct;
  }
  if (value === undefined || value === null) return zeroValues[type] ?? null;
  if (type.startsWith('*')) return converted(value, type.slice(1), path, keepsUnknown);
  const item = (child: unknown, key: string | number) =>
    converted(child, type.slice(2), [...path, key], keepsUnknown);
  if (type.startsWith('[]') && Array.isArray(value)) return value.map(item);
  if (type.startsWith('{}') && isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, item(child, key)]));
  return value;
}

function convertedStruct(
  struct: Record<string, unknown>,
  fields: ReadonlyMap<string, GoField>,
  path: FieldPath,
  keepsUnknown: KeepsUnknown,
): Record<string, unknown> {
  const entries = Object.entries(struct).filter(
    ([name, value]) =>
      !fields.has(name) && value !== undefined && keepsUnknown([...path, name]) && value !== null,
  );
  // A manifest without a required field patches someone else's object. Zero values would wipe its fields.
  let isPartial = false;
  for (const [name, { mark }] of fields) isPartial ||= mark === '!' && struct[name] === undefined;
  for (const [name, { type, mark }] of fields) {
    const written = struct[name];
    if (written === undefined && (isPartial || mark !== '?')) continue;
    if (mark === '' && isEmpty(written, type)) continue;
    entries.push([name, converted(written, type, [...path, name], keepsUnknown)]);
  }
  return Object.fromEntries(entries);
}

/** As `omitempty` sees it. A pointer to a zero value is not empty, which keeps `replicas: 0`. */
function isEmpty(value: unknown, type: string): boolean {
  if (value === null || value === zeroValues[type]) return true;
  if (type.startsWith('[]')) return Array.isArray(value) && value.length === 0;
  if (type.startsWith('{}')) return isRecord(value) && Object.keys(value).length === 0;
  return type === 'bytes' && value === '';
}

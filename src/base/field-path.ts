/** The keys and list indexes that lead to a field of an object. */
export type FieldPath = readonly (string | number)[];

/** `spec.images[0].name`. */
export function formatFieldPath(path: readonly PropertyKey[]): string {
  return path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index > 0 ? '.' : ''}${String(key)}`))
    .join('');
}

import { z } from 'zod';
import { isRecord } from './json.ts';

/** Go writes an empty list as `null`, or leaves it out. */
export function listOrEmpty<T>(item: z.ZodType<T>) {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}

/** An object whose keys may be in any case, as Go reads JSON into a struct. Of two spellings, the last wins. */
export function anyCaseObject<Shape extends z.ZodRawShape>(shape: Shape) {
  const names = new Map(Object.keys(shape).map((name) => [name.toLowerCase(), name]));
  const respell = (value: unknown) =>
    isRecord(value)
      ? Object.fromEntries(
          Object.entries(value).map(([key, entry]) => [names.get(key.toLowerCase()) ?? key, entry]),
        )
      : value;
  return z.preprocess(respell, z.object(shape));
}

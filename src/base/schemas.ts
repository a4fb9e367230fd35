import { z } from 'zod';

/** Go writes an empty list as `null`, or leaves it out. */
export function listOrEmpty<T>(item: z.ZodType<T>) {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}

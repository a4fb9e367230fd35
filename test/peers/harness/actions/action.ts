import { z } from 'zod';
import type { World } from '../world.ts';

export type Action = (world: World, input: unknown) => Promise<void>;

/** An action takes one input, or a list of them. */
export function action<T>(schema: z.ZodType<T>, run: (world: World, input: T) => Promise<unknown>): Action {
  return async (world, input) => {
    for (const one of [input].flat()) {
      const parsed = schema.safeParse(one);
      if (!parsed.success) throw new Error(`${JSON.stringify(one)}: ${z.prettifyError(parsed.error)}`);
      await run(world, parsed.data);
    }
  };
}

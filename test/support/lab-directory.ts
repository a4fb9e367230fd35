import { inject } from 'vitest';

/** The address that the global setup provides. Throws under `npm run test:unit`, which has no setup. */
export function labDirectory(): string {
  const url = inject('labDirectory');
  if (!url) throw new Error('this test needs the lab or the build, so it cannot be in a *.unit.test.ts file');
  return url;
}

import { inject } from 'vitest';
import type { LabAddress } from '../../lab/lab.ts';

/** The address that the global setup provides. Throws under `npm run test:unit`, which has no setup. */
export function labDirectory(): string {
  const url = inject('labDirectory');
  if (!url) throw new Error('this test needs the lab or the build, so it cannot be in a *.unit.test.ts file');
  return url;
}

export async function labPart<Part extends keyof LabAddress>(part: Part): Promise<LabAddress[Part]> {
  const response = await fetch(`${labDirectory()}/${part}`);
  if (!response.ok) throw new Error(`the lab's ${part} did not start: ${await response.text()}`);
  return (await response.json()) as LabAddress[Part];
}

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { projectRoot } from '../../lab/tools.ts';

/** A path in the third-party data that conformance tests read, such as `sharedPath('upstream/podinfo')`. */
export function sharedPath(...parts: string[]): string {
  const root = resolve(projectRoot, process.env.FAIRLEAD_SHARED ?? '../shared');
  if (!existsSync(root))
    throw new Error(`conformance tests need ${root}. Set FAIRLEAD_SHARED to that folder`);
  return resolve(root, ...parts);
}

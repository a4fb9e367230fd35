import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { unlessThrows } from '../../../base/failure.ts';
import type { AutomationJob } from '../walk/automations.ts';
import type { Checkout } from '../walk/checkout.ts';
import type { FindingCollector } from './findings.ts';

/** Whether there is anything to edit under an automation's path. A path that doesn't exist is reported. */
export function checkUpdatePath(
  { automation, path }: AutomationJob,
  checkout: Checkout,
  findings: FindingCollector,
): boolean {
  if (checkout.yamlFiles.entry(path)) return true;
  if (automation && !checkout.tree.entry(path) && !leadsThroughSymlink(checkout.root, path)) {
    findings.addAtField(automation, ['spec', 'update', 'path'], 'error', {
      reason: 'UpdateFailed',
      message: `the repository has no ${JSON.stringify(path)}`,
      fix: 'Name a folder or file that exists',
    });
  }
  return false;
}

/** The controller follows such a path, but a checkout's files have no symlinks. */
function leadsThroughSymlink(root: string, path: string): boolean {
  return unlessThrows(() => realpathSync(join(root, path)) !== join(realpathSync(root), path)) ?? false;
}

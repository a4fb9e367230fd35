import type { Follower } from '../walk/automations.ts';
import type { Checkout } from '../walk/checkout.ts';
import type { Findings } from './findings.ts';

/** Whether there is anything to edit under an automation's path. A path that doesn't exist is reported. */
export function hasYaml({ automation, path }: Follower, checkout: Checkout, findings: Findings): boolean {
  if (checkout.yamlFiles.entry(path)) return true;
  if (automation && !checkout.tree.entry(path)) {
    findings.on(automation, ['spec', 'update', 'path'], 'error', {
      reason: 'UpdateFailed',
      message: `the repository has no ${JSON.stringify(path)}`,
      fix: 'Name a folder or file that exists and is no symlink',
    });
  }
  return false;
}

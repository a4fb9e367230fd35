import type { AutomationJob } from '../walk/automations.ts';
import type { Checkout } from '../walk/checkout.ts';
import type { FindingCollector } from './findings.ts';

/** Whether there is anything to edit under an automation's path. A path that doesn't exist is reported. */
export function checkUpdatePath(
  { automation, path, linked, refusedLinks }: AutomationJob,
  checkout: Checkout,
  findings: FindingCollector,
): boolean {
  if (checkout.yamlFiles.entry(path) || linked?.size || refusedLinks?.length) return true;
  if (automation && !checkout.tree.entry(path)) {
    findings.addAtField(automation, ['spec', 'update', 'path'], 'error', {
      reason: 'UpdateFailed',
      message: `the repository has no ${JSON.stringify(path)}`,
      fix: 'Name a folder or file that exists',
    });
  }
  return false;
}

import { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { type FileTree, filesIn } from '../../../base/file-tree.ts';
import { decodeFileText } from '../../../engine/yaml-edit/encoding.ts';
import type { FindingCollector } from '../check/findings.ts';
import { checkUpdatePath } from '../check/update-path.ts';
import {
  type AutomationJob,
  automationJobsOf,
  catchAllJob,
  followSymlinks,
  knownPoliciesOf,
  markersIn,
} from '../walk/automations.ts';
import type { Checkout } from '../walk/checkout.ts';
import { builtFileFilter, type CheckoutIndex } from '../walk/checkout-index.ts';
import type { DeclaredObject } from '../walk/cluster.ts';

/** The automations that `update` runs, and the files that they may edit. */
export interface UpdateScope {
  jobs: AutomationJob[];
  covers(file: string): boolean;
}

/** If the checkout has no automation, every marker is followed. */
export async function scopeOfUpdate(
  checkout: Checkout,
  indexes: readonly CheckoutIndex[],
  hasExplicitPaths: boolean,
  findings: FindingCollector,
): Promise<UpdateScope> {
  const markers = await markersIn(checkout.yamlFiles);
  if (indexes.some(({ cluster }) => cluster.ofType(ImageUpdateAutomation).length > 0)) {
    const onInvalid = (automation: DeclaredObject) =>
      findings.addAtField(automation, ['metadata', 'name'], 'error', {
        reason: 'UpdateFailed',
        message: 'it is invalid, or needs a variable that only the cluster has, so its edits were not made',
        fix: 'Run "fairlead check" to see why',
      });
    const active = indexes
      .flatMap((index) => automationJobsOf(index, markers, onInvalid))
      .filter(({ automation }) => !automation?.resource.spec.suspend);
    const jobs = await Promise.all(active.map((job) => followSymlinks(job, checkout)));
    const canRun = (job: AutomationJob) =>
      checkRefusals(job, findings) && checkUpdatePath(job, checkout, findings);
    return { jobs: jobs.filter(canRun), covers: () => true };
  }

  // A failed build or ResourceSet may hide an automation. Following every marker would ignore its path and `suspend`.
  const hasFailed = indexes.some(({ cluster }) => cluster.hasUnseenObjects);
  const hidden = hasFailed && (await fileWithAutomation(checkout.yamlFiles));
  if (hidden) {
    findings.addAtLine({ file: hidden }, 'error', {
      reason: 'UpdateFailed',
      message:
        'a build or ResourceSet that may hold this automation has failed or is incomplete, so no edit was made',
      fix: 'Run "fairlead check" to see why',
    });
    return { jobs: [], covers: () => false };
  }
  const policies = indexes.flatMap((index) => knownPoliciesOf(index, markers));
  return {
    jobs: [catchAllJob(indexes, policies)],
    // Markers outside these entry points may refer to another cluster's policies of the same name.
    covers: hasExplicitPaths ? builtFileFilter(indexes) : () => true,
  };
}

/** Whether tenancy would let the automation push. If not, that is reported. */
function checkRefusals({ automation, refusals }: AutomationJob, findings: FindingCollector): boolean {
  for (const refusal of refusals)
    if (automation) findings.addAtField(automation, refusal.field ?? [], 'error', refusal);
  return refusals.length === 0;
}

/** Searches the text, since this may be the file that doesn't parse. */
async function fileWithAutomation(tree: FileTree): Promise<string | undefined> {
  for (const file of filesIn(tree)) {
    const text = decodeFileText(await tree.read(file));
    const hasTemplates = /^kind: *["']?ResourceSet\b/m.test(text);
    const automation = hasTemplates
      ? /\bkind: *["']?ImageUpdateAutomation\b/
      : /^kind: *["']?ImageUpdateAutomation\b/m;
    if (automation.test(text)) return file;
  }
  return undefined;
}

import { ImageUpdateAutomation } from '../../../api/image-update-automation.ts';
import { Failure } from '../../../base/failure.ts';
import { type FileTree, filesIn } from '../../../base/file-tree.ts';
import { textOf } from '../../../engine/yaml-edit/encoding.ts';
import type { Findings } from '../check/findings.ts';
import { hasYaml } from '../check/update-path.ts';
import { everything, type Follower, followersOf, markersIn, policiesOf } from '../walk/automations.ts';
import type { Checkout } from '../walk/checkout.ts';
import type { Declared } from '../walk/cluster.ts';
import { filesBuilt, type World } from '../walk/world.ts';

/** Who edits, and where. */
export interface UpdateScope {
  followers: Follower[];
  covers(file: string): boolean;
}

/** With no automation, the user who runs the command is the automation. `isPart`: they named the entry points. */
export async function scopeOfUpdate(
  checkout: Checkout,
  worlds: readonly World[],
  isPart: boolean,
  findings: Findings,
): Promise<UpdateScope> {
  const markers = await markersIn(checkout.yamlFiles);
  if (worlds.some(({ cluster }) => cluster.named(ImageUpdateAutomation).length > 0)) {
    const onInvalid = (automation: Declared) =>
      findings.on(automation, ['metadata', 'name'], 'error', {
        reason: 'UpdateFailed',
        message: 'it is invalid, or needs a variable that only the cluster has, so its edits were not made',
        fix: 'Run "fairlead check" to see why',
      });
    const followers = worlds
      .flatMap((world) => followersOf(world, markers, onInvalid))
      .filter(({ automation }) => !automation?.resource.spec.suspend)
      .filter((follower) => hasYaml(follower, checkout, findings));
    return { followers, covers: () => true };
  }

  // Following every marker would ignore the path, or the suspension, of an automation that a failed build hides.
  const hasFailed = worlds.some(({ cluster }) => cluster.builds.some((it) => it.outcome instanceof Failure));
  const hidden = hasFailed && (await fileWithAutomation(checkout.yamlFiles));
  if (hidden) {
    findings.at({ file: hidden }, 'error', {
      reason: 'UpdateFailed',
      message: 'a build that may hold this automation has failed, so no edit was made',
      fix: 'Run "fairlead check" to see why',
    });
    return { followers: [], covers: () => false };
  }
  const policies = worlds.flatMap((world) => policiesOf(world, markers));
  return {
    followers: worlds.slice(0, 1).map((world) => everything(world, policies)),
    // Another cluster's markers may name policies of its own, by the same names.
    covers: isPart ? filesBuilt(worlds) : () => true,
  };
}

/** By its text, since this may be the file that doesn't parse. */
async function fileWithAutomation(tree: FileTree): Promise<string | undefined> {
  for (const file of filesIn(tree)) {
    if (/^kind: *["']?ImageUpdateAutomation\b/m.test(textOf(await tree.read(file)))) return file;
  }
  return undefined;
}

import { fingerprint } from '../../base/digest.ts';
import { normalizeRepoUrl } from '../../dialects/argo-repositories.ts';
import { type FollowedImage, invalidSetting } from '../../engine/argocd/followed-image.ts';
import {
  type GitImageLocation,
  locateInGit,
  type WriteBackGitConfig,
} from '../../engine/argocd/git-destination.ts';
import { type ChosenImage, describeLocation, isRunning } from '../../engine/argocd/image-location.ts';
import type { GitMethod } from '../../engine/argocd/write-back-method.ts';
import { defineMemory } from '../../runtime/memory.ts';
import type { AppRun } from './app-run.ts';
import { chooseVersions, locateImages } from './choose-images.ts';
import { pushImages } from './push-images.ts';

/** The versions last confirmed in Git. While they are still wanted and running, Git isn't read again. */
const confirmed = defineMemory(() => ({ fingerprint: '' }));

/** Writes to the Application's repository. */
export async function writeToGit(
  run: AppRun,
  images: readonly FollowedImage[],
  method: GitMethod,
  config: WriteBackGitConfig,
): Promise<ChosenImage[]> {
  const { app, result, ctx } = run;
  const locations = await locateInOneBranch(run, images, config);
  const [first] = locations;
  if (!first) return [];
  const ticket = run.batcher.join(normalizeRepoUrl(first.url));
  try {
    const targets = await chooseVersions(run, locations);
    if (targets.length === 0) return [];
    const seen = ctx.memory(confirmed);
    const versions = targets.map((one) => [one.url, one.branch, describeLocation(one), one.version]);
    const wanted = fingerprint([method, config, versions]);
    if (seen.fingerprint === wanted && targets.every((target) => isRunning(target, app))) return targets;

    const problemsBefore = result.problems.length;
    const onBase = await pushImages(run, targets, { method, config, ticket });
    const isOnBase = onBase.length === targets.length;
    seen.fingerprint = isOnBase && result.problems.length === problemsBefore ? wanted : '';
    return onBase;
  } finally {
    ticket.leave();
  }
}

function locateInOneBranch(run: AppRun, images: readonly FollowedImage[], config: WriteBackGitConfig) {
  const { app, settings } = run;
  let first: GitImageLocation | undefined;
  return locateImages(run, images, (followed, others) => {
    const location = locateInGit(followed, others, { app, config, argoNamespace: settings.namespace });
    first ??= location;
    if (normalizeRepoUrl(location.url) === normalizeRepoUrl(first.url) && location.branch === first.branch)
      return location;
    throw invalidSetting(
      `its source is in another repository or branch than that of ${first.followed.label}`,
      'Split the Application',
    );
  });
}

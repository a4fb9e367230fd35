import { groupBy } from '../../base/collections.ts';
import { fingerprint } from '../../base/digest.ts';
import { normalizeRepoUrl } from '../../dialects/argo-repositories.ts';
import type { FollowedImage } from '../../engine/argocd/followed-image.ts';
import type { WriteBackGitConfig } from '../../engine/argocd/git-destination.ts';
import { describeLocation } from '../../engine/argocd/image-location.ts';
import { gitDestination } from '../../engine/argocd/placement/destinations.ts';
import type { GitMethod } from '../../engine/argocd/write-back-method.ts';
import { defineMemory } from '../../runtime/memory.ts';
import type { AppRun } from './app-run.ts';
import { placeChosen } from './place-chosen.ts';
import { pushImages } from './push-images.ts';
import type { HeldImage } from './rollouts.ts';
import { readerForWrites, writeRepositoryOf } from './write-reader.ts';

/** The versions that the last push left on the base branch. While none needs a write, there is no push. */
const confirmed = defineMemory(() => ({ fingerprint: '', until: 0 }));
/** A token can expire, and a Grant can go, while there is nothing to write. */
const RECHECK_MS = 3_600_000;

/** Writes to the Application's repositories. Resolves with the images that the base branches now hold. */
export async function writeToGit(
  run: AppRun,
  listed: readonly FollowedImage[],
  method: GitMethod,
  config: WriteBackGitConfig,
): Promise<HeldImage[]> {
  const { app, settings, batcher, result, ctx } = run;
  const destination = gitDestination({ config, argoNamespace: settings.namespace });
  const expected = writeRepositoryOf(app, config);
  // Taken before the slow steps, so that the repository's other Applications wait for this one.
  const early = expected ? batcher.join(normalizeRepoUrl(expected)) : undefined;
  try {
    const read = readerForWrites(run, method, config);
    const { placed, unplaced } = await placeChosen(run, listed, destination, read);
    run.places.claim(run, placed);
    const seen = ctx.memory(confirmed);
    const versions = placed.map((one) => [one.url, one.branch, describeLocation(one), one.version]);
    const wanted = fingerprint([method, config, versions, run.requests]);
    const isConfirmed = seen.fingerprint === wanted && performance.now() < seen.until;
    if (isConfirmed && !placed.some(({ needsWrite }) => needsWrite)) return [...placed, ...unplaced];

    Object.assign(seen, { fingerprint: '', until: performance.now() + RECHECK_MS });
    const problemsBefore = result.problems.length;
    const held: HeldImage[] = [];
    for (const targets of groupBy(
      placed,
      ({ url, branch }) => `${normalizeRepoUrl(url)} ${branch}`,
    ).values()) {
      const ticket = batcher.join(normalizeRepoUrl(targets[0].url));
      early?.leave();
      const pushed = await result.attempt(undefined, () =>
        pushImages(run, targets, { method, config, ticket }).finally(() => ticket.leave()),
      );
      held.push(...(pushed ?? []));
    }
    if (held.length === placed.length && result.problems.length === problemsBefore) seen.fingerprint = wanted;
    return [...held, ...unplaced];
  } finally {
    early?.leave();
  }
}

/** Follows each version that the desired state holds until it runs. */
import type { ImageRollout } from '../../api/application-report.ts';
import { timestamp } from '../../base/objects.ts';
import { revisionOf } from '../../clients/git/refs.ts';
import { isSameImage, joinImage } from '../../clients/oci/name.ts';
import type { ChosenImage } from '../../engine/argocd/image-location.ts';
import {
  baselineOf,
  healthKeyOf,
  judgeRollout,
  podsOf,
  quote,
  type RolloutFacts,
  syncOf,
} from '../../engine/argocd/judge-rollout.ts';
import { formatVersion } from '../../engine/images/fields/image-field.ts';
import type { AppRun } from './app-run.ts';
import { isRefreshing, requestRefresh } from './refresh.ts';

export interface HeldImage extends ChosenImage {
  /** A render has shown that the desired state gives this version. */
  rendered: boolean;
  /** The repository, if the version is held in Git. */
  url?: string | undefined;
  branch?: string | undefined;
}

/** Sets the phase of each image that the desired state holds, whether this run wrote it or found it there. */
export async function judgeRollouts(run: AppRun, held: readonly HeldImage[]): Promise<void> {
  const { result } = run;
  // The Application is as it was before this run's write, which Argo CD has yet to see.
  const beforeWrite = { ...run.app, sync: { ...run.app.sync, isOfSpec: false } };
  const now = Date.now();
  // An image that is in several sources is held in several places.
  const images = [...new Map(held.map((one) => [one.followed.label, one])).values()];
  const all = images.map((image) => {
    const otherVersions = images
      .filter((other) => other !== image && isSameImage(other.followed.image.name, image.followed.image.name))
      .map(({ version }) => version);
    const app = changeOf(run, image) ? beforeWrite : run.app;
    const facts = { ...image, app, otherVersions, now };
    return { ...facts, rollout: rolloutOf(run, facts) };
  });

  const isRequested = await requestRefresh(
    run,
    all.some(({ rollout }) => rollout?.refresh === 'Due'),
  );
  for (const facts of all) {
    const { followed, version, branch, rollout } = facts;
    if (rollout?.refresh === 'Due' && isRequested) rollout.refresh = 'Requested';
    const state = Object.assign(result.image(followed.label), { rollout });
    // Someone has set the version, so it is no longer undone.
    if (state.write && !result.hasFault(followed.label))
      state.write = { ...state.write, undoneBy: undefined };
    const judged = judgeRollout(facts);
    if (judged.state === 'Failed') result.fail(followed.label, judged.failure);
    else if (judged.state === 'Deploying') {
      Object.assign(state, { phase: 'Deploying', message: `Waiting for ${judged.waitsFor}` });
      if (judged.recheckMs) result.recheckIn(judged.recheckMs);
    } else {
      Object.assign(state, { phase: 'Current', message: judged.note && `Synced, but ${judged.note}` });
      if (!rollout) continue;
      state.rollout = { ...rollout, hasRun: true, isAnnounced: true };
      if (rollout.isAnnounced) continue;
      const notes = [rollout.was && `was ${rollout.was}`, judged.note].filter(Boolean).join('; ');
      result.deployed.push(joinImage({ name: followed.image.name, ...version }) + (notes && ` (${notes})`));
      if (rollout.commit)
        run.ctx.eventMetadata.revision ??= revisionOf({ label: branch, commit: rollout.commit });
    }
  }
}

/** This run's record of the rollout. It begins with a write, or when the version is found while an older one runs. */
function rolloutOf(run: AppRun, facts: HeldImage & Omit<RolloutFacts, 'rollout'>): ImageRollout | undefined {
  const { app, followed, url, now } = facts;
  const version = formatVersion(facts.version);
  const { write, rollout: last } = run.result.image(followed.label);
  const same = last?.version === version ? last : undefined;
  const change = changeOf(run, facts);
  const pods = podsOf(facts);
  if (same && !change) return advanced(run, same, pods.isShown && pods.old.length > 0);
  if (!change && (pods.isShown || pods.isNone)) return undefined;
  const { priorHealth, priorComparison } = baselineOf(app, now);
  return {
    version,
    time: timestamp(),
    was: same?.was ?? ((change && formatVersion(change.before)) || pods.old[0]),
    isAnnounced: same?.isAnnounced,
    priorHealth,
    refresh: url === undefined || run.dryRun ? undefined : 'Due',
    // Argo CD may already have compared a commit that was only found.
    ...(change && write?.commit && { commit: write.commit, priorComparison }),
  };
}

function changeOf({ result }: AppRun, { followed }: ChosenImage) {
  return result.updates.find((one) => one.followed.label === followed.label);
}

function advanced({ object, app }: AppRun, last: ImageRollout, isOverlapping: boolean): ImageRollout {
  const sync = syncOf({ app, rollout: last });
  return {
    ...last,
    refresh: last.refresh === 'Requested' && !isRefreshing(object) ? 'Done' : last.refresh,
    priorHealth: last.priorHealth === healthKeyOf(app.sync) ? last.priorHealth : undefined,
    hasOverlapped: last.hasOverlapped || isOverlapping || undefined,
    syncError: sync?.isRetrying ? (last.syncError ?? (sync.finishedAt && quote(sync.message))) : undefined,
  };
}

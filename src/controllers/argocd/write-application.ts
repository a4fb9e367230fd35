import { Failure } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';
import { hasStatus } from '../../clients/kube/errors.ts';
import type { FollowedImage } from '../../engine/argocd/followed-image.ts';
import {
  changeFor,
  describeLocation,
  type ImageChange,
  type Place,
} from '../../engine/argocd/image-location.ts';
import { specDestination } from '../../engine/argocd/placement/destinations.ts';
import type { PlacedImage } from '../../engine/argocd/placement/place-images.ts';
import { jsonNodeAt, jsonReaderOf, withValue } from '../../engine/yaml-edit/json-path.ts';
import { Superseded } from '../../runtime/context.ts';
import { guardedPatch, mergePatchOf } from '../../runtime/guarded-write.ts';
import type { AppRun } from './app-run.ts';
import { confirmWrite, requireSameInputs } from './confirm.ts';
import { reportDryRun } from './dry-run.ts';
import { placeChosen } from './place-chosen.ts';
import { withoutStopped } from './reverts.ts';
import type { HeldImage } from './rollouts.ts';
import { sourceReader } from './source-reader.ts';
import { FIELD_MANAGER } from './watched-applications.ts';

type SpecTarget = PlacedImage<Place>;

/** Writes to the Application's own spec. Resolves with the images that the desired state now holds. */
export async function writeToApplication(
  run: AppRun,
  listed: readonly FollowedImage[],
): Promise<HeldImage[]> {
  const { placed, unplaced } = await placeChosen(run, listed, specDestination, sourceReader(run));
  const allowed = await withoutStopped(run, placed);
  const targets = allowed.filter(({ needsWrite }) => needsWrite);
  const unchanged = [...allowed.filter(({ needsWrite }) => !needsWrite), ...unplaced];
  if (run.dryRun)
    reportDryRun(
      run,
      targets.flatMap((target) => changeIn(run.object, target, run) ?? []),
    );
  if (run.dryRun || targets.length === 0) return unchanged;

  const { stored, changes } = await patch(run, targets);
  if (changes.length > 0) run.applications.offer(stored);
  for (const change of changes)
    await run.result.attempt(change.followed.label, () => confirmStored(change, stored, run));
  return [...unchanged, ...targets.filter((target) => !changeIn(stored, target, run))];
}

function changeIn(object: unknown, target: SpecTarget, { app }: AppRun) {
  return changeFor(target, jsonReaderOf(jsonNodeAt(object, target.source.at)), app);
}

async function patch(run: AppRun, targets: readonly SpecTarget[]) {
  let changes: Array<SpecTarget & ImageChange> = [];
  let attempts = 0;
  const patchFor = async (latest: KubeObject) => {
    requireSameInputs(latest, run);
    attempts += 1;
    changes = [];
    let draft: unknown = { spec: latest.spec };
    for (const target of targets) {
      const change = changeIn(draft, target, run);
      if (!change) continue;
      changes.push(change);
      for (const { path, value } of change.assignments)
        draft = withValue(draft, { path: [...target.source.at, ...path], value });
    }
    if (changes.length === 0) return undefined;
    // A Grant can end, or a suspension begin, while a registry answers or a conflict is retried.
    await confirmWrite(run);
    return { spec: mergePatchOf(latest.spec, valueAt(draft, 'spec')) };
  };
  try {
    const stored = await guardedPatch(run.ctx.kube, run.object, patchFor, { fieldManager: FIELD_MANAGER });
    if (!stored) throw new Superseded();
    return { stored, changes };
  } catch (error) {
    if (hasStatus(error, 409)) {
      throw new Failure(
        'Conflict',
        `the Application was not updated: each of ${attempts} attempts met a conflict`,
        {
          fix: 'Find what keeps rewriting it, in its managedFields, or use the write-back method git. The next try is at the next interval',
          terminal: true,
        },
      );
    }
    if (!hasStatus(error, 400, 403, 422)) throw error;
    throw new Failure('UpdateFailed', `the API server refused the update: ${error.message}`, {
      fix: "Check Fairlead's right to patch Applications, and any admission policy on them",
    });
  }
}

function confirmStored(change: SpecTarget & ImageChange, stored: KubeObject, run: AppRun): void {
  if (changeIn(stored, change, run)) {
    throw new Failure(
      'UpdateNotStored',
      `the API server accepted the write, but ${describeLocation(change)} does not hold it`,
      {
        fix: 'Look for a mutating admission policy or webhook, or for another alias that names the same place',
        terminal: true,
      },
    );
  }
  run.result.recordWrites([change]);
}

import { Failure } from '../../base/failure.ts';
import { formatFieldPath } from '../../base/field-path.ts';
import { valueAt } from '../../base/json.ts';
import type { KubeObject } from '../../base/objects.ts';
import { hasStatus } from '../../clients/kube/errors.ts';
import type { ArgoSource, SourceType } from '../../engine/argocd/application.ts';
import type { FollowedImage } from '../../engine/argocd/followed-image.ts';
import {
  type ChosenImage,
  changeFor,
  describeLocation,
  type ImageChange,
  type ImageLocation,
  sourceForImage,
} from '../../engine/argocd/image-location.ts';
import { manifestTargetFor } from '../../engine/images/fields/manifest-targets.ts';
import { jsonNodeAt, jsonReaderOf, withValue } from '../../engine/yaml-edit/json-path.ts';
import { Superseded } from '../../runtime/context.ts';
import { guardedPatch, mergePatchOf } from '../../runtime/guarded-write.ts';
import type { AppRun } from './app-run.ts';
import { chooseVersions, locateImages } from './choose-images.ts';
import { confirmWrite, requireSameInputs } from './confirm.ts';
import { withoutStopped } from './reverts.ts';
import { FIELD_MANAGER } from './watched-applications.ts';

interface SpecImageLocation extends ImageLocation {
  source: ArgoSource;
  layout: SourceType;
}
type SpecTarget = SpecImageLocation & ChosenImage;

/** Writes to the Application's own spec. */
export async function writeToApplication(
  run: AppRun,
  images: readonly FollowedImage[],
): Promise<ChosenImage[]> {
  const locations = await locateImages(run, images, (followed, others): SpecImageLocation => {
    const { source, type } = sourceForImage(followed, run.app);
    const field = manifestTargetFor(type, followed, others);
    const currentTag = field.read(jsonReaderOf(source)).tag;
    const document = formatFieldPath(source.at);
    return { followed, field, document, currentTag, source, layout: type };
  });
  const targets = await withoutStopped(run, await chooseVersions(run, locations));
  if (targets.length === 0) return [];

  const { stored, changes } = await patch(run, targets);
  if (changes.length > 0) run.applications.offer(stored);
  for (const change of changes)
    await run.result.attempt(change.followed.label, () => confirmStored(change, stored, run));
  return targets.filter((target) => !changeIn(stored, target, run));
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

import { Failure } from '../../base/failure.ts';
import { formatFieldPath } from '../../base/field-path.ts';
import { valueAt } from '../../base/json.ts';
import { type KubeObject, refOf } from '../../base/objects.ts';
import { hasStatus } from '../../clients/kube/errors.ts';
import type { ArgoSource } from '../../engine/argocd/application.ts';
import type { FollowedImage } from '../../engine/argocd/followed-image.ts';
import {
  type ChosenImage,
  changeFor,
  describeLocation,
  type ImageChange,
  type ImageLocation,
  sourceForImage,
} from '../../engine/argocd/image-location.ts';
import { manifestTargetFor, overrideLists } from '../../engine/images/fields/manifest-targets.ts';
import { jsonNodeAt, jsonReaderOf, withValue } from '../../engine/yaml-edit/json-path.ts';
import { Superseded } from '../../runtime/context.ts';
import { guardedPatch, mergePatchOf } from '../../runtime/guarded-write.ts';
import type { AppRun } from './app-run.ts';
import { chooseVersions, locateImages } from './choose-images.ts';
import { requireSameInputs } from './confirm.ts';
import { FIELD_MANAGER } from './watched-applications.ts';

interface SpecImageLocation extends ImageLocation {
  source: ArgoSource;
  list: readonly string[];
}
type SpecTarget = SpecImageLocation & ChosenImage;

/** Writes to the Application's own spec. */
export async function writeToApplication(run: AppRun, images: readonly FollowedImage[]): Promise<void> {
  const locations = await locateImages(run, images, (followed, others): SpecImageLocation => {
    const { source, type } = sourceForImage(followed, run.app);
    const field = manifestTargetFor(type, followed, others);
    const currentTag = field.read(jsonReaderOf(source)).tag;
    const document = formatFieldPath(source.at);
    return { followed, field, document, currentTag, source, list: overrideLists[type] };
  });
  const targets = await chooseVersions(run, locations);
  if (targets.length === 0) return;

  const object = await reportReverts(run, targets);
  // A registry can take longer to answer than an ImageUpdater's Grant lasts.
  if (targets.some((target) => changeIn(object, target, run))) await run.ctx.confirmAccess();
  const { stored, changes } = await patch({ ...run, object }, targets);
  if (changes.length > 0) run.applications.offer(stored);
  for (const change of changes)
    await run.result.attempt(change.followed.label, () => confirmStored(change, stored, run));
}

function changeIn(object: unknown, target: SpecTarget, { app }: AppRun) {
  return changeFor(target, jsonReaderOf(jsonNodeAt(object, target.source.at)), app);
}

/** Reports reverted writes. That needs the live object, which is returned: the cache has no managedFields. */
async function reportReverts(run: AppRun, targets: readonly SpecTarget[]): Promise<KubeObject> {
  const revertedIn = (object: KubeObject) =>
    targets
      .flatMap((target) => changeIn(object, target, run) ?? [])
      .filter((change) => run.result.reverts.statusOf(change).reverted);
  if (revertedIn(run.object).length === 0) return run.object;
  const live = await run.ctx.kube.get(refOf(run.object));
  if (!live) throw new Superseded();
  requireSameInputs(live, run);
  for (const change of revertedIn(live)) {
    run.result.recordRevert(change, describeReverter(live, change), revertFix(live, change));
  }
  return live;
}

function revertFix({ metadata }: KubeObject, { source, list }: SpecImageLocation): string {
  const pointer = `/${[...source.at, ...list].join('/')}`;
  const set = metadata.ownerReferences?.find(({ kind }) => kind === 'ApplicationSet');
  const ignore = set
    ? `Add ${pointer} to the ignoreApplicationDifferences of the ApplicationSet ${set.name}`
    : `If a parent Application manages this one, add ${pointer} to its ignoreDifferences and set the sync option RespectIgnoreDifferences=true`;
  return `${ignore}; or write to Git instead, with the write-back method git`;
}

/** The manager that owns the list now or, where the list was removed, the last to write to the spec. */
function describeReverter({ metadata }: KubeObject, { source, list }: SpecImageLocation): string {
  const path = (source.at[1] === 'sources' ? source.at.slice(0, 2) : [...source.at, ...list]).map(
    (step) => `f:${step}`,
  );
  const others = (metadata.managedFields ?? [])
    .filter(({ manager, fieldsV1 }) => manager !== FIELD_MANAGER && valueAt(fieldsV1, 'f:spec'))
    .sort((a, b) => (b.time ?? '').localeCompare(a.time ?? ''));
  const owner = others.find(({ fieldsV1 }) => valueAt(fieldsV1, ...path));
  if (owner) return `the field manager ${owner.manager}`;
  return others[0] ? `another writer, likely the field manager ${others[0].manager},` : 'another writer';
}

async function patch(run: AppRun, targets: readonly SpecTarget[]) {
  let changes: Array<SpecTarget & ImageChange> = [];
  let attempts = 0;
  const patchFor = (latest: KubeObject) => {
    requireSameInputs(latest, run);
    attempts += 1;
    changes = [];
    let draft: unknown = { spec: latest.spec };
    for (const target of targets) {
      const change = changeIn(draft, target, run);
      if (!change || run.result.reverts.holds(change)) continue;
      changes.push(change);
      for (const { path, value } of change.assignments)
        draft = withValue(draft, { path: [...target.source.at, ...path], value });
    }
    return changes.length > 0 ? { spec: mergePatchOf(latest.spec, valueAt(draft, 'spec')) } : undefined;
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

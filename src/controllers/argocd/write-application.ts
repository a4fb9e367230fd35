import { fieldPath } from '../../api/parse.ts';
import { canonicalJson } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import { type KubeObject, refOf } from '../../base/objects.ts';
import { hasStatus } from '../../clients/kube/errors.ts';
import type { Cache } from '../../runtime/caches.ts';
import { Superseded } from '../../runtime/context.ts';
import { guardedPatch, mergePatchOf } from '../../runtime/guarded-write.ts';
import { readApp, type Source, settingsOf } from './application.ts';
import type { FollowedImage } from './followed-image.ts';
import { nodeIn, readerOf, withValue } from './json-path.ts';
import { type Change, type Choice, changeFor, type Placed, placeOf, sourceFor } from './placement.ts';
import type { AppRun, Writer } from './run.ts';
import { lists, slotFor } from './slots.ts';
import { nameOf, type Tally } from './tally.ts';

/** Argo CD Image Updater's, so that a parent which ignores that manager's fields goes on doing so. */
export const FIELD_MANAGER = 'argocd-image-updater';

interface InSource extends Placed {
  source: Source;
  list: readonly string[];
}
type Target = InSource & Choice;

/** Writes to the Application's own spec. */
export function applicationWriter(
  run: AppRun,
  images: readonly FollowedImage[],
  cache: Cache,
): Writer<InSource> {
  return {
    place(followed) {
      const { source, type } = sourceFor(followed, run.app);
      const slot = slotFor(
        type,
        followed,
        images.filter((other) => other !== followed),
      );
      return { followed, slot, source, list: lists[type], document: fieldPath(source.at) };
    },
    held: ({ slot, source }) => slot.read(readerOf(source)).tag,
    async write(targets, tally) {
      const object = await withoutReverts(run, targets, tally);
      const { stored, changes } = await patch({ ...run, object }, targets, tally);
      if (changes.length > 0) cache.offer(stored);
      for (const change of changes) {
        await tally.attempt(nameOf(change.followed), () => confirm(change, stored, run, tally));
      }
    },
  };
}

function changeIn(object: unknown, target: Target, { app }: AppRun): (Change & InSource) | undefined {
  const change = changeFor(target, readerOf(nodeIn(object, target.source.at)), app);
  return change && { ...target, ...change };
}

/** Reports each write of ours that was undone. That takes a live copy, since the cache keeps no field managers. */
async function withoutReverts(run: AppRun, targets: readonly Target[], tally: Tally): Promise<KubeObject> {
  const undoneIn = (object: KubeObject) =>
    targets
      .flatMap((target) => changeIn(object, target, run) ?? [])
      .filter((change) => tally.wasUndone(change));
  if (undoneIn(run.object).length === 0) return run.object;
  const live = await run.ctx.kube.get(refOf(run.object));
  if (!live) throw new Superseded();
  requireSameShape(live, run);
  for (const change of undoneIn(live)) {
    tally.reverted(change, culpritIn(live, change), waysOut(live, change));
  }
  return live;
}

function waysOut({ metadata }: KubeObject, { source, list }: InSource): string {
  const pointer = `/${[...source.at, ...list].join('/')}`;
  const set = metadata.ownerReferences?.find(({ kind }) => kind === 'ApplicationSet');
  const ignore = set
    ? `Add ${pointer} to the ignoreApplicationDifferences of the ApplicationSet ${set.name}`
    : `If a parent Application manages this one, add ${pointer} to its ignoreDifferences and set the sync option RespectIgnoreDifferences=true`;
  return `${ignore}; or write to Git instead, with the write-back method git`;
}

/** The manager that owns the list now or, where the list was removed, the last to write to the spec. */
function culpritIn({ metadata }: KubeObject, { source, list }: InSource): string {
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

/** The choices and places hold only while the instructions and the sources are what they were made from. */
function requireSameShape(latest: KubeObject, { object }: AppRun): void {
  const shapeOf = (one: KubeObject) =>
    canonicalJson([
      settingsOf(one),
      readApp(one).sources.map(({ at, repoURL, path, chart }) => [at, repoURL, path, chart]),
    ]);
  if (latest !== object && shapeOf(latest) !== shapeOf(object)) throw new Superseded();
}

async function patch(run: AppRun, targets: readonly Target[], tally: Tally) {
  let changes: Array<Change & InSource> = [];
  let attempts = 0;
  const patchFor = (latest: KubeObject) => {
    requireSameShape(latest, run);
    attempts += 1;
    changes = [];
    let draft: unknown = { spec: latest.spec };
    for (const target of targets) {
      const change = changeIn(draft, target, run);
      if (!change || tally.isHeld(change)) continue;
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
          fix: 'Find what rewrites it without pause, in its managedFields, or use the write-back method git. The next try is at the next interval',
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

function confirm(change: Change & InSource, stored: KubeObject, run: AppRun, tally: Tally): void {
  if (changeIn(stored, change, run)) {
    throw new Failure(
      'UpdateNotStored',
      `the API server accepted the write, but ${placeOf(change)} does not hold it`,
      {
        fix: 'Look for a mutating admission policy or webhook, or for another alias that names the same place',
        terminal: true,
      },
    );
  }
  tally.wrote(change);
}

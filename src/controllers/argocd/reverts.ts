/** A write that keeps being undone stops, and resumes when something changes that could let it last. */
import { fingerprint } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import { isRecord, valueAt } from '../../base/json.ts';
import { refOf } from '../../base/objects.ts';
import {
  type ChosenImage,
  changeFor,
  describeLocation,
  type ImageChange,
  type Place,
} from '../../engine/argocd/image-location.ts';
import type { PlacedImage } from '../../engine/argocd/placement/place-images.ts';
import { revertAdvice } from '../../engine/argocd/revert-advice.ts';
import { withoutBlanks } from '../../engine/argocd/sync-state.ts';
import { ownerOf, undoerOf } from '../../engine/argocd/undoer.ts';
import { MAX_WRITES, undoneWrites, withInputs } from '../../engine/argocd/write-limit.ts';
import { formatVersion } from '../../engine/images/fields/image-field.ts';
import { overrideLists } from '../../engine/images/fields/manifest-targets.ts';
import { overrideFileNamesOf } from '../../engine/render/argocd/resolve-source.ts';
import type { RevertCheck } from '../../engine/writeback/reverts.ts';
import { jsonReaderOf } from '../../engine/yaml-edit/json-path.ts';
import { Superseded } from '../../runtime/context.ts';
import type { AppRun } from './app-run.ts';
import { observeOwner } from './observe-owner.ts';
import { FIELD_MANAGER, updaterMetadataOf } from './watched-applications.ts';

type SpecTarget = PlacedImage<Place>;

/** Leaves out the images whose writes to the spec have stopped, and reports them. */
export async function withoutStopped(run: AppRun, targets: readonly SpecTarget[]): Promise<SpecTarget[]> {
  const { object, app, settings, result } = run;
  const undone = targets
    .filter(({ needsWrite }) => needsWrite)
    .flatMap((target) => changeFor(target, jsonReaderOf(target.source), app) ?? [])
    .filter((change) => wasWritten(run, change));
  if (undone.length === 0) return [...targets];

  const owner = ownerOf(object, settings.namespace);
  const shared = [owner, owner && (await observeOwner(run, owner)), withoutBlanks(withoutLists(object.spec))];
  const stopped = new Set<string>();
  for (const change of undone) {
    const { label } = change.followed;
    if (stopped.has(label)) continue;
    // Not the whole list, which the writes of other images change.
    const found = targets
      .filter(({ followed }) => followed.label === label)
      .map(({ field, source }) => field.read(jsonReaderOf(source)));
    const inputs = inputsOf(run, [shared, found]);
    if (isStopped(run, change, inputs)) {
      stopped.add(label);
      await reportSpecRevert(run, change, targets);
    }
    const state = result.image(label);
    state.write &&= withInputs(state.write, inputs);
  }
  return targets.filter(({ followed }) => !stopped.has(followed.label));
}

async function reportSpecRevert(run: AppRun, change: SpecTarget & ImageChange, all: readonly SpecTarget[]) {
  const { object, app, claim, settings, ctx } = run;
  const { source, layout } = change;
  if (layout === 'values' || layout === 'kustomization') return;
  // The cache has no managedFields.
  const live = await ctx.kube.get(refOf(object));
  if (!live) throw new Superseded();
  const { owner, description } = undoerOf(live, [...source.at, ...overrideLists[layout]], {
    ownManager: FIELD_MANAGER,
    argoNamespace: settings.namespace,
  });
  const advice = revertAdvice({
    app,
    owner,
    source,
    layout,
    fields: all.filter(({ document }) => document === change.document).map(({ field }) => field),
    overrideFile: overrideFileNamesOf(app, settings.namespace)[1],
    updater: claim && !claim.useAnnotations ? claim.updater : undefined,
  });
  stop(run, change, description, owner ? advice : `${stopWriter(run)}. Or: ${advice}`);
}

/** For `writeBack`. It may plan a commit several times, so this changes nothing until `recordGitReverts`. */
export function gitReverts(run: AppRun): RevertCheck<ImageChange> {
  const holds = (change: ImageChange) => isStopped(run, change, inputsOf(run));
  return { holds, statusOf: (change) => ({ reverted: holds(change) }) };
}

/** Call before the commit is recorded. */
export function recordGitReverts<Change extends ImageChange & { file: string }>(
  run: AppRun,
  { changes, held }: { changes: readonly Change[]; held: readonly Change[] },
  authors: ReadonlyMap<string, string>,
): void {
  for (const change of [...changes, ...held].filter((one) => wasWritten(run, one))) {
    const state = run.result.image(change.followed.label);
    state.write &&= withInputs(state.write, inputsOf(run));
  }
  for (const change of held) {
    const author = authors.get(change.file);
    stop(run, change, author ? `a commit by ${author}` : 'a commit', stopWriter(run));
  }
}

function stopWriter({ app }: AppRun): string {
  return `Stop that writer, then run fairlead reconcile application ${app.name} -n ${app.namespace}`;
}

function wasWritten({ result }: AppRun, { followed, version }: ChosenImage): boolean {
  const { write } = result.image(followed.label);
  return write?.version === formatVersion(version) || write?.undoneBy !== undefined;
}

function isStopped({ result }: AppRun, { followed, version }: ChosenImage, inputs: string): boolean {
  const { write } = result.image(followed.label);
  return undoneWrites(write && withInputs(write, inputs), formatVersion(version), Date.now()) >= MAX_WRITES;
}

function stop({ result }: AppRun, change: ImageChange, undoneBy: string, fix: string): void {
  const state = result.image(change.followed.label);
  state.write &&= { ...state.write, undoneBy };
  const message = `${describeLocation(change)} was set to ${formatVersion(change.version)}, and ${undoneBy} changed it back. That keeps happening, so Fairlead has stopped writing it`;
  result.fail(change.followed.label, new Failure('Reverted', message, { fix, terminal: true }));
}

function inputsOf({ object, requests }: AppRun, more?: unknown): string {
  return fingerprint([updaterMetadataOf(object), requests, more]).slice(0, 16);
}

/** A spec without the lists that Fairlead writes to. */
function withoutLists(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutLists);
  if (!isRecord(value)) return value;
  const copy = Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, withoutLists(entry)]));
  for (const [block, list] of Object.values(overrideLists)) {
    const options = valueAt(copy, block);
    if (isRecord(options)) options[list] = undefined;
  }
  return copy;
}

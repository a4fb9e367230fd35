import { wantsToAdopt } from '../../../api/annotations.ts';
import type { ReleaseSnapshot } from '../../../api/helm-release.ts';
import { mapLimited } from '../../../base/concurrency.ts';
import { fingerprint } from '../../../base/digest.ts';
import { formatRef, type KubeObject, type ManagedFieldsEntry } from '../../../base/objects.ts';
import { shortList } from '../../../base/text.ts';
import { StagedApply } from '../../../engine/apply/apply.ts';
import { helmConventions } from '../../../engine/apply/conventions.ts';
import { withFluxPaused } from '../../../engine/apply/flux-pause.ts';
import { describeChanges, isWrite, type ObjectChange } from '../../../engine/apply/ssa/change-set.ts';
import { compareWithLive } from '../../../engine/apply/ssa/compare.ts';
import { withObjectErrors } from '../../../engine/apply/ssa/errors.ts';
import { type DesiredObject, prepareObjects } from '../../../engine/apply/ssa/prepare.ts';
import { parseManifest } from '../../../engine/render/helm/manifest.ts';
import { actionTimeoutMs } from '../../../engine/render/helm/runner/flags.ts';
import { parseInterval } from '../../../runtime/interval.ts';
import { defineMemory } from '../../../runtime/memory.ts';
import type { Outcome } from '../../../runtime/outcome.ts';
import { eventMetadataOf } from './action-results.ts';
import { asHelmApplies, liveObjects, takeOverFields } from './objects.ts';
import type { ReleaseRevision } from './observe.ts';
import type { Release } from './release.ts';

const OPT_OUT = `${helmConventions.group}/driftDetection`;
const NO_DRIFT = { reason: 'NoDriftDetected', message: 'No drift detected against the cluster state' };

/** `settled` identifies the revision and the drift rules that the objects last matched. */
const lastCheck = defineMemory<{ settled?: string; firstId?: string }>(() => ({}));

/** Detects drift, and corrects it if `mode` says so. Returns an outcome if corrections keep being reverted. */
export async function checkDrift(
  release: Release,
  revision: ReleaseRevision,
  overriddenManagers: readonly string[],
): Promise<Outcome | undefined> {
  const { ctx, spec, applier, state } = release;
  const { mode = 'disabled' } = spec.driftDetection ?? {};
  if (mode === 'disabled') {
    state.drift.keepOnly(new Set());
    return void release.clearConditions('Drifted');
  }
  const memory = ctx.memory(lastCheck);
  const intervalMs = parseInterval(spec.interval);
  const settled = fingerprint([revision.entry.metadata.uid, spec.driftDetection]);
  // Running Helm, or acting as someone else, ends the tracking.
  const isTracked =
    memory.settled === settled && (!memory.firstId || state.drift.get(memory.firstId) !== undefined);
  // The watch doesn't tell of a field that an overridden manager has added.
  const isFullCheck = ctx.requested || !isTracked || (ctx.routine && overriddenManagers.length > 0);
  if (!isFullCheck && (await applier.isInSync(intervalMs))) {
    release.setCondition('Drifted', 'False', NO_DRIFT);
    return applier.revertedOutcome(intervalMs);
  }

  memory.settled = undefined;
  const desired = await desiredOf(revision, release);
  state.drift.keepOnly(new Set(desired.map(({ id }) => id)));
  if (overriddenManagers.length > 0) await overrideManagers(desired, overriddenManagers, release);
  if (mode !== 'warn') await correctDrift(desired, revision.snapshot, release, isFullCheck);
  const drifted = mode === 'warn' && (await reportDrift(desired, revision.snapshot, release));
  if (!drifted) {
    release.setCondition('Drifted', 'False', NO_DRIFT);
    Object.assign(memory, { settled, firstId: desired[0]?.id });
  }
  return applier.revertedOutcome(intervalMs);
}

async function desiredOf({ entry }: ReleaseRevision, release: Release): Promise<DesiredObject[]> {
  const optsOut = ({ metadata }: KubeObject) =>
    [metadata.labels, metadata.annotations].some((entries) => entries?.[OPT_OUT] === 'disabled');
  const objects = await parseManifest((await release.storage.read(entry)).manifest);
  const checked = objects.filter((object) => !optsOut(object));
  const paused = release.target.cluster ? checked : checked.map(withFluxPaused);
  return prepareObjects(await asHelmApplies(paused, release), {}, release.target.kube);
}

/** Once their fields are ours, any that the release lacks count as drift. */
async function overrideManagers(
  desired: readonly DesiredObject[],
  managers: readonly string[],
  release: Release,
) {
  const isOverridden = ({ manager = '', subresource }: ManagedFieldsEntry) =>
    !subresource && managers.some((prefix) => manager.startsWith(prefix));
  const existing = await liveObjects(
    desired.map(({ ref }) => ref),
    release,
  );
  await takeOverFields(
    existing.filter(({ metadata }) => metadata.managedFields?.some(isOverridden)),
    managers,
    release,
  );
}

async function reportDrift(
  desired: readonly DesiredObject[],
  snapshot: ReleaseSnapshot,
  release: Release,
): Promise<boolean> {
  const { ctx, spec, target, state } = release;
  const options = { kube: target.kube, conventions: helmConventions, ignore: spec.driftDetection?.ignore };
  const changes = await mapLimited(desired, 4, async (wanted): Promise<ObjectChange> => {
    const { id, ref, object } = wanted;
    const tracked = state.drift.track(id, ref);
    await tracked.beginApply(target);
    const live = await withObjectErrors(ref, () => target.kube.get(ref));
    const { action } = await compareWithLive(object, live, options);
    tracked.setBaseline(wanted, live, false);
    return { ref, action };
  });
  const drifted = changes.filter(isWrite);
  if (drifted.length > 0)
    ctx.condition('Drifted', 'True', 'DriftDetected', describeDrift(drifted, snapshot), { warn: true });
  return drifted.length > 0;
}

async function correctDrift(
  desired: readonly DesiredObject[],
  snapshot: ReleaseSnapshot,
  release: Release,
  fullCompare: boolean,
) {
  const { ctx, spec, self } = release;
  const apply = new StagedApply(release, {
    known: new Set(desired.map(({ id }) => id)),
    intervalMs: parseInterval(spec.interval),
    timeoutMs: actionTimeoutMs('upgrade', spec),
    ignore: spec.driftDetection?.ignore,
    adopt: wantsToAdopt(self),
    fullCompare,
  });
  try {
    await apply.run(desired);
  } finally {
    const changes = apply.changes.filter((change) => isWrite(change) && !change.repeated);
    if (changes.length > 0) {
      ctx.event('Warning', 'DriftDetected', describeDrift(changes, snapshot));
      const message = `${clusterStateOf(snapshot)} has been corrected:\n${describeChanges(changes)}`;
      ctx.event('Normal', 'DriftCorrected', message, eventMetadataOf(snapshot));
    }
  }
}

function clusterStateOf({ namespace, name, version }: ReleaseSnapshot): string {
  return `Cluster state of release ${namespace}/${name}.v${version}`;
}

function describeDrift(changes: readonly ObjectChange[], snapshot: ReleaseSnapshot): string {
  const lines = changes.map(
    ({ ref, action }) => `${formatRef(ref)} ${action === 'created' ? 'removed' : 'changed'}`,
  );
  return `${clusterStateOf(snapshot)} has drifted from the desired state: ${shortList(lines, 20)}`;
}

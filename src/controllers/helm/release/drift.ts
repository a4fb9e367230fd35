import { annotationOf } from '../../../api/annotations.ts';
import { mapLimited } from '../../../base/concurrency.ts';
import { fingerprint } from '../../../base/digest.ts';
import { type KubeObject, labelOf } from '../../../base/objects.ts';
import { some } from '../../../base/text.ts';
import { Apply } from '../../../engine/apply/apply.ts';
import { type Change, isWrite } from '../../../engine/apply/ssa/change-set.ts';
import { compare } from '../../../engine/apply/ssa/compare.ts';
import { about } from '../../../engine/apply/ssa/errors.ts';
import { type Desired, prepare } from '../../../engine/apply/ssa/prepare.ts';
import { timeoutMsOf } from '../../../engine/render/helm/driver/flags.ts';
import { parseManifest } from '../../../engine/render/helm/manifest.ts';
import { parseInterval } from '../../../runtime/interval.ts';
import { defineMemory } from '../../../runtime/memory.ts';
import type { Outcome } from '../../../runtime/outcome.ts';
import { helmConventions } from '../services.ts';
import { asApplied } from './objects.ts';
import type { Revision } from './observe.ts';
import type { Release } from './release.ts';

const OPT_OUT = `${helmConventions.group}/driftDetection`;

/** `settled` stands for the revision and the rules that the objects last matched. */
const lastCheck = defineMemory<{ settled?: string; firstId?: string }>(() => ({}));

/** Compares the objects with the release, and as `mode` says puts them right. An outcome means a fight. */
export async function checkDrift(release: Release, revision: Revision): Promise<Outcome | undefined> {
  const { ctx, spec, applier, state } = release;
  const { mode = 'disabled' } = spec.driftDetection ?? {};
  if (mode === 'disabled') {
    state.drift.keepOnly(new Set());
    return void release.retract('Drifted');
  }
  const memory = ctx.memory(lastCheck);
  const settled = fingerprint([revision.entry.metadata.uid, spec.driftDetection]);
  // Running Helm, or acting as someone else, ends the tracking.
  const isTracked =
    memory.settled === settled && (!memory.firstId || state.drift.get(memory.firstId) !== undefined);
  if (isTracked && !ctx.requested && (await applier.holds(parseInterval(spec.interval))))
    return applier.fight(parseInterval(spec.interval));

  memory.settled = undefined;
  const desired = await desiredOf(revision, release);
  state.drift.keepOnly(new Set(desired.map(({ id }) => id)));
  const drifted = await (mode === 'warn'
    ? report(desired, release)
    : correct(desired, release, ctx.requested || !isTracked));
  if (!drifted) {
    release.tell('Drifted', 'False', {
      reason: 'NoDriftDetected',
      message: 'No drift detected against the cluster state',
    });
    Object.assign(memory, { settled, firstId: desired[0]?.id });
  }
  return applier.fight(parseInterval(spec.interval));
}

async function desiredOf({ entry }: Revision, release: Release): Promise<Desired[]> {
  const optsOut = ({ metadata }: KubeObject) =>
    [metadata.labels, metadata.annotations].some((entries) => entries?.[OPT_OUT] === 'disabled');
  const objects = await parseManifest((await release.storage.read(entry)).manifest);
  return prepare(
    await asApplied(
      objects.filter((object) => !optsOut(object)),
      release,
    ),
    {},
    release.target.kube,
  );
}

async function report(desired: readonly Desired[], release: Release): Promise<boolean> {
  const { ctx, spec, target, state } = release;
  const options = { kube: target.kube, conventions: helmConventions, ignore: spec.driftDetection?.ignore };
  const changes = await mapLimited(desired, 4, async (wanted): Promise<Change> => {
    const { id, ref, object } = wanted;
    const tracked = state.drift.track(id, ref);
    await tracked.take(target);
    const live = await about(ref, () => target.kube.get(ref));
    const { action } = await compare(object, live, options);
    tracked.settle(wanted, live, false);
    return { ref, action };
  });
  const drifted = changes.filter(isWrite);
  if (drifted.length > 0)
    ctx.condition('Drifted', 'True', 'DriftDetected', describeDrift(drifted, release), { warn: true });
  return drifted.length > 0;
}

async function correct(desired: readonly Desired[], release: Release, thorough: boolean): Promise<false> {
  const { ctx, spec, self } = release;
  const apply = new Apply(release, {
    known: new Set(desired.map(({ id }) => id)),
    intervalMs: parseInterval(spec.interval),
    timeoutMs: timeoutMsOf('upgrade', spec),
    ignore: spec.driftDetection?.ignore,
    adopt: annotationOf(self, 'adopt') === 'true',
    thorough,
  });
  try {
    await apply.run(desired);
    return false;
  } finally {
    const news = apply.changes.filter((change) => isWrite(change) && !change.repeated);
    if (news.length > 0)
      ctx.event('Warning', 'DriftCorrected', `${describeDrift(news, release)}. It has been put right`);
  }
}

function describeDrift(changes: readonly Change[], { place }: Release): string {
  const lines = changes.map(
    ({ ref, action }) => `${labelOf(ref)} ${action === 'created' ? 'removed' : 'changed'}`,
  );
  return `Cluster state of release ${place.namespace}/${place.name} has drifted from the desired state: ${some(lines, 20)}`;
}

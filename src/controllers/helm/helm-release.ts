import { annotationOf, FORCE_AT, REQUESTED_AT, RESET_AT } from '../../api/annotations.ts';
import { HelmRelease } from '../../api/helm-release.ts';
import { canonicalJson } from '../../base/digest.ts';
import { valueAt } from '../../base/json.ts';
import { unmetDependency } from '../../engine/apply/health/depends-on.ts';
import { judgeBy } from '../../engine/apply/health/health.ts';
import { OwnerRun } from '../../engine/apply/ownership/owner-run.ts';
import { Watches } from '../../engine/apply/watches.ts';
import { type ReleasePlace, releasePlace, unsupportedFields } from '../../engine/render/helm/place.ts';
import { composeValues } from '../../engine/render/helm/values/compose.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { type Outcome, waiting } from '../../runtime/outcome.ts';
import { defineReconciler } from '../../runtime/reconciler.ts';
import { type WantedChart, wantedChart } from './chart-source.ts';
import { valuesDigest } from './digests.ts';
import { finalize, heldPlace, retire } from './finalize.ts';
import type { Wanted } from './release/actions.ts';
import { Release, type Run, runAs } from './release/release.ts';
import { Settling } from './release/settle.ts';
import { isOfOtherChart, retryIntervalOf } from './release/state.ts';
import { ReleaseStorage } from './release/storage.ts';
import { leaveOtherNamespaces, provideNamespace, refuseOthersGranted } from './release/target-namespace.ts';
import { exclusively } from './release/turns.ts';
import {
  type Claim,
  canBeAdopted,
  collide,
  holderOf,
  isLeaving,
  isPredecessor,
  recordedPlace,
  releaseConflict,
} from './release-claims.ts';
import { CONTROLLER, type Context, helmConventions, type Services } from './services.ts';

export function helmReleases(shared: Omit<Services, 'watches'>): LoopDefinition {
  const { env, registry } = shared;
  const services = { ...shared, watches: new Watches(helmConventions, env.kube.signal, env.log) };
  return defineReconciler(HelmRelease, {
    controller: CONTROLLER,
    retryInterval: ({ spec }) => retryIntervalOf(spec, 'upgrade') ?? retryIntervalOf(spec, 'install'),
    hasDeployed: ({ status }) => status.storageNamespace !== undefined,
    reconcile: (self, ctx) => OwnerRun.around(ctx, registry, (run) => reconcile(self, ctx, run, services)),
    finalize: (self, ctx) => OwnerRun.around(ctx, registry, (run) => finalize(self, ctx, run, services)),
  });
}

async function reconcile(
  self: HelmRelease,
  ctx: Context,
  ownerRun: OwnerRun,
  services: Services,
): Promise<Outcome> {
  const { spec } = self;
  const [refusal] = unsupportedFields(spec);
  if (refusal) throw refusal;
  judgeBy(spec.healthCheckExprs);
  const place = releasePlace(self);
  // First, so that the chart is fetched while the dependencies are waited for.
  const chart = await ctx.step('ArtifactFailed', () => wantedChart(self, ctx, services.store));
  const unmet = await unmetDependency(HelmRelease, self, ctx);
  if (unmet) {
    if (!('state' in chart) && (await isDeployedAsWanted(self, chart, ctx))) ownerRun.declareUnchanged();
    return waiting('DependencyNotReady', unmet);
  }
  if ('state' in chart) return chart;
  ownerRun.resume();
  const values = await ownerRun.settled(() => ctx.step('ValuesError', () => composeValues(spec, ctx)));
  const digest = valuesDigest(values);
  Object.assign(
    ctx.eventMetadata,
    { revision: chart.version, token: digest },
    chart.ociDigest && { 'oci-digest': chart.ociDigest },
  );

  const run = runAs(await services.clusters.targetOf(spec, ctx), ctx, ownerRun, services);
  const release = await afterMoving(self, place, chart, run);
  return exclusively(release, async () => {
    const holder = await holderToAdoptFrom(release);
    const namespaces = await provideNamespace(release);
    if (holder) await takeRecords(holder, release);
    // Only an upgrade ends the claim of a HelmRelease that is adopted from, and that stays.
    const forced = (holder && !isLeaving(holder, release)) || isAsked(self, FORCE_AT, 'lastHandledForceAt');
    const wanted = { chart, values: { values, digest }, forced };
    beginAttempt(release, wanted);
    const outcome = await ctx.step('StateError', () => new Settling(release, wanted).run());
    await leaveOtherNamespaces(release, namespaces);
    return outcome;
  });
}

/** Whether its inventory is what it would render, so that no other owner needs to wait for it to say so. */
async function isDeployedAsWanted({ metadata, spec, status }: HelmRelease, chart: WantedChart, ctx: Context) {
  const [latest] = status.history ?? [];
  if (status.lastAttemptedGeneration !== metadata.generation || latest?.chartVersion !== chart.version)
    return false;
  // A fault in them is reported in its turn.
  return (await composeValues(spec, ctx).then(valuesDigest, () => undefined)) === latest.configDigest;
}

/** The release at `place`, once any that this HelmRelease had elsewhere, or of another chart, is uninstalled. */
async function afterMoving(self: HelmRelease, place: ReleasePlace, chart: WantedChart, run: Run) {
  const held = await run.ctx.step('StateError', () => heldPlace(self, run));
  const isOtherChart = isOfOtherChart(self.status.history ?? [], chart.name, self.spec);
  if (!held || (canonicalJson(held) === canonicalJson(place) && !isOtherChart))
    return new Release(self, place, run);
  const old = new Release(self, held, run);
  // Nothing is uninstalled for a move that would be refused.
  const next = new Release(self, place, run);
  await holderToAdoptFrom(next);
  await refuseOthersGranted([place.namespace, place.storageNamespace], next);
  await run.ctx.step('UninstallFailed', () => retire(old, 'reinstall'));
  await run.ctx.persist();
  return old.movedTo(place);
}

/** Throws unless the release is free, ours, or may be adopted. */
async function holderToAdoptFrom(release: Release): Promise<Claim | undefined> {
  const { self, place, target, ctx } = release;
  const holder = await holderOf(place, self, target, ctx);
  if (!holder) return undefined;
  if (await isPredecessor(holder, place, release)) return holder;
  if (annotationOf(self, 'adopt') === 'true' && canBeAdopted(holder, place)) {
    await ctx.access(holder.owner, { use: 'adopt' });
    return holder;
  }
  const recorded = recordedPlace(self);
  if (recorded && collide(recorded, holder.place)) release.letGo();
  // It can deploy nothing, so nothing can have moved to it.
  release.applier.declare(release.inventory);
  if (!isLeaving(holder, release)) release.run.wakeWhen(() => isLeaving(holder, release));
  throw releaseConflict(holder, place);
}

async function takeRecords(holder: Claim, { place, target }: Release): Promise<void> {
  if (holder.place.storageNamespace === place.storageNamespace) return;
  await new ReleaseStorage(target.kube, holder.place).moveTo(place.storageNamespace);
}

/** As in Flux, it counts only together with a request to reconcile, and only once. */
function isAsked(
  { metadata, status }: HelmRelease,
  annotation: string,
  handled: 'lastHandledForceAt' | 'lastHandledResetAt',
): boolean {
  const value = metadata.annotations?.[annotation];
  return value !== undefined && value === metadata.annotations?.[REQUESTED_AT] && value !== status[handled];
}

function beginAttempt(release: Release, { chart, values }: Wanted): void {
  const { metadata, status } = release.self;
  const attempt = {
    lastAttemptedGeneration: metadata.generation,
    lastAttemptedRevision: chart.version,
    lastAttemptedConfigDigest: values.digest,
  };
  const isRepeat = Object.entries(attempt).every(([field, value]) => valueAt(status, field) === value);
  if (!isRepeat || isAsked(release.self, RESET_AT, 'lastHandledResetAt')) release.clearFailures();
  release.record({
    ...attempt,
    lastAttemptedRevisionDigest: chart.ociDigest,
    lastHandledForceAt: metadata.annotations?.[FORCE_AT] ?? status.lastHandledForceAt,
    lastHandledResetAt: metadata.annotations?.[RESET_AT] ?? status.lastHandledResetAt,
  });
}

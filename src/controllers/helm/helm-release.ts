import { FORCE_AT, REQUESTED_AT, RESET_AT, wantsToAdopt } from '../../api/annotations.ts';
import { HelmRelease } from '../../api/helm-release.ts';
import { canonicalJson } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import { Applier } from '../../engine/apply/applier.ts';
import { managersFor } from '../../engine/apply/conventions.ts';
import { unmetDependency } from '../../engine/apply/health/depends-on.ts';
import type { OwnerServices } from '../../engine/apply/owner-services.ts';
import type { OwnerRun } from '../../engine/apply/ownership/owner-run.ts';
import { placesCollide, releasePlace } from '../../engine/render/helm/release-place.ts';
import { composeValues } from '../../engine/render/helm/values/compose.ts';
import { type Outcome, waiting } from '../../runtime/outcome.ts';
import { type WantedChart, wantedChart } from './chart-source.ts';
import type { HelmContext } from './context.ts';
import { valuesDigest } from './digests.ts';
import { installedPlace, uninstallOrHandOver } from './finalize.ts';
import { convertedDigests } from './other-digests.ts';
import type { WantedRelease } from './release/observe.ts';
import { ReleaseReconciler } from './release/reconcile-release.ts';
import { Release } from './release/release.ts';
import { withReleaseLock } from './release/release-lock.ts';
import { needsReinstallForChart } from './release/state.ts';
import { ReleaseStorage } from './release/storage.ts';
import {
  cleanUpUnusedNamespaces,
  ensureTargetNamespace,
  refuseOtherTenantsNamespaces,
} from './release/target-namespace.ts';
import {
  canBeAdopted,
  isBeingRemoved,
  isPredecessor,
  type ReleaseClaim,
  recordedPlace,
  releaseConflict,
  releaseHolderOf,
} from './release-claims.ts';

export interface HelmServices extends OwnerServices {
  mirrors: Mirrors;
  flags: { overrideManager?: string[] };
}

export async function reconcile(
  self: HelmRelease,
  ctx: HelmContext,
  ownerRun: OwnerRun,
  services: HelmServices,
): Promise<Outcome> {
  const { spec } = self;
  const place = releasePlace(self);
  ctx.unfinished = { reason: 'Progressing', message: 'Fulfilling prerequisites' };
  // Before dependsOn, so that the chart is fetched during the wait for dependencies.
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
  const converted = await convertedDigests(self, values);
  ctx.record(converted);
  const current = { ...self, status: { ...self.status, ...converted } };

  const target = await services.clusters.targetOf(spec, ctx).catch((error: unknown) => {
    throw error instanceof Failure && error.reason !== 'Unsupported'
      ? error.with({ reason: 'RESTClientError' })
      : error;
  });
  const applier = new Applier(ctx, ownerRun, target, services.watches);
  const release = await uninstallIfMoved(new Release(current, place, applier, services.namespaces), chart);
  return withReleaseLock(release, async () => {
    // The lock can take long, and the change that is waiting may be the end of a Grant.
    if (ctx.superseded.aborted) await ctx.confirmAccess();
    const holder = await holderToAdoptFrom(release);
    const namespaces = await ensureTargetNamespace(release);
    if (holder && holder.place.storageNamespace !== place.storageNamespace)
      await ReleaseStorage.at(holder.place, release.target.kube).moveTo(place.storageNamespace);
    // Adopting from a HelmRelease that stays needs an upgrade, since only that ends its claim.
    const forced =
      (holder && !isBeingRemoved(holder.owner, release)) || isRequested(self, FORCE_AT, 'lastHandledForceAt');
    const changedInput = () => changedInputOf(self, chart, digest, ctx, services);
    const wanted = { chart, values, valuesDigest: digest, forced, mirrors: services.mirrors, changedInput };
    beginAttempt(release, wanted);
    const reconciler = new ReleaseReconciler(
      release,
      wanted,
      managersFor(HelmRelease, services.flags.overrideManager),
    );
    const outcome = await ctx.step('StateError', () => reconciler.run());
    await cleanUpUnusedNamespaces(release, namespaces);
    return outcome;
  });
}

async function changedInputOf(
  self: HelmRelease,
  chart: WantedChart,
  digest: string,
  ctx: HelmContext,
  { store }: HelmServices,
): Promise<string | undefined> {
  const latest = await wantedChart(self, ctx, store);
  if ('state' in latest) return undefined;
  if (latest.name !== chart.name || latest.version !== chart.version) return 'the chart has changed';
  return valuesDigest(await composeValues(self.spec, ctx)) === digest ? undefined : 'the values have changed';
}

/** Whether the inventory is what it would render, so that other owners need not wait for it to declare. */
async function isDeployedAsWanted(self: HelmRelease, chart: WantedChart, ctx: HelmContext) {
  const { metadata, spec, status } = self;
  const [latest] = status.history ?? [];
  if (status.lastAttemptedGeneration !== metadata.generation || latest?.chartVersion !== chart.version)
    return false;
  // An error in the values is reported later, once the dependencies are ready.
  return (await composeValues(spec, ctx).then(valuesDigest, () => undefined)) === latest.configDigest;
}

/** Returns the release to deploy, after uninstalling an earlier one that is elsewhere or of another chart. */
async function uninstallIfMoved(next: Release, chart: WantedChart): Promise<Release> {
  const { self, place, target, ctx } = next;
  const held = await ctx.step('StateError', () => installedPlace(self, target.kube));
  const isOtherChart = needsReinstallForChart(self.status.history ?? [], chart.name, self.spec);
  if (!held || (canonicalJson(held) === canonicalJson(place) && !isOtherChart)) return next;
  const old = next.movedTo(held);
  // Check first, so that nothing is uninstalled for a move that would be refused.
  await holderToAdoptFrom(next);
  await refuseOtherTenantsNamespaces([place.namespace, place.storageNamespace], next);
  await ctx.step('UninstallFailed', () => uninstallOrHandOver(old, 'reinstall'));
  await ctx.persist();
  return old.movedTo(place);
}

/** Throws unless the release is free, ours, or may be adopted. */
async function holderToAdoptFrom(release: Release): Promise<ReleaseClaim | undefined> {
  const { self, place, ctx } = release;
  const holder = await releaseHolderOf(release);
  if (!holder) return undefined;
  if (await isPredecessor(holder, release)) return holder;
  if (wantsToAdopt(self) && canBeAdopted(holder, place)) {
    await ctx.access(holder.owner, { use: 'adopt' });
    return holder;
  }
  const recorded = recordedPlace(self);
  if (recorded && placesCollide(recorded, holder.place)) release.forget();
  // This HelmRelease can't deploy, so no object can have moved to it.
  release.applier.declare(release.inventory);
  if (!isBeingRemoved(holder.owner, release))
    release.run.wakeWhen(() => isBeingRemoved(holder.owner, release));
  throw releaseConflict(holder, release);
}

/** As in Flux, the annotation counts only if it equals `requestedAt`, and only once. */
function isRequested(
  { metadata, status }: HelmRelease,
  annotation: string,
  handled: 'lastHandledForceAt' | 'lastHandledResetAt',
): boolean {
  const value = metadata.annotations?.[annotation];
  return value !== undefined && value === metadata.annotations?.[REQUESTED_AT] && value !== status[handled];
}

function beginAttempt(release: Release, { chart, valuesDigest }: WantedRelease): void {
  const { metadata, status } = release.self;
  const attempt = {
    lastAttemptedGeneration: metadata.generation,
    lastAttemptedRevision: chart.version,
    lastAttemptedConfigDigest: valuesDigest,
  };
  const isRepeat = Object.entries(attempt).every(([field, value]) => valueAt(status, field) === value);
  if (!isRepeat || isRequested(release.self, RESET_AT, 'lastHandledResetAt')) release.clearFailures();
  release.record({
    ...attempt,
    storageNamespace: release.place.storageNamespace,
    lastAttemptedRevisionDigest: chart.ociDigest,
    lastHandledForceAt: metadata.annotations?.[FORCE_AT] ?? status.lastHandledForceAt,
    lastHandledResetAt: metadata.annotations?.[RESET_AT] ?? status.lastHandledResetAt,
  });
}

import { releaseLabels } from '../../api/generated-chart.ts';
import type { HelmRelease } from '../../api/helm-release.ts';
import { canonicalJson } from '../../base/digest.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import { lostAccess, reportLeftBehind } from '../../engine/apply/deletion/left-behind.ts';
import { DeletionReview } from '../../engine/apply/deletion/review.ts';
import { scheduleRecheck, throwIfDelayed } from '../../engine/apply/deletion/skipped.ts';
import { refsIn } from '../../engine/apply/inventory.ts';
import { namespaceRef } from '../../engine/apply/namespaces/namespace-records.ts';
import { requestedNamespaces } from '../../engine/apply/namespaces/requested.ts';
import type { OwnerRun } from '../../engine/apply/ownership/owner-run.ts';
import { type ReleasePlace, releasePlace, validatePlace } from '../../engine/render/helm/release-place.ts';
import { concealValues } from '../../engine/render/helm/values/compose.ts';
import { Superseded } from '../../runtime/context.ts';
import { deleteGeneratedChart } from './generated-chart.ts';
import { pruneReleaseObjects } from './release/deletion.ts';
import { createHelmRun, type HelmRun, Release } from './release/release.ts';
import { withReleaseLock } from './release/release-lock.ts';
import { listRecords, ReleaseStorage, readRecord } from './release/storage.ts';
import { cleanUpNamespaces } from './release/target-namespace.ts';
import { uninstallRelease } from './release/uninstall.ts';
import { recordedPlace, releaseHolderOf, successorsOf } from './release-claims.ts';
import type { HelmContext, HelmServices } from './services.ts';

/** Uninstalls a deleted HelmRelease's release. If access is already lost, reports what is left behind. */
export async function finalizeHelmRelease(
  self: HelmRelease,
  ctx: HelmContext,
  ownerRun: OwnerRun,
  services: HelmServices,
): Promise<undefined> {
  const { clusters, env } = services;
  const reportOrphans = (why: string) =>
    reportLeftBehind(
      [...refsIn(self.status.inventory), ...requestedNamespaces(self.status).map(namespaceRef)],
      why,
      ctx,
      env.events,
    );
  const target = await clusters.targetIfPresent(self.spec, ctx);
  if ('missing' in target) await reportOrphans(target.missing);
  else {
    const run = createHelmRun(target, ctx, ownerRun, services);
    run.applier.declare([]);
    await concealValues(self.spec, ctx);
    try {
      const place = (await installedPlace(self, run)) ?? (await handedOverPlace(self, run));
      if (place) await uninstallOrHandOver(new Release(self, place, run), 'finalize');
      else if (self.status.inventory) await pruneLeftovers(self, run);
      await cleanUpNamespaces(self, run);
    } catch (error) {
      if (error instanceof Superseded) throw error;
      const failure = asFailure(error, 'UninstallFailed');
      if (!(await lostAccess(rootCauseOf(failure), ctx))) throw failure;
      await reportOrphans(failure.message);
    }
  }
  await deleteGeneratedChart(self, ctx);
}

function rootCauseOf(failure: Failure): Failure {
  return failure.cause instanceof Failure ? rootCauseOf(failure.cause) : failure;
}

/** Where this HelmRelease's release is installed, which may differ from its current spec. */
export async function installedPlace(
  self: HelmRelease,
  { target }: HelmRun,
): Promise<ReleasePlace | undefined> {
  const { storageNamespace, inventory } = self.status;
  const recorded = recordedPlace(self);
  if (recorded || !storageNamespace || !inventory) return recorded && validatePlace(recorded);
  // The first install was interrupted. Any record that Helm stored has our labels.
  const labels = Object.entries(releaseLabels(self.metadata)).map((pair) => pair.join('='));
  const [entry] = await listRecords(
    target.kube,
    storageNamespace,
    ['owner=helm', 'status!=uninstalled', ...labels].join(','),
  );
  if (!entry) return undefined;
  const { name, namespace } = await readRecord(target.kube, entry);
  return validatePlace({ name, namespace, storageNamespace });
}

/** The place of a release that was handed over to this HelmRelease, which has not adopted it yet. */
async function handedOverPlace(
  self: HelmRelease,
  { ctx, target }: HelmRun,
): Promise<ReleasePlace | undefined> {
  try {
    const place = releasePlace(self);
    return (await new ReleaseStorage(target.kube, place).successorUid()) === self.metadata.uid
      ? place
      : undefined;
  } catch {
    // Usually it never ran, because of invalid names, RBAC or its cluster. That must not block its deletion.
    ctx.signal.throwIfAborted();
    return undefined;
  }
}

/** Deletes the objects that a reinstall kept for a new release that was never installed. */
async function pruneLeftovers(self: HelmRelease, run: HelmRun): Promise<void> {
  const release = new Release(self, releasePlace(self), run);
  const { skipped: spared, failure } = await pruneReleaseObjects(release.inventory, release, {
    cause: 'finalize',
  });
  if (failure) throw failure;
  throwIfDelayed(spared);
}

/** Uninstalls the release, unless another HelmRelease holds it or is about to take it over. */
export async function uninstallOrHandOver(release: Release, cause: 'finalize' | 'reinstall'): Promise<void> {
  const { self, place, target, ctx } = release;
  const name = `${place.namespace}/${place.name}`;
  const ref = { apiVersion: 'helm.sh/v3', kind: 'Release', name: place.name, namespace: place.namespace };
  // Before taking the lock: a successor needs the lock to declare its objects.
  const review = await DeletionReview.open([ref, ...release.inventory], release, { cause });
  return withReleaseLock(release, async () => {
    const staysInPlace = cause === 'reinstall' && canonicalJson(place) === canonicalJson(releasePlace(self));
    const deletion = review.decideOn(ref, {
      owned: !(await releaseHolderOf(place, self, target, ctx)),
      claimants: staysInPlace ? [] : await successorsOf(place, release),
    });
    if (deletion.action === 'wait') {
      scheduleRecheck([{ ref, deletion }], review);
      throwIfDelayed([{ ref, deletion }]);
    }
    if (deletion.action !== 'delete') {
      const heir = deletion.action === 'keep' && deletion.claimant?.owner;
      const uid = heir && release.run.registry.get({ apiVersion: self.apiVersion, ...heir })?.metadata.uid;
      if (uid) await unlessForbidden(release.storage.handOverTo(uid));
      if (deletion.why)
        ctx.event('Normal', 'UninstallSkipped', `The release ${name} is kept, because ${deletion.why}`);
      return release.forget();
    }
    await uninstallRelease(release, cause);
    ctx.event('Normal', 'UninstallSucceeded', `Helm uninstall succeeded for release ${name}`);
    release.forget(release.inventory);
  });
}

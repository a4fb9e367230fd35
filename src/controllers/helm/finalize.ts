import type { HelmRelease } from '../../api/helm-release.ts';
import { canonicalJson } from '../../base/digest.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import { keyOf } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import type { ApplyContext } from '../../engine/apply/applied-state.ts';
import { Applier } from '../../engine/apply/applier.ts';
import {
  describeWithdrawn,
  lostAccess,
  reportLeftBehind,
  withdrawnAmong,
} from '../../engine/apply/deletion/left-behind.ts';
import { DeletionReview } from '../../engine/apply/deletion/review.ts';
import { scheduleRecheck, throwIfDelayed } from '../../engine/apply/deletion/skipped.ts';
import { refsIn } from '../../engine/apply/inventory.ts';
import { namespaceRef } from '../../engine/apply/namespaces/namespace-records.ts';
import { requestedNamespaces } from '../../engine/apply/namespaces/requested.ts';
import type { OwnerServices } from '../../engine/apply/owner-services.ts';
import type { OwnerRun } from '../../engine/apply/ownership/owner-run.ts';
import { type ReleasePlace, releasePlace, validatePlace } from '../../engine/render/helm/release-place.ts';
import { concealValues } from '../../engine/render/helm/values/compose.ts';
import { Superseded } from '../../runtime/context.ts';
import type { HelmContext } from './context.ts';
import { deleteGeneratedChart } from './generated-chart.ts';
import { pruneReleaseObjects } from './release/deletion.ts';
import { ownerLabelList } from './release/objects.ts';
import { Release } from './release/release.ts';
import { withReleaseLock } from './release/release-lock.ts';
import { ReleaseStorage } from './release/storage.ts';
import { cleanUpNamespaces, namespacesIn } from './release/target-namespace.ts';
import { uninstallRelease, uninstallSubject } from './release/uninstall.ts';
import { recordedPlace, releaseHolderOf, successorsOf } from './release-claims.ts';

const UNINSTALL_CAUSES = {
  finalize: 'the HelmRelease is being deleted',
  reinstall: "the release's name, namespace, storage namespace or chart has changed",
};

/** Uninstalls a deleted HelmRelease's release. If access is already lost, reports what is left behind. */
export async function finalizeHelmRelease(
  self: HelmRelease,
  ctx: HelmContext,
  ownerRun: OwnerRun,
  { clusters, env, watches, namespaces }: OwnerServices,
): Promise<undefined> {
  const reportOrphans = (why: string) => {
    const refs = [...refsIn(self.status.inventory), ...requestedNamespaces(self.status).map(namespaceRef)];
    return reportLeftBehind(refs, why, ctx, env.events);
  };
  const target = await clusters.targetIfPresent(self.spec, ctx);
  if ('missing' in target) await reportOrphans(target.missing);
  else {
    const applier = new Applier(ctx, ownerRun, target, watches);
    const releaseAt = (place: ReleasePlace) => new Release(self, place, applier, namespaces);
    applier.declare([]);
    await concealValues(self.spec, ctx);
    try {
      const place = (await installedPlace(self, target.kube)) ?? (await handedOverPlace(self, applier));
      if (place) await uninstallOrHandOver(releaseAt(place), 'finalize');
      else if (self.status.inventory) await pruneLeftovers(releaseAt(releasePlace(self)));
      await cleanUpNamespaces(self, namespaces, applier);
    } catch (error) {
      if (error instanceof Superseded) throw error;
      const failure = asFailure(error, 'UninstallFailed');
      const { inventory, storageNamespace } = self.status;
      const used = [storageNamespace ?? [], namespacesIn(refsIn(inventory))].flat();
      const withdrawn = await withdrawnAmong(used, rootCauseOf(failure), applier);
      if (withdrawn.length === 0 && !(await lostAccess(rootCauseOf(failure), ctx))) throw failure;
      await reportOrphans(withdrawn.length > 0 ? describeWithdrawn(withdrawn) : failure.message);
    }
  }
  await deleteGeneratedChart(self, ctx);
}

function rootCauseOf(failure: Failure): Failure {
  return failure.cause instanceof Failure ? rootCauseOf(failure.cause) : failure;
}

/** Where this HelmRelease's release is installed, which may differ from its current spec. */
export async function installedPlace(self: HelmRelease, kube: KubeClient): Promise<ReleasePlace | undefined> {
  const { storageNamespace, inventory } = self.status;
  const recorded = recordedPlace(self);
  if (recorded || !storageNamespace || !inventory) return recorded && validatePlace(recorded);
  // The first install was interrupted. Any record that Helm stored has our labels.
  const selector = `owner=helm,status!=uninstalled,${ownerLabelList(self.metadata)}`;
  const storage = new ReleaseStorage(kube, storageNamespace, selector);
  const [entry] = await storage.list();
  if (!entry) return undefined;
  const { name, namespace } = await storage.read(entry);
  return validatePlace({ name, namespace, storageNamespace });
}

/** The place of a release that was handed over to this HelmRelease, which has not adopted it yet. */
async function handedOverPlace(self: HelmRelease, { ctx, target }: ApplyContext) {
  try {
    const place = releasePlace(self);
    const successor = await ReleaseStorage.at(place, target.kube).successorUid();
    return successor === self.metadata.uid ? place : undefined;
  } catch {
    // Usually it never ran, because of invalid names, RBAC or its cluster. That must not block its deletion.
    ctx.signal.throwIfAborted();
    return undefined;
  }
}

/** Deletes the objects that a reinstall kept for a new release that was never installed. */
async function pruneLeftovers(release: Release): Promise<void> {
  const { skipped, failure } = await pruneReleaseObjects(release.inventory, release, { cause: 'finalize' });
  if (failure) throw failure;
  throwIfDelayed(skipped);
}

/** Uninstalls the release, unless another HelmRelease holds it or is about to take it over. */
export async function uninstallOrHandOver(release: Release, cause: 'finalize' | 'reinstall'): Promise<void> {
  const { self, place, ctx, run } = release;
  const name = keyOf(place);
  const ref = { apiVersion: 'helm.sh/v3', kind: 'Release', name: place.name, namespace: place.namespace };
  // Before taking the lock: a successor needs the lock to declare its objects.
  const review = await DeletionReview.open([ref, ...release.inventory], release, { cause });
  return withReleaseLock(release, async () => {
    const staysInPlace = cause === 'reinstall' && canonicalJson(place) === canonicalJson(releasePlace(self));
    const deletion = review.decideOn(ref, {
      owned: !(await releaseHolderOf(release)),
      claimants: staysInPlace ? [] : await successorsOf(release),
    });
    if (deletion.action === 'wait') {
      scheduleRecheck([{ ref, deletion }], review);
      throwIfDelayed([{ ref, deletion }]);
    }
    if (deletion.action !== 'delete') {
      const claimant = deletion.action === 'keep' && deletion.claimant?.owner;
      const uid = claimant && run.registry.get({ apiVersion: self.apiVersion, ...claimant })?.metadata.uid;
      if (uid) await unlessForbidden(release.storage.handOverTo(uid));
      if (deletion.why)
        ctx.event('Normal', 'UninstallSkipped', `The release ${name} is kept, because ${deletion.why}`);
      return release.forget();
    }
    if (ctx.dryRun) {
      ctx.dryRun.skip('uninstall', UNINSTALL_CAUSES[cause]);
      return release.forget();
    }
    await uninstallRelease(release, cause);
    const { subject, metadata } = uninstallSubject(release);
    ctx.event('Normal', 'UninstallSucceeded', `Helm uninstall succeeded for release ${subject}`, metadata);
    release.forget(release.inventory);
  });
}

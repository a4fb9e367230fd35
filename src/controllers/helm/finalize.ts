import { releaseLabels } from '../../api/generated-chart.ts';
import type { HelmRelease } from '../../api/helm-release.ts';
import { canonicalJson } from '../../base/digest.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import { unlessForbidden } from '../../clients/kube/errors.ts';
import { refsIn } from '../../engine/apply/inventory.ts';
import { isHopeless, reportLeftBehind } from '../../engine/apply/namespaces/clean-up.ts';
import { namespaceRef } from '../../engine/apply/namespaces/namespace-records.ts';
import { requestedNamespaces } from '../../engine/apply/namespaces/namespaces.ts';
import type { OwnerRun } from '../../engine/apply/ownership/owner-run.ts';
import { DeletionReview } from '../../engine/apply/ownership/review.ts';
import { followUp, refuseIfDelayed } from '../../engine/apply/spared.ts';
import { checkedPlace, type ReleasePlace, releasePlace } from '../../engine/render/helm/place.ts';
import { concealValues } from '../../engine/render/helm/values/compose.ts';
import { Superseded } from '../../runtime/context.ts';
import { deleteGeneratedChart } from './generated-chart.ts';
import { sweep } from './release/deletion.ts';
import { Release, type Run, runAs } from './release/release.ts';
import { listRecords, ReleaseStorage, readRecord } from './release/storage.ts';
import { releaseNamespaces } from './release/target-namespace.ts';
import { exclusively } from './release/turns.ts';
import { uninstall } from './release/uninstall.ts';
import { heirsOf, holderOf, recordedPlace } from './release-claims.ts';
import type { Context, Services } from './services.ts';

/** Uninstalls the release of a deleted HelmRelease, or says what is left if its rights went first. */
export async function finalize(
  self: HelmRelease,
  ctx: Context,
  ownerRun: OwnerRun,
  services: Services,
): Promise<undefined> {
  const { clusters, env } = services;
  const leave = (why: string) =>
    reportLeftBehind(
      [...refsIn(self.status.inventory), ...requestedNamespaces(self.status).map(namespaceRef)],
      why,
      ctx,
      env.events,
    );
  const target = await clusters.targetIfPresent(self.spec, ctx);
  if ('missing' in target) await leave(target.missing);
  else {
    const run = runAs(target, ctx, ownerRun, services);
    run.applier.declare([]);
    await concealValues(self.spec, ctx);
    try {
      const place = (await heldPlace(self, run)) ?? (await inheritedPlace(self, run));
      if (place) await retire(new Release(self, place, run), 'finalize');
      else if (self.status.inventory) await sweepLeftovers(self, run);
      await releaseNamespaces(self, run);
    } catch (error) {
      if (error instanceof Superseded) throw error;
      const failure = asFailure(error, 'UninstallFailed');
      if (!(await isHopeless(rootOf(failure), ctx))) throw failure;
      await leave(failure.message);
    }
  }
  await deleteGeneratedChart(self, ctx);
}

function rootOf(failure: Failure): Failure {
  return failure.cause instanceof Failure ? rootOf(failure.cause) : failure;
}

/** Where this HelmRelease has a release, which may not be where its spec now says. */
export async function heldPlace(self: HelmRelease, { target }: Run): Promise<ReleasePlace | undefined> {
  const { storageNamespace, inventory } = self.status;
  const recorded = recordedPlace(self);
  if (recorded || !storageNamespace || !inventory) return recorded && checkedPlace(recorded);
  // The first install was cut short. If Helm stored anything, it has our labels.
  const labels = Object.entries(releaseLabels(self.metadata)).map((pair) => pair.join('='));
  const [entry] = await listRecords(
    target.kube,
    storageNamespace,
    ['owner=helm', 'status!=uninstalled', ...labels].join(','),
  );
  if (!entry) return undefined;
  const { name, namespace } = await readRecord(target.kube, entry);
  return checkedPlace({ name, namespace, storageNamespace });
}

/** Where a release was left to this HelmRelease, which then never got as far as taking it. */
async function inheritedPlace(self: HelmRelease, { ctx, target }: Run): Promise<ReleasePlace | undefined> {
  try {
    const place = releasePlace(self);
    return (await new ReleaseStorage(target.kube, place).heirUid()) === self.metadata.uid ? place : undefined;
  } catch {
    // Most often it has never run because of its names, its rights or its cluster. That must not block its deletion.
    ctx.signal.throwIfAborted();
    return undefined;
  }
}

/** What a reinstall kept for a release that was then never installed. */
async function sweepLeftovers(self: HelmRelease, run: Run): Promise<void> {
  const release = new Release(self, releasePlace(self), run);
  const { spared, failure } = await sweep(release.inventory, release, { cause: 'finalize' });
  if (failure) throw failure;
  refuseIfDelayed(spared);
}

/** Gives a release up: it is uninstalled, unless another HelmRelease holds it or is about to. */
export async function retire(release: Release, cause: 'finalize' | 'reinstall'): Promise<void> {
  const { self, place, target, ctx } = release;
  const name = `${place.namespace}/${place.name}`;
  const ref = { apiVersion: 'helm.sh/v3', kind: 'Release', name: place.name, namespace: place.namespace };
  // Before the lock, which an heir needs in order to say what it wants.
  const review = await DeletionReview.open([ref, ...release.inventory], release, { cause });
  return exclusively(release, async () => {
    const staysInPlace = cause === 'reinstall' && canonicalJson(place) === canonicalJson(releasePlace(self));
    const deletion = review.decideOn(ref, {
      owned: !(await holderOf(place, self, target, ctx)),
      heirs: staysInPlace ? [] : await heirsOf(place, release),
    });
    if (deletion.action === 'wait') {
      followUp([{ ref, deletion }], review);
      refuseIfDelayed([{ ref, deletion }]);
    }
    if (deletion.action !== 'delete') {
      const heir = deletion.action === 'keep' && deletion.heir?.owner;
      const uid = heir && release.run.registry.get({ apiVersion: self.apiVersion, ...heir })?.metadata.uid;
      if (uid) await unlessForbidden(release.storage.leaveTo(uid));
      if (deletion.why)
        ctx.event('Normal', 'UninstallSkipped', `The release ${name} is kept, because ${deletion.why}`);
      return release.letGo();
    }
    await uninstall(release, cause);
    ctx.event('Normal', 'UninstallSucceeded', `Helm uninstall succeeded for release ${name}`);
    release.letGo(release.inventory);
  });
}

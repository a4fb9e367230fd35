/** Decides which HelmRelease holds a release when several resolve to the same one. */

import { annotationKey, wantsToAdopt } from '../../api/annotations.ts';
import { HelmRelease } from '../../api/helm-release.ts';
import { Failure } from '../../base/failure.ts';
import { keyOf, type ObjectRef } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { canI } from '../../engine/apply/access-review.ts';
import type { Claimant } from '../../engine/apply/deletion/decide.ts';
import {
  impersonationOf,
  isSameTenant,
  type TargetCluster,
  type TenantIdentity,
  tenantIdentityOf,
} from '../../engine/credentials/cluster.ts';
import {
  placesCollide,
  type ReleasePlace,
  releaseName,
  uncheckedPlace,
} from '../../engine/render/helm/release-place.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import type { TenancySettings } from '../../runtime/access/settings.ts';
import { tryParse } from '../../runtime/observations.ts';
import type { Release } from './release/release.ts';

export interface ReleaseClaim {
  owner: ObjectId & ObjectRef;
  place: ReleasePlace;
  identity: TenantIdentity;
  adopts: boolean;
  /** The higher rank wins: `adopt`, then the later deployment, then the older HelmRelease. */
  rank: readonly number[];
}

/** Where a HelmRelease's history says that its release is. */
export function recordedPlace({ status }: HelmRelease): ReleasePlace | undefined {
  const [latest] = status.history ?? [];
  const { storageNamespace } = status;
  return latest && storageNamespace
    ? { name: latest.name, namespace: latest.namespace, storageNamespace }
    : undefined;
}

function claimOf(release: HelmRelease, tenancy: TenancySettings): ReleaseClaim | undefined {
  const { metadata, spec, status } = release;
  const [latest] = status.history ?? [];
  const { storageNamespace, inventory } = status;
  // The first install writes the inventory before Helm stores anything.
  if (!storageNamespace || (!inventory && (!latest || latest.status === 'uninstalled'))) return undefined;
  const adopts = wantsToAdopt(release);
  return {
    owner: ownerOf(release),
    place: recordedPlace(release) ?? { ...uncheckedPlace(release), storageNamespace },
    identity: tenantIdentityOf(spec, metadata.namespace, tenancy),
    adopts,
    rank: [
      Number(adopts),
      Date.parse(latest?.lastDeployed ?? '') || 0,
      -Date.parse(metadata.creationTimestamp ?? ''),
    ],
  };
}

function ownerOf({ apiVersion, kind, metadata: { name, namespace } }: HelmRelease): ReleaseClaim['owner'] {
  return { apiVersion, kind, name, namespace };
}

/** The other HelmRelease that holds the release, if its claim outranks ours. Subscribes to changes in that. */
export async function releaseHolderOf({ self, place, target, ctx }: Release) {
  const view = claimsOn(place, keyOf(self.metadata), target.cluster, ctx.tenancy);
  const claims = await ctx.observeAll(HelmRelease, view);
  const own = claimOf(self, ctx.tenancy);
  for (const claim of claims.sort((a, b) => compareClaims(b, a))) {
    if (own && placesCollide(own.place, place) && compareClaims(own, claim) > 0) return undefined;
    if (await isCredible(claim, place, target)) return claim;
  }
  return undefined;
}

function claimsOn(place: ReleasePlace, self: string, cluster: string, tenancy: TenancySettings) {
  return (release: HelmRelease) => {
    if ((release.status.history?.[0]?.name ?? releaseName(release)) !== place.name) return undefined;
    const claim = keyOf(release.metadata) === self ? undefined : claimOf(release, tenancy);
    return claim?.identity.cluster === cluster && placesCollide(claim.place, place) ? claim : undefined;
  };
}

function compareClaims(a: ReleaseClaim, b: ReleaseClaim): number {
  const difference = a.rank.map((part, index) => part - (b.rank[index] ?? 0)).find(Boolean);
  return difference ?? (keyOf(a.owner) < keyOf(b.owner) ? 1 : -1);
}

/** Another tenant's claim needs RBAC there: a status can be forged, and an empty chart installs anywhere. */
async function isCredible(
  { identity, place: theirs }: Pick<ReleaseClaim, 'identity' | 'place'>,
  place: ReleasePlace,
  target: TargetCluster,
): Promise<boolean> {
  if (isSameTenant(identity, target)) return true;
  const namespace =
    theirs.storageNamespace === place.storageNamespace ? place.storageNamespace : place.namespace;
  return canStoreReleaseIn(namespace, target.kube.as(impersonationOf(identity)));
}

export function canStoreReleaseIn(namespace: string, kube: KubeClient): Promise<boolean> {
  return canI(kube, 'create', { apiVersion: 'v1', kind: 'Secret', namespace });
}

/** Same tenant, or same cluster and namespace. A release passes between such HelmReleases without `adopt`. */
function hasSameAuthors(owner: ObjectId, identity: TenantIdentity, { ctx, target }: Release): boolean {
  return (
    isSameTenant(identity, target) ||
    (identity.cluster === target.cluster && owner.namespace === ctx.self.namespace)
  );
}

export function isBeingRemoved(owner: ReleaseClaim['owner'], { run }: Release): boolean {
  return run.progress.graph.isLeaving(run.progress.graph.node(owner));
}

/** Whether the holder is being deleted and leaves us the release, as when a commit renames a HelmRelease. */
export async function isPredecessor({ owner, identity, place }: ReleaseClaim, release: Release) {
  if (!hasSameAuthors(owner, identity, release) || place.namespace !== release.place.namespace) return false;
  // The holder's parent may apply the commit slightly later than ours.
  await release.run.waitForWorkingBlockers(() =>
    isBeingRemoved(owner, release) ? [] : release.run.progress.inputBlockers(owner),
  );
  return isBeingRemoved(owner, release);
}

/** The other HelmReleases whose specs name this release, and that are allowed to take it over. */
export async function successorsOf(release: Release): Promise<Claimant[]> {
  const { ctx, place, target, run } = release;
  const successors: Claimant[] = [];
  for (const object of run.registry.owners()) {
    const other = tryParse(HelmRelease, object);
    if (!other || keyOf(other.metadata) === keyOf(ctx.self)) continue;
    const wanted = uncheckedPlace(other);
    if (wanted.name !== place.name || wanted.namespace !== place.namespace) continue;
    const owner = ownerOf(other);
    const identity = run.registry.identityOf(object);
    if (identity.cluster !== target.cluster || isBeingRemoved(owner, release)) continue;
    const mayTakeOver =
      hasSameAuthors(owner, identity, release) ||
      (wantsToAdopt(other) && (await isCredible({ identity, place: wanted }, place, target)));
    if (!mayTakeOver) continue;
    const held = claimOf(other, ctx.tenancy)?.place;
    // With the same storage namespace, there are no records to move.
    const applied =
      wanted.storageNamespace === place.storageNamespace ||
      (held !== undefined && placesCollide(held, place));
    successors.push({ owner, applied, declared: true, listed: false, current: true });
  }
  return successors;
}

export function canBeAdopted(holder: ReleaseClaim, place: ReleasePlace): boolean {
  return !holder.adopts && holder.place.namespace === place.namespace;
}

export function releaseConflict(holder: ReleaseClaim, { place, run }: Release): Failure {
  const release = keyOf(holder.place);
  const alternative = canBeAdopted(holder, place)
    ? `, or take the release over with the annotation ${annotationKey('adopt')}: "true"`
    : holder.adopts
      ? `, or remove ${annotationKey('adopt')} from that HelmRelease and set it on this one`
      : ' or spec.storageNamespace';
  return new Failure('ReleaseConflict', `the release ${release} belongs to ${run.nameOf(holder.owner)}`, {
    fix: `Set another spec.releaseName${alternative}`,
    terminal: true,
  });
}

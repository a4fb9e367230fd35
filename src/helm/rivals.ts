/** Which HelmRelease holds a release, where two resolve to the same one. */
import { annotationKey, annotationOf } from '../api/annotations.ts';
import { HelmRelease } from '../api/helm-release.ts';
import { may } from '../apply/ownership.ts';
import { Failure } from '../base/failure.ts';
import { keyOf, labelOf } from '../base/objects.ts';
import {
  type Identity,
  identityOf,
  impersonationOf,
  isSameTenant,
  type Target,
} from '../credentials/cluster.ts';
import type { KubeClient } from '../kube/client.ts';
import type { RunContext } from '../runtime/context.ts';
import type { Party } from '../tenancy/decide.ts';
import type { TenancySettings } from '../tenancy/settings.ts';
import { type ReleasePlace, releaseName } from './place.ts';

export interface Claim {
  owner: Party;
  place: ReleasePlace;
  identity: Identity;
  adopts: boolean;
  /** Of two claims the higher stands: `adopt`, then the later deployment, then the older HelmRelease. */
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

function claimOf(release: HelmRelease, tenancy: TenancySettings): Claim | undefined {
  const { metadata, spec, status } = release;
  const [latest] = status.history ?? [];
  const { storageNamespace, inventory } = status;
  // The first install writes the inventory before Helm stores anything.
  if (!storageNamespace || (!inventory && (!latest || latest.status === 'uninstalled'))) return undefined;
  const namespace = spec.targetNamespace ?? metadata.namespace;
  const adopts = annotationOf(release, 'adopt') === 'true';
  return {
    owner: { kind: HelmRelease.kind, namespace: metadata.namespace, name: metadata.name },
    place: recordedPlace(release) ?? { name: releaseName(release), namespace, storageNamespace },
    identity: identityOf(spec, metadata.namespace, tenancy),
    adopts,
    rank: [
      Number(adopts),
      Date.parse(latest?.lastDeployed ?? '') || 0,
      -Date.parse(metadata.creationTimestamp ?? ''),
    ],
  };
}

/** One name in one namespace means the same objects; in one storage namespace, the same records. */
export function collide(a: ReleasePlace, b: ReleasePlace): boolean {
  return a.name === b.name && (a.namespace === b.namespace || a.storageNamespace === b.storageNamespace);
}

/** The other HelmRelease that holds `place`, if its claim is better than ours. A change in that wakes us. */
export async function holderOf(
  place: ReleasePlace,
  self: HelmRelease,
  target: Target,
  ctx: RunContext,
): Promise<Claim | undefined> {
  const claims = await ctx.observeAll(
    HelmRelease,
    claimsOn(place, keyOf(self.metadata), target.cluster, ctx.tenancy),
  );
  const own = claimOf(self, ctx.tenancy);
  for (const claim of claims.sort((a, b) => compare(b, a))) {
    if (own && collide(own.place, place) && compare(own, claim) > 0) return undefined;
    if (await isCredible(claim, place, target)) return claim;
  }
  return undefined;
}

function claimsOn(place: ReleasePlace, self: string, cluster: string, tenancy: TenancySettings) {
  return (release: HelmRelease) => {
    if ((release.status.history?.[0]?.name ?? releaseName(release)) !== place.name) return undefined;
    const claim = keyOf(release.metadata) === self ? undefined : claimOf(release, tenancy);
    return claim?.identity.cluster === cluster && collide(claim.place, place) ? claim : undefined;
  };
}

function compare(a: Claim, b: Claim): number {
  const difference = a.rank.map((part, index) => part - (b.rank[index] ?? 0)).find(Boolean);
  return difference ?? (keyOf(a.owner) < keyOf(b.owner) ? 1 : -1);
}

/** A status is a tenant's own word, and an empty chart installs anywhere. So a stranger must have rights in the place. */
async function isCredible(
  { identity, place: theirs }: Claim,
  place: ReleasePlace,
  target: Target,
): Promise<boolean> {
  if (isSameTenant(identity, target)) return true;
  const namespace =
    theirs.storageNamespace === place.storageNamespace ? place.storageNamespace : place.namespace;
  return hasRightsIn(namespace, target.kube.as(impersonationOf(identity)));
}

/** Whether the client's identity could keep a release in the namespace. */
export function hasRightsIn(namespace: string, kube: KubeClient): Promise<boolean> {
  return may(kube, 'create', { apiVersion: 'v1', kind: 'Secret', namespace });
}

export function canBeAdopted(holder: Claim, place: ReleasePlace): boolean {
  return !holder.adopts && holder.place.namespace === place.namespace;
}

export function releaseConflict(holder: Claim, place: ReleasePlace): Failure {
  const release = `${holder.place.namespace}/${holder.place.name}`;
  const alternative = canBeAdopted(holder, place)
    ? `, or take the release over with the annotation ${annotationKey('adopt')}: "true"`
    : holder.adopts
      ? `, or remove ${annotationKey('adopt')} from that HelmRelease and set it on this one`
      : ' or spec.storageNamespace';
  return new Failure('ReleaseConflict', `the release ${release} belongs to ${labelOf(holder.owner)}`, {
    fix: `Set another spec.releaseName${alternative}`,
    terminal: true,
  });
}

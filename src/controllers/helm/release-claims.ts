/** Which HelmRelease holds a release, where two resolve to the same one. */
import { annotationKey, annotationOf } from '../../api/annotations.ts';
import { HelmRelease } from '../../api/helm-release.ts';
import { Failure } from '../../base/failure.ts';
import { keyOf, labelOf, type ObjectRef } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import type { ApplyContext } from '../../engine/apply/applied-state.ts';
import type { Heir } from '../../engine/apply/ownership/decide.ts';
import { parsedAs } from '../../engine/apply/ownership/inputs.ts';
import { may } from '../../engine/apply/rights.ts';
import {
  type Identity,
  identityOf,
  impersonationOf,
  isSameTenant,
  type Target,
} from '../../engine/credentials/cluster.ts';
import { type ReleasePlace, releaseName } from '../../engine/render/helm/place.ts';
import type { Party } from '../../runtime/access/decide.ts';
import type { TenancySettings } from '../../runtime/access/settings.ts';
import type { RunContext } from '../../runtime/context.ts';

export interface Claim {
  owner: Party & ObjectRef;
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
    owner: partyOf(release),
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

function partyOf({ apiVersion, kind, metadata: { name, namespace } }: HelmRelease): Claim['owner'] {
  return { apiVersion, kind, name, namespace };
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
  { identity, place: theirs }: Pick<Claim, 'identity' | 'place'>,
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

/** Whether a release passes from one HelmRelease to the other with no `adopt`: the same people wrote both. */
function areKin(other: Pick<Claim, 'owner' | 'identity'>, { ctx, target }: ApplyContext): boolean {
  const { owner, identity } = other;
  return (
    isSameTenant(identity, target) ||
    (identity.cluster === target.cluster && owner.namespace === ctx.self.namespace)
  );
}

export function isLeaving(
  { owner }: Pick<Claim, 'owner'>,
  { run: { survey } }: Pick<ApplyContext, 'run'>,
): boolean {
  return survey.graph.isLeaving(survey.graph.node(owner));
}

/** Whether the holder is about to go and leave the release to us, as when one commit renames a HelmRelease. */
export async function isPredecessor(
  holder: Claim,
  place: ReleasePlace,
  acting: ApplyContext,
): Promise<boolean> {
  if (!areKin(holder, acting) || holder.place.namespace !== place.namespace) return false;
  // Its parent may be a moment behind ours.
  const { run } = acting;
  await run.untilQuiet(() => (isLeaving(holder, acting) ? [] : run.survey.inputBlockers(holder.owner)));
  return isLeaving(holder, acting);
}

/** The other HelmReleases whose specs name the release at `place`, and that may have it once we let go. */
export async function heirsOf(place: ReleasePlace, acting: ApplyContext): Promise<Heir[]> {
  const { ctx, target, run } = acting;
  const heirs: Heir[] = [];
  for (const object of run.registry.owners()) {
    const other = parsedAs(HelmRelease, object);
    if (!other || keyOf(other.metadata) === keyOf(ctx.self) || releaseName(other) !== place.name) continue;
    const { targetNamespace = other.metadata.namespace, storageNamespace = other.metadata.namespace } =
      other.spec;
    const heir = { owner: partyOf(other), identity: run.registry.identityOf(object) };
    if (
      targetNamespace !== place.namespace ||
      heir.identity.cluster !== target.cluster ||
      isLeaving(heir, acting)
    )
      continue;
    const adopts = annotationOf(other, 'adopt') === 'true';
    const wish = { identity: heir.identity, place: { ...place, storageNamespace } };
    if (!areKin(heir, acting) && !(adopts && (await isCredible(wish, place, target)))) continue;
    const held = claimOf(other, ctx.tenancy)?.place;
    // Records that stay where they are need no handing over.
    const applied =
      storageNamespace === place.storageNamespace || (held !== undefined && collide(held, place));
    heirs.push({ owner: heir.owner, applied, declared: true, listed: false, current: true });
  }
  return heirs;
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

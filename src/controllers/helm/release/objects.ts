/** Ownership checks and metadata for a release's objects. Helm doesn't know about other owners. */

import { wantsToAdopt } from '../../../api/annotations.ts';
import { releaseFromLabels, releaseLabels } from '../../../api/generated-chart.ts';
import { mapLimited } from '../../../base/concurrency.ts';
import { Failure } from '../../../base/failure.ts';
import {
  CRD,
  formatRef,
  groupKindOf,
  type KubeObject,
  keyOf,
  type ObjectRef,
  refOf,
} from '../../../base/objects.ts';
import { hasStatus, unlessUnknownKind } from '../../../clients/kube/errors.ts';
import { HELM_CONTROLLER, helmConventions, withLabels } from '../../../engine/apply/conventions.ts';
import { idOf } from '../../../engine/apply/inventory.ts';
import { MAX_CONCURRENT_REQUESTS } from '../../../engine/apply/order.ts';
import { credibleClaims } from '../../../engine/apply/ownership/claims.ts';
import { checkOwnership, OwnershipConflict } from '../../../engine/apply/ownership/ownership-check.ts';
import { withObjectErrors } from '../../../engine/apply/ssa/errors.ts';
import { cleanUpPatch } from '../../../engine/apply/ssa/field-managers.ts';
import { parseManifest, withHelmMetadata } from '../../../engine/render/helm/manifest.ts';
import type { ProxyFilter } from '../../../engine/render/helm/runner/proxy-filter.ts';
import { guardedPatch } from '../../../runtime/guarded-write.ts';
import { type StoredRelease, testsOf } from './record.ts';
import type { Release } from './release.ts';
import { namespacesIn, refuseOtherTenantsNamespaces } from './target-namespace.ts';

/** Called for each object that the tenant may not read. */
type ForbiddenHandler = Pick<ProxyFilter, 'deny'>;

/** As Helm applies them: namespaced objects default to the release's namespace, and the last duplicate wins. */
export async function asHelmApplies(objects: readonly KubeObject[], release: Release): Promise<KubeObject[]> {
  const { place, target, ctx } = release;
  const applied = new Map<string, KubeObject>();
  for (const object of objects) {
    const resource = await unlessUnknownKind(target.kube.resolve(object));
    const namespace =
      resource?.namespaced === false ? undefined : object.metadata.namespace || place.namespace;
    const placed = { ...object, metadata: { ...object.metadata, namespace } };
    applied.set(idOf(refOf(placed)), withLabels(withHelmMetadata(placed, place), releaseLabels(ctx.self)));
  }
  return [...applied.values()];
}

/** The owner labels as `name=value,…`, for a flag or a selector. */
export function ownerLabelList(owner: { name: string; namespace: string }): string {
  return Object.entries(releaseLabels(owner))
    .map((pair) => pair.join('='))
    .join(',');
}

export function hasOwnerLabels({ metadata }: Pick<KubeObject, 'metadata'>, { ctx }: Release): boolean {
  const owner = releaseFromLabels(metadata);
  return owner !== undefined && keyOf(owner) === keyOf(ctx.self);
}

/**
 * Reads the objects that exist. One that the tenant can't read may have another owner, so it must not be
 * written: this throws, or with `filter` Helm fails only if it requests the object (a hook may never run).
 */
export async function liveObjects(
  refs: readonly ObjectRef[],
  { target }: Release,
  filter?: ForbiddenHandler,
): Promise<KubeObject[]> {
  const read = (ref: ObjectRef) =>
    target.kube.get(ref, { metadataOnly: groupKindOf(ref) !== CRD }).catch((error: unknown) => {
      if (!filter || !hasStatus(error, 403)) throw error;
      return filter.deny(ref, error);
    });
  const found = await mapLimited(refs, MAX_CONCURRENT_REQUESTS, (ref) =>
    withObjectErrors(ref, () => read(ref)),
  );
  return found.flatMap((object) => object ?? []);
}

/** Throws if Helm may not apply one of the objects. Returns the objects that exist. */
export async function admitObjects(
  refs: readonly ObjectRef[],
  release: Release,
  filter?: ForbiddenHandler,
): Promise<KubeObject[]> {
  const { self, target, run } = release;
  if (!target.cluster && refs.some((ref) => idOf(ref) === idOf(refOf(self)))) {
    const message = `the chart would replace ${formatRef(refOf(self))}, which installs it`;
    throw new Failure('ReleaseConflict', message, {
      fix: "Give the chart's HelmRelease another name or namespace",
      terminal: true,
    });
  }
  const declared = refs.filter((ref) => groupKindOf(ref) === 'Namespace').map(({ name }) => name);
  await refuseOtherTenantsNamespaces([...declared, ...namespacesIn(refs)], release);
  const listed = new Set(release.inventory.map(idOf));
  const adopt = wantsToAdopt(self);
  // A hook with only a generateName can't replace an object.
  const named = refs.filter(({ name }) => name !== '');
  const existing = await liveObjects(named, release, filter);
  for (const live of existing) {
    const id = idOf(refOf(live));
    const { displaced } = await checkOwnership(live, release, { adopt, listed: listed.has(id) });
    for (const owner of displaced) run.registry.revoke(owner, id);
  }
  return existing;
}

/** Returns a stored revision's hooks after checking their ownership: Helm deletes and recreates them to run them. */
export async function admitHooks(
  record: StoredRelease,
  verb: 'test' | 'rollback' | 'uninstall',
  filter: ProxyFilter,
  release: Release,
): Promise<ObjectRef[]> {
  if (verb !== 'test' && release.spec[verb]?.disableHooks) return [];
  const event = verb === 'uninstall' ? 'delete' : verb;
  const hooks =
    verb === 'test'
      ? testsOf(record, release.spec.test)
      : record.hooks.filter(({ events }) => events.some((name) => name.endsWith(event)));
  const objects = await parseManifest(hooks.map(({ manifest }) => manifest).join('\n---\n'));
  const refs = (await asHelmApplies(objects, release)).map(refOf);
  await admitObjects(refs, release, filter).catch((error: unknown) => {
    if (verb === 'test' || !(error instanceof OwnershipConflict)) throw error;
    // The usual fix is to change the chart, but that doesn't affect a stored revision.
    throw new Failure(error.reason, `the hook ${error.message}`, {
      fix: `To go on without hooks, set spec.${verb}.disableHooks`,
      cause: error,
    });
  });
  return refs;
}

/** Moves these managers' fields to ours, since server-side apply removes only its own manager's fields. */
export async function takeOverFields(
  existing: readonly KubeObject[],
  overriddenManagers: readonly string[],
  { target }: Release,
) {
  const conventions = { ...helmConventions, overriddenManagers };
  const patchFor = (live: KubeObject) => cleanUpPatch(live, live, conventions);
  await mapLimited(existing, MAX_CONCURRENT_REQUESTS, (live) =>
    withObjectErrors(refOf(live), () =>
      guardedPatch(target.kube, live, patchFor, { fieldManager: HELM_CONTROLLER }),
    ),
  );
}

/**
 * For a revision that was rendered without owner labels. An object shared with another owner keeps its labels.
 * Returns the objects that the tenant may not read.
 */
export async function addOwnerLabels(refs: readonly ObjectRef[], release: Release): Promise<ObjectRef[]> {
  const unreadable: ObjectRef[] = [];
  const patch = { metadata: { labels: releaseLabels(release.ctx.self) } };
  // Only objects that were read are patched, so unreadable ones can be skipped.
  for (const live of await admitObjects(refs, release, { deny: async (ref) => void unreadable.push(ref) })) {
    if (hasOwnerLabels(live, release)) continue;
    const claims = await credibleClaims(live, release);
    if (claims.some(({ labelled, owner }) => labelled && owner.kind === release.self.kind)) continue;
    await withObjectErrors(refOf(live), () =>
      release.target.kube.patch(refOf(live), 'merge', patch, { fieldManager: HELM_CONTROLLER }),
    );
  }
  return unreadable;
}

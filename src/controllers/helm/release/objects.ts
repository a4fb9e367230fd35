/** What Helm doesn't know of a release's objects: that they may have other owners. */
import { annotationOf } from '../../../api/annotations.ts';
import { labelledRelease, releaseLabels } from '../../../api/generated-chart.ts';
import { mapLimited } from '../../../base/concurrency.ts';
import { Failure } from '../../../base/failure.ts';
import { type KubeObject, keyOf, labelOf, type ObjectRef, refOf } from '../../../base/objects.ts';
import { hasStatus, UnknownKindError } from '../../../clients/kube/errors.ts';
import { withLabels } from '../../../engine/apply/conventions.ts';
import { idOf } from '../../../engine/apply/inventory.ts';
import { CRD, groupKindOf } from '../../../engine/apply/order.ts';
import { admit, OwnershipConflict } from '../../../engine/apply/ownership/admission.ts';
import { credibleClaims } from '../../../engine/apply/ownership/claims.ts';
import { about } from '../../../engine/apply/ssa/errors.ts';
import { cleanUpPatch } from '../../../engine/apply/ssa/field-managers.ts';
import type { Lens } from '../../../engine/render/helm/driver/lens.ts';
import { parseNamedHooks, withHelmMetadata } from '../../../engine/render/helm/manifest.ts';
import { guardedPatch } from '../../../runtime/guarded-write.ts';
import { CONTROLLER, helmConventions } from '../services.ts';
import { type StoredRelease, testsOf } from './record.ts';
import type { Release } from './release.ts';
import { refuseOthersGranted } from './target-namespace.ts';

const REQUESTS_AT_ONCE = 4;

/** Told of each object that the tenant may not read. */
type Barrier = Pick<Lens, 'bar'>;

/** As Helm sends them: in the release's namespace unless they name one or have none, and the last of namesakes. */
export async function asApplied(objects: readonly KubeObject[], release: Release): Promise<KubeObject[]> {
  const { place, target, ctx } = release;
  const applied = new Map<string, KubeObject>();
  for (const object of objects) {
    const resource = await target.kube.resolve(object).catch((error: unknown) => {
      if (!(error instanceof UnknownKindError)) throw error;
    });
    const namespace =
      resource?.namespaced === false ? undefined : object.metadata.namespace || place.namespace;
    const placed = { ...object, metadata: { ...object.metadata, namespace } };
    applied.set(idOf(refOf(placed)), withLabels(withHelmMetadata(placed, place), releaseLabels(ctx.self)));
  }
  return [...applied.values()];
}

export function hasOwnerLabels({ metadata }: Pick<KubeObject, 'metadata'>, { ctx }: Release): boolean {
  const owner = labelledRelease(metadata);
  return owner !== undefined && keyOf(owner) === keyOf(ctx.self);
}

/**
 * Those that exist. One that the tenant may not read could be anyone's, so nothing may write to it. With a lens that
 * fails only the run of Helm that needs the object, which a hook that never runs does not.
 */
export async function liveObjects(
  refs: readonly ObjectRef[],
  { target }: Release,
  lens?: Barrier,
): Promise<KubeObject[]> {
  const read = (ref: ObjectRef) =>
    target.kube.get(ref, { metadataOnly: groupKindOf(ref) !== CRD }).catch((error: unknown) => {
      if (!lens || !hasStatus(error, 403)) throw error;
      return lens.bar(ref, error);
    });
  const found = await mapLimited(refs, REQUESTS_AT_ONCE, (ref) => about(ref, () => read(ref)));
  return found.flatMap((object) => object ?? []);
}

/** Throws if Helm may not apply one of these. Returns those that exist. */
export async function admitAll(
  refs: readonly ObjectRef[],
  release: Release,
  lens?: Barrier,
): Promise<KubeObject[]> {
  const { self, target, run } = release;
  if (!target.cluster && refs.some((ref) => idOf(ref) === idOf(refOf(self)))) {
    throw new Failure(
      'ReleaseConflict',
      `the chart would replace ${labelOf(refOf(self))}, which installs it`,
      {
        fix: "Give the chart's HelmRelease another name or namespace",
        terminal: true,
      },
    );
  }
  const declared = refs.filter((ref) => groupKindOf(ref) === 'Namespace').map(({ name }) => name);
  await refuseOthersGranted([...declared, ...refs.flatMap(({ namespace }) => namespace ?? [])], release);
  const listed = new Set(release.inventory.map(idOf));
  const adopt = annotationOf(self, 'adopt') === 'true';
  const existing = await liveObjects(refs, release, lens);
  for (const live of existing) {
    const id = idOf(refOf(live));
    const { displaced } = await admit(live, release, { adopt, listed: listed.has(id) });
    for (const owner of displaced) run.registry.revoke(owner, id);
  }
  return existing;
}

/** For the hooks of a stored revision, which Helm deletes and makes again when it runs them. */
export async function admitHooks(
  record: StoredRelease,
  verb: 'test' | 'rollback' | 'uninstall',
  lens: Lens,
  release: Release,
): Promise<void> {
  if (verb !== 'test' && release.spec[verb]?.disableHooks) return;
  const event = verb === 'uninstall' ? 'delete' : verb;
  const hooks =
    verb === 'test'
      ? testsOf(record, release.spec.test)
      : record.hooks.filter(({ events }) => events.some((name) => name.endsWith(event)));
  const objects = await parseNamedHooks(hooks.map(({ manifest }) => manifest));
  await admitAll((await asApplied(objects, release)).map(refOf), release, lens).catch((error: unknown) => {
    if (verb === 'test' || !(error instanceof OwnershipConflict)) throw error;
    // The usual advice is to change the chart, which a stored revision does not follow.
    throw new Failure(error.reason, `the hook ${error.message}`, {
      fix: `To go on without hooks, set spec.${verb}.disableHooks`,
      cause: error,
    });
  });
}

/** Server-side apply drops only the fields of its own manager, so it is given those that Helm set under any name. */
export async function inheritFields(existing: readonly KubeObject[], { target }: Release): Promise<void> {
  const conventions = { ...helmConventions, overriddenManagers: ['helm'] };
  const patchFor = (live: KubeObject) => {
    const patch = cleanUpPatch(live, live, conventions);
    return patch && { ...patch };
  };
  await mapLimited(existing, REQUESTS_AT_ONCE, (live) =>
    about(refOf(live), () => guardedPatch(target.kube, live, patchFor, { fieldManager: CONTROLLER })),
  );
}

/**
 * For a revision that was rendered without them. An object that another owner shares keeps its labels.
 * Returns those that the tenant may not read.
 */
export async function addOwnerLabels(refs: readonly ObjectRef[], release: Release): Promise<ObjectRef[]> {
  const unread: ObjectRef[] = [];
  const patch = { metadata: { labels: releaseLabels(release.ctx.self) } };
  // It writes only to what was read, so it can pass over the rest.
  for (const live of await admitAll(refs, release, { bar: async (ref) => void unread.push(ref) })) {
    if (hasOwnerLabels(live, release)) continue;
    if (
      (await credibleClaims(live, release)).some(
        ({ labelled, owner }) => labelled && owner.kind === release.self.kind,
      )
    )
      continue;
    await about(refOf(live), () =>
      release.target.kube.patch(refOf(live), 'merge', patch, { fieldManager: CONTROLLER }),
    );
  }
  return unread;
}

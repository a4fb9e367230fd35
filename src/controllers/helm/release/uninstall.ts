import { asFailure, Failure, messageOf } from '../../../base/failure.ts';
import type { ObjectRef } from '../../../base/objects.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import { readNamespace } from '../../../engine/apply/namespaces/namespace-records.ts';
import type { DeletionCause } from '../../../engine/apply/ownership/decide.ts';
import { refuseIfDelayed } from '../../../engine/apply/spared.ts';
import { flagsFor } from '../../../engine/render/helm/driver/flags.ts';
import { Lens } from '../../../engine/render/helm/driver/lens.ts';
import { Superseded } from '../../../runtime/context.ts';
import { type Reason, remediating, shield, sweep } from './deletion.ts';
import { helm } from './helm.ts';
import { admitHooks } from './objects.ts';
import { objectsOf } from './observe.ts';
import { isHeldByHook, preDeleteHooksOf } from './record.ts';
import type { Release } from './release.ts';

const PROPAGATION = { background: 'Background', foreground: 'Foreground', orphan: 'Orphan' } as const;

/** Removes the release's objects: by Helm, and then by the inventory whatever Helm couldn't. What is kept stays listed. */
export async function uninstall(release: Release, cause: DeletionCause): Promise<void> {
  const { ctx, storage } = release;
  await ctx.confirmCurrent();
  const installation = async () => (await storage.list()).find(({ version }) => version === 1);
  const reason = cause === 'remediate' ? remediating(await installation(), release) : { cause };
  const abandoned = await uninstallByHelm(release, reason).then(
    () => false,
    (error: unknown) => goOnWithoutHelm(error, release),
  );
  // Also for what Helm has just deleted: a second delete with another policy would replace the first's.
  const propagationPolicy = PROPAGATION[release.spec.uninstall?.deletionPropagation ?? 'background'];
  const left = await outsideDeletedNamespaces(release);
  const { spared, remaining, failure } = await sweep(left, release, { ...reason, propagationPolicy });
  if (remaining.length > 0) release.recordInventory(remaining);
  else release.record({ inventory: undefined });
  if (failure)
    throw failure.within(`the release ${release.place.namespace}/${release.place.name}`, 'UninstallFailed');
  refuseIfDelayed(spared);
  if (abandoned) await closeRecords(release);
}

async function uninstallByHelm(release: Release, reason: Reason): Promise<void> {
  const { storage, spec, place } = release;
  const [latest] = await storage.list();
  if (!latest || (latest.status === 'uninstalled' && spec.uninstall?.keepHistory)) return;
  let record = await storage.read(latest);
  // The name has since been given to a release elsewhere.
  if (record.namespace !== place.namespace) return;
  if (latest.status === 'uninstalling' && preDeleteHooksOf(record).length > 0 && !isHeldByHook(record)) {
    // Helm would run them again on what an earlier try has half deleted, and forget that they passed.
    await storage.dropHookEvent(latest, 'pre-delete');
    record = await storage.read(latest);
  }
  const { refs } = await objectsOf(record, release);
  release.recordInventory([...refs, ...release.inventory]);
  const lens = new Lens(release.target.kube);
  await admitHooks(record, 'uninstall', lens, release);
  refuseIfDelayed(await shield(refs, lens, release, reason));
  await helm(release, { verb: 'uninstall', flags: flagsFor('uninstall', spec, true), lens });
}

async function isPastHooks({ storage, spec }: Release): Promise<boolean> {
  const [latest] = await storage.list();
  if (latest?.status !== 'uninstalling') return !latest || latest.status === 'uninstalled';
  return spec.uninstall?.disableHooks || !isHeldByHook(await storage.read(latest));
}

/** Throws while another try could still run the hooks that must come first. */
async function goOnWithoutHelm(error: unknown, release: Release): Promise<true> {
  const { ctx, place } = release;
  if (error instanceof Superseded || ctx.signal.aborted) throw error;
  const message = `Helm uninstall failed for release ${place.namespace}/${place.name}: ${messageOf(error)}`;
  const namespaces = new Set([
    place.namespace,
    place.storageNamespace,
    ...(release.target.cluster ? [] : [ctx.self.namespace]),
  ]);
  const isGoing = (await deletedOf([...namespaces], release)).size > 0;
  if (!isGoing && !(await isPastHooks(release))) {
    throw new Failure('UninstallFailed', message, {
      fix:
        asFailure(error, '').fix ??
        'Put right what Helm names. If a hook failed, delete its Job or Pod to run it again, or set spec.uninstall.disableHooks',
      cause: error,
    });
  }
  ctx.event('Warning', 'UninstallFailed', `${message}. Its objects are deleted by the inventory instead`);
  return true;
}

async function closeRecords(release: Release): Promise<void> {
  const { storage, spec, place } = release;
  if ((await deletedOf([place.storageNamespace], release)).size > 0) return;
  if (!spec.uninstall?.keepHistory) return storage.purge();
  const [latest] = await storage.list();
  if (latest) await storage.setStatus(latest, 'uninstalled', 'Uninstallation complete');
}

/** The rest goes with its namespace, as may have the tenant's right to delete it. */
async function outsideDeletedNamespaces(release: Release): Promise<ObjectRef[]> {
  const refs = release.inventory;
  const deleted = await deletedOf([...new Set(refs.flatMap(({ namespace }) => namespace ?? []))], release);
  return refs.filter(({ namespace = '' }) => !deleted.has(namespace));
}

async function deletedOf(namespaces: readonly string[], { target }: Release): Promise<Set<string>> {
  const deleted = new Set<string>();
  for (const name of namespaces) {
    // One that we may not read counts as present.
    const isDeleted = readNamespace(name, target.kube.as(undefined)).then(
      (live) => !live || live.metadata.deletionTimestamp,
    );
    if (await unlessForbidden(isDeleted)) deleted.add(name);
  }
  return deleted;
}

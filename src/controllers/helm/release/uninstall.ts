import { asFailure, Failure, messageOf } from '../../../base/failure.ts';
import { keyOf, type ObjectRef } from '../../../base/objects.ts';
import { unlessForbidden } from '../../../clients/kube/errors.ts';
import type { DeletionCause } from '../../../engine/apply/deletion/decide.ts';
import { throwIfDelayed } from '../../../engine/apply/deletion/skipped.ts';
import { readNamespace } from '../../../engine/apply/namespaces/namespace-records.ts';
import { helmFlags } from '../../../engine/render/helm/runner/flags.ts';
import { ProxyFilter } from '../../../engine/render/helm/runner/proxy-filter.ts';
import { Superseded } from '../../../runtime/context.ts';
import { eventMetadataOf } from './action-results.ts';
import {
  type DeletionOptions,
  hideProtectedObjects,
  pruneReleaseObjects,
  remediationOptions,
} from './deletion.ts';
import { describeSnapshot } from './history.ts';
import { admitHooks } from './objects.ts';
import { objectsOfRecord } from './observe.ts';
import { isBlockedByHook, preDeleteHooksOf } from './record.ts';
import type { Release } from './release.ts';
import { runHelmAction } from './run-action.ts';
import { namespacesIn } from './target-namespace.ts';

const PROPAGATION = { background: 'Background', foreground: 'Foreground', orphan: 'Orphan' } as const;

/** Deletes the release's objects with Helm, then the rest by the inventory. Kept objects stay listed. */
export async function uninstallRelease(release: Release, cause: DeletionCause): Promise<void> {
  const { ctx, storage } = release;
  await ctx.confirmCurrent();
  const installation = async () => (await storage.list()).find(({ version }) => version === 1);
  const reason = cause === 'remediate' ? remediationOptions(await installation(), release) : { cause };
  const helmFailed = await uninstallByHelm(release, reason).then(
    () => false,
    (error: unknown) => fallBackToInventory(error, release),
  );
  // Use Helm's policy: deleting an object again with another policy would override the first.
  const propagationPolicy = PROPAGATION[release.spec.uninstall?.deletionPropagation ?? 'background'];
  const left = await outsideDeletedNamespaces(release);
  const pruned = await pruneReleaseObjects(left, release, { ...reason, propagationPolicy });
  if (pruned.remaining.length > 0) release.recordInventory(pruned.remaining);
  else release.record({ inventory: undefined });
  if (pruned.failure) throw pruned.failure.wrap(`the release ${keyOf(release.place)}`, 'UninstallFailed');
  throwIfDelayed(pruned.skipped);
  if (helmFailed) await finalizeRecords(release);
}

/** What the events of an uninstall are about. An interrupted first install has no history. */
export function uninstallSubject({ status, place }: Release) {
  const [latest] = status.history ?? [];
  return latest
    ? { subject: describeSnapshot(latest), metadata: eventMetadataOf(latest) }
    : { subject: keyOf(place), metadata: {} };
}

async function uninstallByHelm(release: Release, reason: DeletionOptions): Promise<void> {
  const { storage, spec, place } = release;
  const [latest] = await storage.list();
  if (!latest || (latest.status === 'uninstalled' && spec.uninstall?.keepHistory)) return;
  let record = await storage.read(latest);
  // The name now belongs to a release in another namespace.
  if (record.namespace !== place.namespace) return;
  if (latest.status === 'uninstalling' && preDeleteHooksOf(record).length > 0 && !isBlockedByHook(record)) {
    // Otherwise Helm would rerun the hooks on a half-deleted release, and overwrite their successful result.
    await storage.dropHookEvent(latest, 'pre-delete');
    record = await storage.read(latest);
  }
  const { refs } = await objectsOfRecord(record, release);
  release.recordInventory([...refs, ...release.inventory]);
  const filter = new ProxyFilter(release.target.kube);
  await admitHooks(record, 'uninstall', filter, release);
  throwIfDelayed(await hideProtectedObjects(refs, filter, release, reason));
  await runHelmAction(release, { verb: 'uninstall', flags: helmFlags('uninstall', spec, true), filter });
}

async function isPastHooks({ storage, spec }: Release): Promise<boolean> {
  const [latest] = await storage.list();
  if (latest?.status !== 'uninstalling') return !latest || latest.status === 'uninstalled';
  return spec.uninstall?.disableHooks || !isBlockedByHook(await storage.read(latest));
}

/** Throws if a retry could still run the `pre-delete` hooks, which must run before anything is deleted. */
async function fallBackToInventory(error: unknown, release: Release): Promise<true> {
  const { ctx, place } = release;
  if (error instanceof Superseded || ctx.signal.aborted) throw error;
  const { subject, metadata } = uninstallSubject(release);
  const message = `Helm uninstall failed for release ${subject}: ${messageOf(error)}`;
  const namespaces = [place.namespace, place.storageNamespace];
  if (!release.target.cluster) namespaces.push(ctx.self.namespace);
  const isNamespaceDeleted = (await deletedNamespaces(namespaces, release)).size > 0;
  if (!isNamespaceDeleted && !(await isPastHooks(release))) {
    Object.assign(ctx.eventMetadata, metadata);
    throw new Failure('UninstallFailed', message, {
      fix:
        asFailure(error, '').fix ??
        'Fix the error that Helm reports. If a hook failed, delete its Job or Pod to run it again, or set spec.uninstall.disableHooks',
      cause: error,
    });
  }
  ctx.event(
    'Warning',
    'UninstallFailed',
    `${message}. Its objects are deleted by the inventory instead`,
    metadata,
  );
  return true;
}

async function finalizeRecords(release: Release): Promise<void> {
  const { storage, spec, place } = release;
  if ((await deletedNamespaces([place.storageNamespace], release)).size > 0) return;
  if (!spec.uninstall?.keepHistory) return storage.purge();
  const [latest] = await storage.list();
  if (latest) await storage.setStatus(latest, 'uninstalled', 'Uninstallation complete');
}

/** Other objects are deleted with their namespace, where the tenant's RBAC may already be gone. */
async function outsideDeletedNamespaces(release: Release): Promise<ObjectRef[]> {
  const refs = release.inventory;
  const deleted = await deletedNamespaces(namespacesIn(refs), release);
  return refs.filter(({ namespace = '' }) => !deleted.has(namespace));
}

async function deletedNamespaces(namespaces: readonly string[], { target }: Release): Promise<Set<string>> {
  const deleted = new Set<string>();
  for (const name of new Set(namespaces)) {
    // One that we may not read counts as present.
    const isDeleted = readNamespace(name, target.kube.as(undefined)).then(
      (live) => !live || live.metadata.deletionTimestamp,
    );
    if (await unlessForbidden(isDeleted)) deleted.add(name);
  }
  return deleted;
}

/** The annotation `create-namespace`, which also cleans up, and `install.createNamespace`, which never does. */
import { wantsNamespaces, wantsToAdopt } from '../../../api/annotations.ts';
import type { HelmRelease } from '../../../api/helm-release.ts';
import type { ObjectRef } from '../../../base/objects.ts';
import type { ApplyContext } from '../../../engine/apply/applied-state.ts';
import type { NamespaceManager } from '../../../engine/apply/namespaces/namespaces.ts';
import { recordRequested, requestedNamespaces } from '../../../engine/apply/namespaces/requested.ts';
import { actionTimeoutMs } from '../../../engine/render/helm/runner/flags.ts';
import type { Release } from './release.ts';

/** Returns the requested namespaces. Call before reading Helm's records, for which it grants the RBAC. */
export async function ensureTargetNamespace(release: Release): Promise<string[]> {
  const { self, spec, ctx, status, place, namespaces } = release;
  await refuseOtherTenantsNamespaces([place.namespace, place.storageNamespace], release);
  const annotated = wantsNamespaces(self);
  const isInstalled = status.inventory !== undefined && status.storageNamespace !== undefined;
  const wanted = (annotated || (spec.install?.createNamespace && !isInstalled)) && spec.targetNamespace;
  const { missing, made } = await namespaces.lookUp(wanted ? [wanted] : [], release);
  const current = annotated ? [...missing, ...made] : [];
  recordRequested(ctx, [...managedNamespaces(self), ...current]);
  for (const name of missing) {
    if (annotated) await ctx.persist();
    // Helm gives the namespaces that it creates this label, and network policies select by it.
    await namespaces.create(name, release, annotated ? {} : { cleanUp: false, labels: { name } });
  }
  return current;
}

function managedNamespaces(self: HelmRelease): string[] {
  return wantsNamespaces(self) ? requestedNamespaces(self.status) : [];
}

/** Call after the release is deployed: only then are the old revision's objects in other namespaces gone. */
export async function cleanUpUnusedNamespaces(release: Release, current: readonly string[]): Promise<void> {
  const { self, ctx, place, namespaces } = release;
  const inUse = namespacesIn(release.inventory);
  await cleanUpNamespaces(self, namespaces, release, [place.namespace, place.storageNamespace, ...inUse]);
  const awaited = managedNamespaces(self).filter((name) => name !== place.namespace && inUse.includes(name));
  recordRequested(ctx, [...current, ...awaited]);
}

export function namespacesIn(refs: readonly ObjectRef[]): string[] {
  return refs.flatMap(({ namespace }) => namespace ?? []);
}

/** Refuses a namespace that was granted to another tenant, who could read everything deployed to it. */
export function refuseOtherTenantsNamespaces(names: readonly string[], release: Release): Promise<void> {
  const adopt = wantsToAdopt(release.self);
  return release.namespaces.checkNotGrantedToOthers([...new Set(names)], release, { adopt });
}

/** Call after the release's objects have been removed from the namespaces. */
export async function cleanUpNamespaces(
  self: HelmRelease,
  namespaces: NamespaceManager,
  applyCtx: ApplyContext,
  inUse: readonly string[] = [],
): Promise<void> {
  for (const name of managedNamespaces(self))
    if (!inUse.includes(name))
      await namespaces.release(name, applyCtx, actionTimeoutMs('uninstall', self.spec));
}

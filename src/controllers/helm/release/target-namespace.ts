/** The annotation `create-namespace`, which also cleans up, and `install.createNamespace`, which never does. */
import { wantsNamespaces, wantsToAdopt } from '../../../api/annotations.ts';
import type { HelmRelease } from '../../../api/helm-release.ts';
import { recordRequested, requestedNamespaces } from '../../../engine/apply/namespaces/requested.ts';
import { actionTimeoutMs } from '../../../engine/render/helm/driver/flags.ts';
import type { HelmRun, Release } from './release.ts';

/** Returns the requested namespaces. Call before reading Helm's records, for which it grants the RBAC. */
export async function ensureTargetNamespace(release: Release): Promise<string[]> {
  const { self, spec, ctx, status, place, namespaces } = release;
  await refuseOtherTenantsNamespaces([place.namespace, place.storageNamespace], release);
  const requested = wantsNamespaces(self) ? requestedNamespaces(self.status) : [];
  const isInstalled = status.inventory !== undefined && status.storageNamespace !== undefined;
  const wanted =
    wantsNamespaces(self) || (spec.install?.createNamespace && !isInstalled)
      ? spec.targetNamespace
      : undefined;
  const { missing, made } = await namespaces.lookUp(wanted ? [wanted] : [], release);
  const current = wantsNamespaces(self) ? [...missing, ...made] : [];
  recordRequested(ctx, [...requested, ...current]);
  for (const name of missing) {
    if (wantsNamespaces(self)) await ctx.persist();
    // Helm gives the namespaces that it creates this label, and network policies select by it.
    await namespaces.create(name, release, wantsNamespaces(self) ? {} : { cleanUp: false, labels: { name } });
  }
  return current;
}

/** Call after the release is deployed: only then are the old revision's objects in other namespaces gone. */
export async function cleanUpUnusedNamespaces(release: Release, current: readonly string[]): Promise<void> {
  const { self, ctx, place, inventory } = release;
  const inUse = [
    place.namespace,
    place.storageNamespace,
    ...inventory.flatMap(({ namespace }) => namespace ?? []),
  ];
  await cleanUpNamespaces(self, release, inUse);
  const awaited = wantsNamespaces(self)
    ? requestedNamespaces(self.status).filter((name) => name !== place.namespace)
    : [];
  recordRequested(ctx, [
    ...current,
    ...awaited.filter((name) => inventory.some(({ namespace }) => namespace === name)),
  ]);
}

/** Refuses a namespace that was granted to another tenant, who could read everything deployed to it. */
export function refuseOtherTenantsNamespaces(names: readonly string[], release: Release): Promise<void> {
  const adopt = wantsToAdopt(release.self);
  return release.namespaces.checkNotGrantedToOthers([...new Set(names)], release, { adopt });
}

/** Call after the release's objects have been removed from the namespaces. */
export async function cleanUpNamespaces(
  self: HelmRelease,
  run: HelmRun,
  inUse: readonly string[] = [],
): Promise<void> {
  for (const name of wantsNamespaces(self) ? requestedNamespaces(self.status) : []) {
    if (!inUse.includes(name))
      await run.namespaces.release(name, run, actionTimeoutMs('uninstall', self.spec));
  }
}

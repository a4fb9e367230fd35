/** The annotation `create-namespace`, which also cleans up, and `install.createNamespace`, which never does. */
import { annotationOf } from '../../../api/annotations.ts';
import type { HelmRelease } from '../../../api/helm-release.ts';
import { recordRequested, requestedNamespaces } from '../../../engine/apply/namespaces/namespaces.ts';
import { timeoutMsOf } from '../../../engine/render/helm/driver/flags.ts';
import type { Release, Run } from './release.ts';

function asks(self: HelmRelease): boolean {
  return annotationOf(self, 'create-namespace') === 'true';
}

/** Before Helm's records are read: a tenant has no rights in a namespace until it is granted. Returns those that it asks for. */
export async function provideNamespace(release: Release): Promise<string[]> {
  const { self, spec, ctx, status, place, namespaces } = release;
  await refuseOthersGranted([place.namespace, place.storageNamespace], release);
  const requested = asks(self) ? requestedNamespaces(self.status) : [];
  const isInstalled = status.inventory !== undefined && status.storageNamespace !== undefined;
  const wanted =
    asks(self) || (spec.install?.createNamespace && !isInstalled) ? spec.targetNamespace : undefined;
  const { missing, made } = await namespaces.survey(wanted ? [wanted] : [], release);
  const current = asks(self) ? [...missing, ...made] : [];
  recordRequested(ctx, [...requested, ...current]);
  for (const name of missing) {
    if (asks(self)) await ctx.persist();
    // Helm gives the namespaces that it creates this label, and network policies select by it.
    await namespaces.create(name, release, asks(self) ? {} : { cleanUp: false, labels: { name } });
  }
  return current;
}

/** Once the release is deployed, since what an earlier one left in another namespace is deleted only then. */
export async function leaveOtherNamespaces(release: Release, current: readonly string[]): Promise<void> {
  const { self, ctx, place, inventory } = release;
  const inUse = [
    place.namespace,
    place.storageNamespace,
    ...inventory.flatMap(({ namespace }) => namespace ?? []),
  ];
  await releaseNamespaces(self, release, inUse);
  const awaited = asks(self)
    ? requestedNamespaces(self.status).filter((name) => name !== place.namespace)
    : [];
  recordRequested(ctx, [
    ...current,
    ...awaited.filter((name) => inventory.some(({ namespace }) => namespace === name)),
  ]);
}

/** A tenant that was granted a namespace first could read all that lands in it. */
export function refuseOthersGranted(names: readonly string[], release: Release): Promise<void> {
  const adopt = annotationOf(release.self, 'adopt') === 'true';
  return release.namespaces.refuseOthersGranted([...new Set(names)], release, { adopt });
}

/** Call once the release has left them. */
export async function releaseNamespaces(
  self: HelmRelease,
  run: Run,
  inUse: readonly string[] = [],
): Promise<void> {
  for (const name of asks(self) ? requestedNamespaces(self.status) : []) {
    if (!inUse.includes(name)) await run.namespaces.release(name, run, timeoutMsOf('uninstall', self.spec));
  }
}

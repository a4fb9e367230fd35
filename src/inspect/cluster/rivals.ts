/** The running programs for which Fairlead stands by, as a user's command can see them. */
import { Application } from '../../api/application.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import { unlessUnknownKind } from '../../clients/kube/errors.ts';
import type { DescribedRival } from '../../runtime/standby.ts';
import { watchRunningFlux } from './flux-watch.ts';
import { findRunningUpdaters, UPDATED_KINDS, watchRunningUpdaters } from './image-updater/running.ts';
import { findRunningFlux } from './running-flux.ts';

/** A command doesn't know the instance's flag, so this is its default. */
const argocdNamespace = 'argocd';

async function hasApplications(kube: KubeClient): Promise<boolean> {
  return (await unlessUnknownKind(kube.resolve(Application))) !== undefined;
}

export async function findRivals(
  kube: KubeClient,
  namespaces: readonly string[],
  kinds: readonly string[],
): Promise<DescribedRival[]> {
  const [flux, updaters] = await Promise.all([
    findRunningFlux(kube, namespaces),
    kinds.some((kind) => UPDATED_KINDS.includes(kind))
      ? findRunningUpdaters(kube, { argocdNamespace, namespaces })
      : undefined,
  ]);
  return [...flux.controllers, ...(updaters?.rivals ?? [])];
}

/** Calls `onChange` with them now, and whenever they may have changed. Resolves when the client's signal aborts. */
export async function watchRivals(
  kube: KubeClient,
  namespaces: readonly string[],
  onChange: (rivals: readonly DescribedRival[]) => void,
): Promise<void> {
  const latest: Record<'flux' | 'updaters', readonly DescribedRival[]> = { flux: [], updaters: [] };
  const report = (program: keyof typeof latest, rivals: readonly DescribedRival[]) => {
    latest[program] = rivals;
    onChange([...latest.flux, ...latest.updaters]);
  };
  const followFlux = async () => {
    for await (const { controllers } of watchRunningFlux(kube, namespaces)) report('flux', controllers);
  };
  const followUpdaters = async () => {
    // The caller's own watches report an API server that fails.
    if (!(await hasApplications(kube).catch(() => false))) return;
    for await (const { rivals } of watchRunningUpdaters(kube, { argocdNamespace, namespaces }))
      report('updaters', rivals);
  };
  await Promise.all([followFlux(), followUpdaters()]);
}

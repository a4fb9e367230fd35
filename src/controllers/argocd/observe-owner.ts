import { ApplicationSet } from '../../api/application.ts';
import { HelmRelease } from '../../api/helm-release.ts';
import { Kustomization } from '../../api/kustomization.ts';
import { listAt, valueAt } from '../../base/json.ts';
import type { KubeObject, ObjectName } from '../../base/objects.ts';
import type { Owner } from '../../engine/argocd/undoer.ts';
import type { Watchable } from '../../runtime/caches.ts';
import type { AppRun } from './app-run.ts';
import { watchedApplications } from './watched-applications.ts';

/** Only the generation is needed. With the status goes most of an ApplicationSet. */
const watchedSets: Watchable = { ...ApplicationSet, metadataOnly: true };

const types = {
  Application: watchedApplications,
  ApplicationSet: watchedSets,
  Kustomization,
  HelmRelease,
} satisfies Record<Owner['kind'], Watchable>;

/**
 * Something that changes when the owner could stop undoing a write, and then wakes the Application. Undefined if
 * the owner can't be read. A tenant can name any owner, and so must not learn from this when another's changes.
 */
export async function observeOwner({ app, ctx }: AppRun, owner: Owner): Promise<unknown> {
  const { allowed } = await ctx.decide(owner, { use: 'status' });
  const isParent = owner.kind === 'Application';
  if (!allowed && !isParent) return undefined;
  const view = isParent
    ? parentView(allowed ? undefined : { name: app.name, namespace: app.namespace })
    : versionOf;
  return ctx.observations.one<unknown>(types[owner.kind], owner, view).catch(() => undefined);
}

function versionOf(owner: KubeObject | undefined): unknown {
  return owner && [owner.metadata.uid, owner.metadata.generation];
}

/** With `child`, only a parent that lists it among its resources is seen. */
function parentView(child: ObjectName | undefined) {
  return (parent: KubeObject | undefined): unknown => {
    const isListed = listAt(parent, 'status', 'resources').some(
      (one) => valueAt(one, 'name') === child?.name && valueAt(one, 'namespace') === child?.namespace,
    );
    if (!parent || (child && !isListed)) return undefined;
    // Without self-healing, a parent undoes a write once for each of its syncs, which is no fight.
    const heals = valueAt(parent.spec, 'syncPolicy', 'automated', 'selfHeal') === true;
    return [parent.spec, !heals && valueAt(parent, 'status', 'operationState', 'startedAt')];
  };
}

import type { SelectableApp } from '../../api/application-refs.ts';
import { ImageUpdater } from '../../api/image-updater.ts';
import { unlessThrows } from '../../base/failure.ts';
import type { KubeObject } from '../../base/objects.ts';
import { claimOf, rankClaims, type UpdaterClaim } from '../../engine/argocd/updater-claims.ts';
import type { RunContext } from '../../runtime/context.ts';

/** Not a closure inside the run, because the view outlives the run and would keep it in memory. */
function claimView(app: SelectableApp) {
  // An invalid ImageUpdater reports that in its own status, and must not block other Applications.
  return (object: KubeObject) => unlessThrows(() => claimOf(object, app));
}

/** The ImageUpdater that handles an Application. */
export async function winningClaim(app: SelectableApp, ctx: RunContext): Promise<UpdaterClaim | undefined> {
  const { name, namespace, labels } = app;
  const claims = await ctx.observations.all(ImageUpdater, undefined, claimView({ name, namespace, labels }));
  for (const claim of rankClaims(claims, app)) {
    if ((await ctx.decide(ctx.self, { use: 'write', from: claim.updater })).allowed) return claim;
  }
  return undefined;
}

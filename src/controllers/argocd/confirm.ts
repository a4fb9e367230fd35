import { ImageUpdater } from '../../api/image-updater.ts';
import { canonicalJson } from '../../base/digest.ts';
import { type KubeObject, refOf, refTo } from '../../base/objects.ts';
import { parseApplication } from '../../engine/argocd/application.ts';
import { claimOf } from '../../engine/argocd/updater-claims.ts';
import { Superseded } from '../../runtime/context.ts';
import type { AppRun } from './app-run.ts';
import { updaterMetadataOf } from './watched-applications.ts';

/** Throws Superseded if the settings or sources changed, since the versions, renders and rights came from them. */
export function requireSameInputs(latest: KubeObject, { object }: AppRun): void {
  if (latest !== object && inputsOf(latest) !== inputsOf(object)) throw new Superseded();
}

function inputsOf(object: KubeObject): string {
  const { project, sources } = parseApplication(object);
  return canonicalJson([
    updaterMetadataOf(object),
    project,
    sources.map(({ type: _reported, ...source }) => source),
  ]);
}

/**
 * Ends the run unless the Application's ImageUpdater, its AppProject, the requests on its report, the Secrets that it
 * names and the Grants still are what the write was planned with. The next run reports a refusal or a suspension.
 */
export async function confirmWrite({ object, claim, ctx }: AppRun): Promise<void> {
  const [updater, areCurrent] = await Promise.all([
    claim && ctx.kube.get(refTo(ImageUpdater, claim.updater)),
    ctx.observations.areCurrent(),
    ctx.confirmAccess(),
  ]);
  const version = updater && claimOf(updater, object.metadata)?.version;
  if (!areCurrent || version !== claim?.version) throw new Superseded();
}

/** As `confirmWrite`, and for the Application too: unlike a patch, a push isn't guarded by its resourceVersion. */
export async function confirmPush(run: AppRun): Promise<void> {
  const [application] = await Promise.all([run.ctx.kube.get(refOf(run.object)), confirmWrite(run)]);
  if (!application) throw new Superseded();
  requireSameInputs(application, run);
}

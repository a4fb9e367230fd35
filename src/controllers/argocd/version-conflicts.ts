import { Failure } from '../../base/failure.ts';
import { keyOf } from '../../base/objects.ts';
import { describeLocation } from '../../engine/argocd/image-location.ts';
import type { Conflict } from '../../engine/argocd/place-claims.ts';
import { formatVersion } from '../../engine/images/fields/image-field.ts';
import type { AppRun } from './app-run.ts';

/** Another tenant's name and version are only in the log. */
export async function conflictFailure(
  { target, claim }: Conflict,
  { app, settings, ctx }: AppRun,
): Promise<Failure> {
  const { allowed } = await ctx.decide(claim.application, { use: 'status' });
  // In Argo CD's namespace, only the project tells teams apart.
  const isHidden =
    !allowed ||
    (settings.multiTenant && app.namespace === settings.namespace && claim.project !== app.project);
  const other = `the Application ${keyOf(claim.application)} wants ${formatVersion(claim.version)}`;
  if (isHidden) ctx.log.info({}, `${describeLocation(target)} is left alone, since ${other} there`);
  return new Failure(
    'VersionConflict',
    `the Application ${keyOf(app)} wants ${formatVersion(target.version)} for ${describeLocation(target)}, but ${isHidden ? "another tenant's Application wants another version" : other} there`,
    { fix: 'Give them the same constraint, filters and strategy, or a file each', terminal: true },
  );
}

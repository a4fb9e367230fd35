import { hasDryRunAnnotation } from '../../api/annotations.ts';
import { describeLocation, type ImageChange } from '../../engine/argocd/image-location.ts';
import type { AppRun } from './app-run.ts';
import { describeChange } from './update-result.ts';

/** No annotation turns off the dry run of an instance or of an ImageUpdater. */
export function isDryRun({
  settings,
  object,
  claim,
}: Pick<AppRun, 'settings' | 'object' | 'claim'>): boolean {
  return settings.dryRun || hasDryRunAnnotation(object) || claim?.isDryRun === true;
}

/** Reports changes in place of writing them. `how` says how they would be written. */
export function reportDryRun(
  { result }: AppRun,
  changes: readonly ImageChange[],
  how = 'in the Application',
): void {
  for (const change of changes) {
    const message = `Would set ${describeChange(change)}, ${how}`;
    const state = { phase: 'WouldUpdate', location: describeLocation(change), message } as const;
    Object.assign(result.image(change.followed.label), state);
    result.notices.push({ reason: 'WouldUpdate', message });
  }
}

import type { UpdateConfig } from '../../api/application-annotations.ts';
import { parseApplication } from '../../engine/argocd/application.ts';
import { parseFollowedImage } from '../../engine/argocd/followed-image.ts';
import { parseWriteBackMethod } from '../../engine/argocd/write-back-method.ts';
import type { AppRun } from './app-run.ts';
import { followPushes } from './refresh.ts';
import { judgeRollouts } from './rollouts.ts';
import { labelOf } from './update-result.ts';
import { writeToApplication } from './write-application.ts';
import { writeToGit } from './write-git.ts';

export async function updateApplication(parts: Omit<AppRun, 'app'>, config: UpdateConfig): Promise<void> {
  const run = { ...parts, app: parseApplication(parts.object) };
  const images = await run.result.attemptEach(config.images, labelOf, parseFollowedImage);
  const method = parseWriteBackMethod(config.writeBack.method);
  followPushes(run);
  const held =
    method.type === 'git'
      ? await writeToGit(run, images, method, config.writeBack.gitConfig ?? {})
      : await writeToApplication(run, images);
  await judgeRollouts(run, held);
}

import type { UpdateConfig } from '../../api/application-annotations.ts';
import type { UpdaterImage } from '../../api/image-updater.ts';
import type { AppRun } from './app-run.ts';
import { parseApplication } from './application.ts';
import { parseFollowedImage } from './followed-image.ts';
import { writeToApplication } from './write-application.ts';
import { parseWriteBackMethod } from './write-back-method.ts';
import { writeToGit } from './write-git.ts';

export async function updateApplication(parts: Omit<AppRun, 'app'>, config: UpdateConfig): Promise<void> {
  const run = { ...parts, app: parseApplication(parts.object) };
  const subjectOf = ({ alias, imageName }: UpdaterImage) => alias || imageName;
  const images = await run.result.attemptEach(config.images, subjectOf, parseFollowedImage);
  const method = parseWriteBackMethod(config.writeBack.method);
  if (method.type === 'git') await writeToGit(run, images, method, config.writeBack.gitConfig ?? {});
  else await writeToApplication(run, images);
}

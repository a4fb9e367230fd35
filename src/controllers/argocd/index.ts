import type { Mirrors } from '../../base/mirrors.ts';
import type { GitCache } from '../../clients/git/cache.ts';
import type { GitWriteQueue } from '../../engine/writeback/write-queue.ts';
import type { Environment } from '../../runtime/environment.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { watchedApplications } from './application.ts';
import { applications } from './application-loop.ts';
import { Gathering } from './gathering.ts';
import { imageUpdaters } from './image-updaters.ts';
import { Reports } from './reports.ts';
import { type ArgoFlags, argoSettings } from './settings.ts';

export { hasImageList, readAnnotations } from './annotations.ts';
export { entryFor, imagesOf, otherNamespacesOf } from './claims.ts';
export { followedImage } from './followed-image.ts';
export type { ArgoFlags } from './settings.ts';

interface Services {
  flags: ArgoFlags;
  env: Environment;
  mirrors: Mirrors;
  git: GitCache;
  writes: GitWriteQueue;
}

export function loops({ flags, env, mirrors, git, writes }: Services): LoopDefinition[] {
  const settings = argoSettings(flags, mirrors);
  const reports = new Reports();
  const services = {
    git,
    writes,
    gathering: new Gathering(),
    applications: env.caches.of(watchedApplications),
  };
  return [applications(settings, reports, services), imageUpdaters(settings, reports, env.settings)];
}

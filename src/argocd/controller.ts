import type { Mirrors } from '../base/mirrors.ts';
import type { GitWriteQueue } from '../edit/write-queue.ts';
import type { GitCache } from '../git/cache.ts';
import type { Environment } from '../runtime/environment.ts';
import type { LoopDefinition } from '../runtime/loop.ts';
import { watchedApplications } from './application.ts';
import { applications } from './application-loop.ts';
import { Gathering } from './gathering.ts';
import { imageUpdaters } from './image-updaters.ts';
import { Reports } from './reports.ts';
import { type ArgoFlags, argoSettings } from './settings.ts';

interface Services {
  flags: ArgoFlags;
  env: Environment;
  mirrors: Mirrors;
  git: GitCache;
  writes: GitWriteQueue;
}

export function argoLoops({ flags, env, mirrors, git, writes }: Services): LoopDefinition[] {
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

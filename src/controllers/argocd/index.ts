import { ApplicationReport } from '../../api/application-report.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import type { GitCache } from '../../clients/git/cache.ts';
import { PushBatcher } from '../../engine/writeback/push-batcher.ts';
import type { GitWriteQueue } from '../../engine/writeback/write-queue.ts';
import type { Environment } from '../../runtime/environment.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { applicationLoop } from './application-loop.ts';
import { imageUpdaters } from './image-updaters.ts';
import { orphanedReportsLoop, ReportWriter } from './report-writer.ts';
import { ReportStore } from './reports.ts';
import { type ArgoFlags, argoSettings } from './settings.ts';
import { watchedApplications } from './watched-applications.ts';

export type { ArgoFlags } from './settings.ts';

interface ArgoServices {
  flags: ArgoFlags;
  env: Environment;
  mirrors: Mirrors;
  git: GitCache;
  writes: GitWriteQueue;
}

export function loops({ flags, env, mirrors, git, writes }: ArgoServices): LoopDefinition[] {
  const settings = argoSettings(flags, mirrors);
  const reports = new ReportStore();
  const writer = new ReportWriter(env.caches.of(ApplicationReport));
  const applications = env.caches.of(watchedApplications);
  return [
    applicationLoop({ settings, git, writes, batcher: new PushBatcher(), applications }, reports, writer),
    orphanedReportsLoop,
    imageUpdaters(settings, reports, env.settings),
  ];
}

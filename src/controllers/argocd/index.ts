import type { RequestListener } from 'node:http';
import { hasDryRunAnnotation } from '../../api/annotations.ts';
import { ApplicationReport } from '../../api/application-report.ts';
import type { Mirrors } from '../../base/mirrors.ts';
import type { KubeObject } from '../../base/objects.ts';
import type { GitCache } from '../../clients/git/cache.ts';
import { PlaceClaims } from '../../engine/argocd/place-claims.ts';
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
import { serveWebhooks, type WebhookFlags } from './webhooks/index.ts';

export type { ArgoFlags } from './settings.ts';
export type { WebhookFlags } from './webhooks/index.ts';
export { watchedApplications };

interface ArgoServices {
  flags: ArgoFlags & WebhookFlags;
  env: Environment;
  mirrors: Mirrors;
  git: GitCache;
  writes: GitWriteQueue;
  webhookListener?: { handler: RequestListener } | undefined;
}

export function loops({ flags, env, mirrors, git, writes, webhookListener }: ArgoServices): LoopDefinition[] {
  const settings = argoSettings(flags, mirrors);
  const followers = webhookListener && serveWebhooks(webhookListener, flags, settings, env.log);
  const reports = new ReportStore();
  const writer = new ReportWriter(env.caches.of(ApplicationReport));
  const applications = env.caches.of(watchedApplications);
  const updaters = imageUpdaters(settings, reports, env.settings);
  return [
    applicationLoop(
      {
        settings,
        followers,
        git,
        writes,
        batcher: new PushBatcher(),
        places: new PlaceClaims(),
        applications,
      },
      reports,
      writer,
    ),
    orphanedReportsLoop,
    // An Image Updater that runs beside a dry run owns the status and the finalizer of an ImageUpdater.
    ...(settings.dryRun ? [] : [{ ...updaters, handles: (one: KubeObject) => !hasDryRunAnnotation(one) }]),
  ];
}

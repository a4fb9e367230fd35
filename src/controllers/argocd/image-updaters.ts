import { Application } from '../../api/application.ts';
import { matchingApplicationRef } from '../../api/application-refs.ts';
import { ImageUpdater } from '../../api/image-updater.ts';
import { groupBy } from '../../base/collections.ts';
import { splitFix } from '../../base/failure.ts';
import { type KubeObject, keyOf } from '../../base/objects.ts';
import { pluralize, shortList } from '../../base/text.ts';
import { formatDuration } from '../../dialects/duration.ts';
import { claimVersionOf } from '../../engine/argocd/updater-claims.ts';
import type { RunContext } from '../../runtime/context.ts';
import { type RuntimeSettings, runsHere } from '../../runtime/environment.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { progressing, ready, waiting } from '../../runtime/outcome.ts';
import { defineReconciler } from '../../runtime/reconciler.ts';
import { requireNamespaceAccess } from './namespace-access.ts';
import type { ApplicationReport, ReportStore } from './reports.ts';
import type { ArgoSettings } from './settings.ts';
import { validate } from './validate.ts';
import { FIELD_MANAGER, watchedApplications } from './watched-applications.ts';

/** Argo CD Image Updater adds this finalizer, and nothing else would remove it. */
const UPSTREAM_FINALIZER = 'resources-finalizer.argocd-image-updater.argoproj.io';
const MAX_RECENT_UPDATES = 50;

/** An ImageUpdater only reports. Each Application does its own work, so that it is handled once. */
export function imageUpdaters(
  settings: ArgoSettings,
  reports: ReportStore,
  instance: RuntimeSettings,
): LoopDefinition {
  const subscription = defineMemory<{ wake?: () => void }>(
    () => ({}),
    ({ wake }) => wake && reports.unsubscribe(wake),
  );

  return defineReconciler(ImageUpdater, {
    controller: FIELD_MANAGER,
    interval: () => formatDuration(settings.intervalMs),
    finalizer: UPSTREAM_FINALIZER,
    needsFinalizer: () => false,
    validate,

    async reconcile(updater, ctx) {
      const selected = await selectedApplications(updater, instance, ctx);
      ctx.memory(subscription).wake = ctx.wake;
      const all = reports.subscribe(selected.map(keyOf), ctx.wake);
      const isMine = (report: ApplicationReport) => report.updater === keyOf(ctx.self);
      const current = all
        .filter((report) => report !== undefined)
        .filter((report) => !isMine(report) || report.version === claimVersionOf(updater));
      if (current.length < all.length) return progressing('Checking the Applications');

      const mine = current.filter(isMine);
      ctx.record(statusOf(mine));
      // Image Updater sets it, and it would keep its last value for good.
      ctx.clearCondition('Error');
      await requireNamespaceAccess(updater, selected, ctx);
      const problems = mine.flatMap(({ application, problems }) =>
        problems.map((one) => ({ ...one, message: `${application}: ${one.message}` })),
      );
      for (const { grant } of problems) if (grant) ctx.suggestedGrants.push(grant);
      // Each is already a Warning on its Application, which also retries.
      if (problems[0]) {
        const messages = problems.map(({ message }) => message);
        const { message, fix } = splitFix(shortList(messages, 3, '; '), problems.at(-1)?.fix);
        return waiting(problems[0].reason, message, { fix, quiet: true });
      }
      const handledElsewhere = current
        .filter((report) => !isMine(report))
        .map(({ application, updater: by }) => `${application} by ${by}`);
      const overlap =
        handledElsewhere.length > 0 ? `; another ImageUpdater handles ${shortList(handledElsewhere)}` : '';
      return ready(
        `Following ${pluralize(countImages(mine), 'image')} in ${pluralize(mine.length, 'Application')}${overlap}`,
        { reason: 'ReconcileSucceeded' },
      );
    },
  });
}

function selectionView(updater: ImageUpdater, settings: RuntimeSettings) {
  return (object: KubeObject) => {
    const { metadata } = object;
    const { name, namespace = '', deletionTimestamp } = metadata;
    const isOurs = !deletionTimestamp && runsHere(object, settings);
    return isOurs && matchingApplicationRef(updater, metadata)
      ? { kind: Application.kind, name, namespace }
      : undefined;
  };
}

/** The selected Applications that the ImageUpdater may write to. The others are not revealed to it. */
async function selectedApplications(updater: ImageUpdater, instance: RuntimeSettings, ctx: RunContext) {
  const view = selectionView(updater, instance);
  const allowed = [];
  for (const app of await ctx.observations.all(watchedApplications, undefined, view)) {
    if ((await ctx.decide(app, { use: 'write' })).allowed) allowed.push(app);
  }
  return allowed;
}

function countImages(appReports: readonly ApplicationReport[]): number {
  return appReports.reduce((sum, { images }) => sum + images, 0);
}

function statusOf(appReports: readonly ApplicationReport[]): ImageUpdater['status'] {
  const updates = appReports
    .flatMap(({ updates }) => updates)
    .sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
  const groups = groupBy(updates, ({ alias, image, newVersion }) => [alias, image, newVersion].join(' '));
  const recent = [...groups.values()].map((same) => ({ ...same[0], applicationsUpdated: same.length }));
  return {
    applicationsMatched: appReports.length,
    imagesManaged: countImages(appReports),
    lastCheckedAt: appReports
      .map(({ checkedAt }) => checkedAt)
      .sort()
      .at(-1),
    // After a restart no updates are in memory, so the stored ones are kept.
    ...(updates[0] && {
      lastUpdatedAt: updates[0].updatedAt,
      recentUpdates: recent.slice(0, MAX_RECENT_UPDATES),
    }),
  };
}

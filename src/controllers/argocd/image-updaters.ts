import { Application } from '../../api/application.ts';
import { ImageUpdater } from '../../api/image-updater.ts';
import { matchesSelector } from '../../api/selectors.ts';
import { type KubeObject, keyOf } from '../../base/objects.ts';
import { count, some } from '../../base/text.ts';
import { formatDuration } from '../../dialects/duration.ts';
import { matchesPattern } from '../../dialects/patterns.ts';
import type { RunContext } from '../../runtime/context.ts';
import { type RuntimeSettings, runsHere } from '../../runtime/environment.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { progressing, ready, waiting } from '../../runtime/outcome.ts';
import { defineReconciler } from '../../runtime/reconciler.ts';
import { watchedApplications } from './application.ts';
import { entryFor, otherNamespacesOf, versionOf } from './claims.ts';
import { requireAccess } from './namespace-access.ts';
import type { Report, Reports } from './reports.ts';
import type { ArgoSettings } from './settings.ts';
import { FIELD_MANAGER } from './write-application.ts';

/** Argo CD Image Updater leaves it, and nothing else would ever remove it. */
const UPSTREAM_FINALIZER = 'resources-finalizer.argocd-image-updater.argoproj.io';
const MOST_RECENT_UPDATES = 50;

type Outcome = Report & { application: string };

/** An ImageUpdater only reports. Each Application does its own work, so that it is handled once. */
export function imageUpdaters(
  settings: ArgoSettings,
  reports: Reports,
  instance: RuntimeSettings,
): LoopDefinition {
  const reading = defineMemory<{ wake?: () => void }>(
    () => ({}),
    ({ wake }) => wake && reports.stopReading(wake),
  );

  return defineReconciler(ImageUpdater, {
    controller: FIELD_MANAGER,
    interval: () => formatDuration(settings.intervalMs),
    finalizer: UPSTREAM_FINALIZER,
    needsFinalizer: () => false,

    async reconcile(updater, ctx) {
      const selected = await selectedBy(updater, instance, ctx);
      ctx.memory(reading).wake = ctx.wake;
      const all = reports
        .read(selected.map(keyOf), ctx.wake)
        .map((report, index) => report && { ...report, application: keyOf(selected[index] ?? ctx.self) });
      const isMine = (report: Report) => report.by === keyOf(ctx.self);
      const current = all
        .filter((report) => report !== undefined)
        .filter((report) => !isMine(report) || report.version === versionOf(updater));
      if (current.length < all.length) return progressing('Checking the Applications');

      const mine = current.filter(isMine);
      ctx.record(statusOf(mine));
      await requireAccess(updater, selected, ctx);
      const problems = mine.flatMap(({ application, problems }) =>
        problems.map((one) => ({ ...one, message: `${application}: ${one.message}` })),
      );
      // Each is already a Warning on its Application, which also retries.
      if (problems[0])
        return waiting(
          problems[0].reason,
          some(
            problems.map(({ message }) => message),
            3,
            '; ',
          ),
          { quiet: true },
        );
      const lost = current
        .filter((report) => !isMine(report))
        .map(({ application, by }) => `${application} by ${by}`);
      const overlap = lost.length > 0 ? `; another ImageUpdater handles ${some(lost)}` : '';
      return ready(
        `Following ${count(imagesIn(mine), 'image')} in ${count(mine.length, 'Application')}${overlap}`,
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
    return isOurs && entryFor(updater, metadata) ? { kind: Application.kind, name, namespace } : undefined;
  };
}

/** Those that it may write to. Of any others it learns nothing. */
async function selectedBy(updater: ImageUpdater, instance: RuntimeSettings, ctx: RunContext) {
  // A malformed pattern or selector is reported also while there is no Application to try it on.
  otherNamespacesOf(updater);
  for (const { namePattern, labelSelectors = {} } of updater.spec.applicationRefs) {
    matchesPattern(namePattern, '');
    matchesSelector({}, labelSelectors);
  }
  const allowed = [];
  for (const app of await ctx.observations.all(
    watchedApplications,
    undefined,
    selectionView(updater, instance),
  )) {
    if ((await ctx.decide(app, { use: 'write' })).allowed) allowed.push(app);
  }
  return allowed;
}

function imagesIn(outcomes: readonly Outcome[]): number {
  return outcomes.reduce((sum, { images }) => sum + images, 0);
}

function statusOf(outcomes: readonly Outcome[]): ImageUpdater['status'] {
  const updates = outcomes
    .flatMap(({ updates }) => updates)
    .sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
  const recent = new Map<string, NonNullable<ImageUpdater['status']['recentUpdates']>[number]>();
  for (const update of updates) {
    const key = [update.alias, update.image, update.newVersion].join(' ');
    const entry = recent.get(key) ?? { ...update, applicationsUpdated: 0 };
    recent.set(key, { ...entry, applicationsUpdated: entry.applicationsUpdated + 1 });
  }
  return {
    applicationsMatched: outcomes.length,
    imagesManaged: imagesIn(outcomes),
    lastCheckedAt: outcomes
      .map(({ checkedAt }) => checkedAt)
      .sort()
      .at(-1),
    // After a restart there are none to tell, and the stored ones stay.
    ...(updates[0] && {
      lastUpdatedAt: updates[0].updatedAt,
      recentUpdates: [...recent.values()].slice(0, MOST_RECENT_UPDATES),
    }),
  };
}

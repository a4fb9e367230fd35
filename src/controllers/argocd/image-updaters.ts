import { Application } from '../../api/application.ts';
import { matchingApplicationRef } from '../../api/application-refs.ts';
import { describeFault, faultsOf, isBehind } from '../../api/application-report.ts';
import { hasSuspendAnnotation, updaterVersionOf } from '../../api/application-requests.ts';
import { conditionOf } from '../../api/conditions.ts';
import { ImageUpdater } from '../../api/image-updater.ts';
import { CHECKED, IMAGES_CURRENT } from '../../api/updater-conditions.ts';
import { groupBy } from '../../base/collections.ts';
import { splitFix } from '../../base/failure.ts';
import { type KubeObject, keyOf } from '../../base/objects.ts';
import { pluralize, shortList } from '../../base/text.ts';
import { formatDuration } from '../../dialects/duration.ts';
import type { RunContext } from '../../runtime/context.ts';
import { type RuntimeSettings, runsHere } from '../../runtime/environment.ts';
import type { LoopDefinition } from '../../runtime/loop.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { storedStateOf } from '../../runtime/metrics.ts';
import { progressing, ready, waiting } from '../../runtime/outcome.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';
import { defineReconciler } from '../../runtime/reconciler.ts';
import { requireNamespaceAccess } from './namespace-access.ts';
import { countImages, type LatestReport, type ReportStore } from './reports.ts';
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

  const loop = defineReconciler(ImageUpdater, {
    controller: FIELD_MANAGER,
    interval: () => formatDuration(settings.intervalMs),
    finalizer: UPSTREAM_FINALIZER,
    needsFinalizer: () => false,
    validate,

    async reconcile(updater, ctx) {
      const selected = await selectedApplications(updater, instance, ctx);
      ctx.memory(subscription).wake = ctx.wake;
      const all = reports.subscribe(selected.map(keyOf), ctx.wake);
      const isMine = ({ status }: LatestReport) =>
        status.updater && keyOf(status.updater) === keyOf(ctx.self);
      const current = all
        .filter((report) => report !== undefined)
        .filter(({ status }) => status.updater !== undefined)
        .filter((report) => !isMine(report) || report.status.updater?.version === updaterVersionOf(updater));
      if (current.length < all.length) return progressing('Checking the Applications');

      const mine = current.filter(isMine);
      ctx.record(statusOf(mine));
      recordProgress(updater, mine, ctx);
      // Image Updater sets it, and it would keep its last value for good.
      ctx.clearCondition('Error');
      if (hasSuspendAnnotation(updater))
        return ready(`Suspended: no image of its ${pluralize(mine.length, 'Application')} is updated`, {
          reason: 'Suspended',
        });
      await requireNamespaceAccess(updater, selected, ctx);
      const suspended = mine.filter(({ status }) => status.suspendedBy);
      const problems = mine
        .filter((report) => !suspended.includes(report))
        .flatMap(({ application, status }) =>
          faultsOf(status).map((one) => ({
            ...one,
            message: `${keyOf(application)}: ${describeFault(one)}`,
          })),
        );
      for (const { grant } of problems) if (grant) ctx.suggestedGrants.push(grant);
      // Each Application retries by itself.
      if (problems[0]) {
        const messages = problems.map(({ message }) => message);
        const { message, fix } = splitFix(shortList(messages, 3, '; '), problems.at(-1)?.fix);
        return waiting(problems[0].reason, message, { fix, eventType: 'Warning' });
      }
      const handledElsewhere = current.flatMap((report) => {
        const by = report.status.updater;
        return by && !isMine(report) ? `${keyOf(report.application)} by ${keyOf(by)}` : [];
      });
      const message = [
        `Following ${pluralize(countImages(mine), 'image')} in ${pluralize(mine.length, 'Application')}`,
        suspended.length > 0 &&
          `suspended: ${shortList(suspended.map(({ application }) => keyOf(application)))}`,
        handledElsewhere.length > 0 && `another ImageUpdater handles ${shortList(handledElsewhere)}`,
      ];
      return ready(message.filter(Boolean).join('; '), { reason: 'ReconcileSucceeded' });
    },
  });
  return {
    ...loop,
    stateOf: (object) => ({ ...storedStateOf(object), isSuspended: hasSuspendAnnotation(object) }),
  };
}

/** What `fairlead reconcile` waits for. Its user may not be able to read the Applications' reports. */
function recordProgress(
  updater: ImageUpdater,
  appReports: readonly LatestReport[],
  ctx: Pick<ReconcileContext, 'condition'>,
): void {
  ctx.condition(CHECKED, 'True', 'Succeeded', updaterVersionOf(updater));
  const behind = appReports
    .filter(({ status }) => !status.suspendedBy && isBehind(status))
    .flatMap(({ application, status }) => {
      const condition = conditionOf(status, 'Ready');
      return condition
        ? { reason: condition.reason, message: `${keyOf(application)}: ${condition.message}` }
        : [];
    });
  const first = behind.find(({ reason }) => reason === 'Progressing') ?? behind[0];
  const message = shortList(
    behind.map((one) => one.message),
    3,
    '; ',
  );
  if (first) ctx.condition(IMAGES_CURRENT, 'False', first.reason, message);
  else
    ctx.condition(
      IMAGES_CURRENT,
      'True',
      'Succeeded',
      'Each image that is in use runs at its chosen version',
    );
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

function statusOf(appReports: readonly LatestReport[]): ImageUpdater['status'] {
  const updates = appReports
    .flatMap(({ status }) => status.images ?? [])
    .flatMap(({ name: alias, image, write }) =>
      write ? { alias, image, newVersion: write.version, updatedAt: write.time } : [],
    )
    .sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
  const groups = groupBy(updates, ({ alias, image, newVersion }) => [alias, image, newVersion].join(' '));
  const recent = [...groups.values()].map((same) => ({ ...same[0], applicationsUpdated: same.length }));
  return {
    applicationsMatched: appReports.length,
    imagesManaged: countImages(appReports),
    lastCheckedAt: appReports
      .flatMap(({ checkedAt }) => checkedAt ?? [])
      .sort()
      .at(-1),
    // Those of Image Updater, or of a time without reports, are kept until there are others.
    ...(updates[0] && {
      lastUpdatedAt: updates[0].updatedAt,
      recentUpdates: recent.slice(0, MAX_RECENT_UPDATES),
    }),
  };
}

import { checkAnnotations } from '../../api/annotations.ts';
import { applicationStatus } from '../../api/application.ts';
import { hasImageList } from '../../api/application-annotations.ts';
import { ApplicationReport, type ReportStatus } from '../../api/application-report.ts';
import {
  hasSuspendAnnotation,
  holdsLastingRequest,
  observedInputsOf,
} from '../../api/application-requests.ts';
import { canonicalJson } from '../../base/digest.ts';
import { type KubeObject, keyOf, timestamp } from '../../base/objects.ts';
import { type UpdaterClaim, updateConfigOf } from '../../engine/argocd/updater-claims.ts';
import { storedReportStatus } from '../../runtime/access/stored-report.ts';
import { RunContext } from '../../runtime/context.ts';
import type { LoopDefinition, Requeue } from '../../runtime/loop.ts';
import { defineMemory } from '../../runtime/memory.ts';
import type { AppRun, UpdateServices } from './app-run.ts';
import { isDryRun } from './dry-run.ts';
import { emitEvents } from './events.ts';
import { UpdateMetrics } from './metrics.ts';
import { bounded, redacted } from './report-bounds.ts';
import { mergeFindings, withReady } from './report-status.ts';
import type { ReportWriter } from './report-writer.ts';
import type { ReportStore } from './reports.ts';
import { withSteadyTexts } from './steady-texts.ts';
import { type CutoffMemory, tagListCutoff } from './tag-list-cutoff.ts';
import { isPassing, UpdateResult } from './update-result.ts';
import { winningClaim } from './updater-claims.ts';
import { FIELD_MANAGER, triggerOf, watchedApplications } from './watched-applications.ts';

const NOT_FOLLOWED = 'Its image-list is not followed, because --application-namespaces lacks its namespace';

interface ApplicationMemory extends CutoffMemory {
  key?: string;
  /** The log already says that it isn't followed. */
  isIgnored?: boolean;
  /** What was done to its report. Each is done once, so that this can't fight an instance that follows it. */
  cleanup?: 'emptied' | 'removed' | undefined;
  /** The requests that the last check answered. A new one gets the servers' present words. */
  asked?: string;
}

export function applicationLoop(
  services: UpdateServices,
  reports: ReportStore,
  writer: ReportWriter,
): LoopDefinition {
  const { settings } = services;
  const metrics = new UpdateMetrics(reports);
  const forget = (key: string) => {
    reports.remove(key);
    services.places.release(key);
  };
  const memory = defineMemory<ApplicationMemory>(
    () => ({ requestedAt: 0 }),
    ({ key }) => key && forget(key),
  );

  return {
    type: watchedApplications,
    controller: FIELD_MANAGER,
    trigger: triggerOf,
    reportsStandby: true,
    stateOf: (object) => metrics.stateOf(object),
    metrics: metrics.definitions,

    async run(parts) {
      const { object } = parts;
      const rival = parts.env.settings.standby.rivalFor(object);
      // It isn't known yet whether Image Updater runs.
      if (rival && !rival.deployment) return {};
      const ctx = new RunContext(parts);
      const key = keyOf(object.metadata);
      const state = Object.assign(ctx.memory(memory), { key });
      const isDeleting = object.metadata.deletionTimestamp !== undefined;
      const claim = isDeleting ? undefined : await winningClaim(object.metadata, ctx);
      const isAnnotated = !isDeleting && hasImageList(object.metadata.annotations);
      const { report, requests } = await writer.read(ctx);
      if (!claim && !(isAnnotated && settings.applicationNamespaces.matches(ctx.self.namespace))) {
        // Only logged: nothing is written to an unmanaged namespace, not even an event.
        if (isAnnotated && !state.isIgnored) ctx.log.info({}, NOT_FOLLOWED);
        state.isIgnored = isAnnotated;
        forget(key);
        const cleanup = report && holdsLastingRequest(report) ? 'emptied' : 'removed';
        if (state.cleanup !== 'removed' && state.cleanup !== cleanup) {
          writer.write(ctx, undefined);
          state.cleanup = cleanup;
        }
        return {};
      }

      Object.assign(state, { isIgnored: false, cleanup: undefined });
      const dryRun = isDryRun({ settings, object, claim });
      const inputs = {
        ...inputsOf(object, requests, claim),
        dryRun: dryRun || undefined,
        standbyFor: rival?.deployment,
      };
      const isPaused = Boolean(inputs.suspendedBy ?? rival);
      const asked = [inputs.handledRequests, claim?.version].join();
      const since = tagListCutoff(
        state,
        { requests: asked, settings: inputs.observedSettings },
        settings.intervalMs,
      );
      const latest = reports.get(key)?.status;
      const previous = latest ?? storedReportStatus(report, object);
      const isSameSettings = hasSameSettings(inputs, previous);
      if (isPaused || !isSameSettings) services.places.release(key);
      const result = new UpdateResult(previous);
      const { images, imagesOmitted, faults } = previous ?? {};
      let found: ReportStatus = { images, imagesOmitted, faults };
      if (!isPaused) {
        await check({ ...services, object, claim, requests: asked, since, dryRun, result, ctx }, requests);
        found = redacted(mergeFindings(result.findings, previous, isSameSettings), ctx);
        if (isSameSettings && asked === state.asked) found = withSteadyTexts(found, latest);
        state.asked = asked;
      }

      const status = withReady({ ...inputs, ...found }, previous);
      if (!isPaused) emitEvents(result, status, previous, ctx);
      const checkedAt = isPaused ? reports.get(key)?.checkedAt : timestamp();
      reports.publish({ application: ctx.self, status, checkedAt });
      metrics.countCheck(status, previous);
      writer.write(ctx, bounded(status));
      return scheduleNext(result, settings.intervalMs);
    },
  };
}

async function check(run: Omit<AppRun, 'app'>, requests: Record<string, string>): Promise<void> {
  const { object, claim, result, ctx } = run;
  const config = await result.attempt(undefined, () => {
    checkAnnotations({ kind: ApplicationReport.kind, metadata: { annotations: requests } });
    return updateConfigOf(object, claim);
  });
  run.followers?.follow(ctx, config?.images ?? []);
  const running = applicationStatus.parse(object.status).summary?.images ?? [];
  if (!config) return result.problems.length > 0 ? result.followAsBefore(running) : undefined;
  result.problems.push(...(config.warnings ?? []));
  result.follow(config.images, running);
  // Loaded here, since most clusters have no Application.
  const { updateApplication } = await import('./update-application.ts');
  // Frees the worker: the registry and Git clients limit their own concurrency.
  await result.attempt(undefined, () => ctx.idle(() => updateApplication(run, config)));
  ctx.signal.throwIfAborted();
}

/** The part of a report that says which settings and requests it reflects. */
function inputsOf(
  object: KubeObject,
  requests: Record<string, string>,
  claim: UpdaterClaim | undefined,
): ReportStatus {
  const holders = [
    ['Application', hasSuspendAnnotation(object)],
    ['ApplicationReport', hasSuspendAnnotation({ metadata: { annotations: requests } })],
    ['ImageUpdater', claim?.isSuspended],
  ] as const;
  return {
    ...observedInputsOf(object, requests),
    updater: claim && {
      namespace: claim.updater.namespace,
      name: claim.updater.name,
      generation: claim.generation,
      version: claim.version,
    },
    suspendedBy: holders.find(([, isSuspended]) => isSuspended)?.[0],
  };
}

/** A reconcile request changes no setting. */
function hasSameSettings(now: ReportStatus, before: ReportStatus | undefined): boolean {
  const settingsOf = ({ observedSettings, updater }: ReportStatus) =>
    canonicalJson([observedSettings, { ...updater, version: undefined }]);
  return before !== undefined && settingsOf(now) === settingsOf(before);
}

function scheduleNext({ problems, recheckMs }: UpdateResult, intervalMs: number): Requeue {
  // All Applications come due together, so that they share tag lists and pushes.
  const untilNextInterval = intervalMs - (Date.now() % intervalMs) + 5;
  const afterMs = Math.min(recheckMs ?? untilNextInterval, untilNextInterval);
  const transient = problems.filter(isPassing);
  if (transient.length === 0) return { afterMs };
  // The registry client enforces a rate limit itself, so other images needn't wait for it to end.
  return {
    failed: true,
    atMostMs: intervalMs,
    atLeastMs: Math.min(afterMs, ...transient.map(({ retryAfterMs }) => retryAfterMs ?? 0)),
  };
}

import { REQUESTED_AT } from '../../api/annotations.ts';
import { hasImageList, type UpdateConfig } from '../../api/application-annotations.ts';
import { keyOf, timestamp } from '../../base/objects.ts';
import { type UpdaterClaim, updateConfigOf } from '../../engine/argocd/updater-claims.ts';
import { formatVersion } from '../../engine/images/fields/image-field.ts';
import { RunContext } from '../../runtime/context.ts';
import type { LoopDefinition, Requeue } from '../../runtime/loop.ts';
import { defineMemory } from '../../runtime/memory.ts';
import type { UpdateServices } from './app-run.ts';
import { emitEvents, forgetEvents } from './events.ts';
import type { ReportStore } from './reports.ts';
import { UpdateResult } from './update-result.ts';
import { winningClaim } from './updater-claims.ts';
import { FIELD_MANAGER, updaterMetadataOf, watchedApplications } from './watched-applications.ts';

/** Applications that run within this time of each other share a tag list. */
const TAG_LIST_TTL_MS = 10_000;
const NOT_FOLLOWED = 'Its image-list is not followed, because --application-namespaces lacks its namespace';

interface ApplicationMemory {
  key?: string;
  /** The last seen reconcile request and claim version. `requestedAt` is when they changed. */
  requests?: string;
  requestedAt: number;
  /** The log already says that it isn't followed. */
  isIgnored?: boolean;
}

export function applicationLoop(services: UpdateServices, reports: ReportStore): LoopDefinition {
  const { settings } = services;
  const memory = defineMemory<ApplicationMemory>(
    () => ({ requestedAt: 0 }),
    ({ key }) => key && reports.publish(key, undefined),
  );

  return {
    type: watchedApplications,
    controller: FIELD_MANAGER,
    trigger: (object) => [updaterMetadataOf(object), object.spec, object.status],

    async run(parts) {
      const { object } = parts;
      const ctx = new RunContext(parts);
      const key = keyOf(object.metadata);
      const state = Object.assign(ctx.memory(memory), { key });
      const isDeleting = object.metadata.deletionTimestamp !== undefined;
      const claim = isDeleting ? undefined : await winningClaim(object.metadata, ctx);
      const isAnnotated = !isDeleting && hasImageList(object.metadata.annotations);
      if (!claim && !(isAnnotated && settings.applicationNamespaces.matches(ctx.self.namespace))) {
        // Only logged: nothing is written to an unmanaged namespace, not even an event.
        if (isAnnotated && !state.isIgnored) ctx.log.info({}, NOT_FOLLOWED);
        state.isIgnored = isAnnotated;
        forgetEvents(ctx);
        reports.publish(key, undefined);
        return {};
      }

      state.isIgnored = false;
      const requests = [object.metadata.annotations?.[REQUESTED_AT], claim?.version].join();
      const since = tagListCutoff(state, requests, settings.intervalMs);
      const result = new UpdateResult(ctx, settings.intervalMs);
      const config = await result.attempt(undefined, () => updateConfigOf(object, claim));
      result.problems.push(...(config?.warnings ?? []));
      const run = { ...services, object, claim, since, result, ctx };
      // Loaded here, since most clusters have no Application.
      const { updateApplication } = await import('./update-application.ts');
      // Frees the worker: the registry and Git clients limit their own concurrency.
      if (config) await result.attempt(undefined, () => ctx.idle(() => updateApplication(run, config)));
      ctx.signal.throwIfAborted();

      const problems = emitEvents(result, ctx);
      reports.publish(key, claim && { application: key, ...reportOf(claim, config, result), problems });
      return scheduleNext(result, settings.intervalMs);
    },
  };
}

function tagListCutoff(state: ApplicationMemory, requests: string, intervalMs: number): number {
  const now = performance.now();
  if (state.requests !== undefined && state.requests !== requests) state.requestedAt = now;
  state.requests = requests;
  return Math.max(state.requestedAt, now - Math.min(TAG_LIST_TTL_MS, intervalMs / 2));
}

function reportOf(claim: UpdaterClaim, config: UpdateConfig | undefined, result: UpdateResult) {
  const now = timestamp();
  return {
    updater: keyOf(claim.updater),
    version: claim.version,
    images: (config?.images.length ?? 0) - result.skipped.length,
    updates: result.updates.map(({ followed, version }) => ({
      alias: followed.label,
      image: followed.image.name,
      newVersion: formatVersion(version),
      updatedAt: now,
    })),
    checkedAt: now,
  };
}

function scheduleNext({ problems, backoffMs }: UpdateResult, intervalMs: number): Requeue {
  // All Applications come due together, so that they share tag lists and pushes.
  const untilNextInterval = intervalMs - (Date.now() % intervalMs) + 5;
  const afterMs = Math.min(backoffMs ?? untilNextInterval, untilNextInterval);
  const transient = problems.filter(({ terminal, reason }) => !terminal && reason !== 'NoMatchingTag');
  if (transient.length === 0) return { afterMs };
  // The registry client enforces a rate limit itself, so other images needn't wait for it to end.
  return {
    failed: true,
    atMostMs: intervalMs,
    atLeastMs: Math.min(afterMs, ...transient.map(({ retryAfterMs }) => retryAfterMs ?? 0)),
  };
}

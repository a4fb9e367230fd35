import { checkAnnotations, REQUESTED_AT } from '../../api/annotations.ts';
import { hasImageList, readAnnotations, type UpdateConfig } from '../../api/application-annotations.ts';
import { Failure } from '../../base/failure.ts';
import { formatRef, type KubeObject, keyOf, timestamp } from '../../base/objects.ts';
import { shortList } from '../../base/text.ts';
import { formatVersion } from '../../engine/images/fields/image-field.ts';
import { RunContext } from '../../runtime/context.ts';
import type { LoopDefinition, Requeue } from '../../runtime/loop.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { parseApplication, updaterMetadataOf, watchedApplications } from './application.ts';
import type { ApplicationReport, ReportStore } from './reports.ts';
import type { ArgoSettings } from './settings.ts';
import { type UpdateServices, updateApplication } from './update.ts';
import { describeChange, imageLabel, UpdateResult } from './update-result.ts';
import { type UpdaterClaim, winningClaim } from './updater-claims.ts';
import { FIELD_MANAGER } from './write-application.ts';

/** Applications that run within this time of each other share a tag list. */
const TAG_LIST_TTL_MS = 10_000;
const NOT_FOLLOWED = 'Its image-list is not followed, because --application-namespaces lacks its namespace';

interface ApplicationMemory {
  key?: string;
  /** The last seen reconcile request and claim version. `requestedAt` is when they changed. */
  requests?: string;
  requestedAt: number;
  /** Messages of the problems that were already reported. */
  reported: ReadonlySet<string>;
}

export function applicationLoop(
  settings: ArgoSettings,
  reports: ReportStore,
  services: UpdateServices,
): LoopDefinition {
  const memory = defineMemory<ApplicationMemory>(
    () => ({ requestedAt: 0, reported: new Set() }),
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
        if (isAnnotated && !state.reported.has(NOT_FOLLOWED)) ctx.log.info({}, NOT_FOLLOWED);
        state.reported = new Set(isAnnotated ? [NOT_FOLLOWED] : []);
        reports.publish(key, undefined);
        return {};
      }

      const since = tagListCutoff(
        state,
        [object.metadata.annotations?.[REQUESTED_AT], claim?.version].join(),
        settings,
      );
      const result = new UpdateResult(ctx, settings.intervalMs);
      const config = await result.attempt(undefined, () => updateConfigFor(object, claim, result));
      // Frees the worker: the registry and Git clients limit their own concurrency.
      const run = () => ({ object, app: parseApplication(object), updater: claim?.updater, settings, ctx });
      if (config)
        await result.attempt(undefined, () =>
          ctx.idle(() => updateApplication(run(), config, since, result, services)),
        );
      ctx.signal.throwIfAborted();

      const problems = emitEvents(result, state, ctx);
      reports.publish(key, claim && reportOf(claim, config, problems, result));
      return scheduleNext(result, settings.intervalMs);
    },
  };
}

function tagListCutoff(state: ApplicationMemory, requests: string, { intervalMs }: ArgoSettings): number {
  const now = performance.now();
  if (state.requests !== undefined && state.requests !== requests) state.requestedAt = now;
  state.requests = requests;
  return Math.max(state.requestedAt, now - Math.min(TAG_LIST_TTL_MS, intervalMs / 2));
}

function updateConfigFor(
  object: KubeObject,
  claim: UpdaterClaim | undefined,
  result: UpdateResult,
): UpdateConfig | undefined {
  checkAnnotations(object);
  if (claim?.specError)
    throw new Failure('InvalidSpec', `${formatRef(claim.updater)} is stalled: ${claim.specError}`, {
      terminal: true,
    });
  if (claim && !claim.useAnnotations) return claim;
  if (!hasImageList(object.metadata.annotations)) return undefined;
  const { images, writeBack, warnings: leftovers } = readAnnotations(object.metadata.annotations);
  result.problems.push(...leftovers);
  return {
    images: images.map((image) => ({ ...image, imagesVerification: claim?.verification })),
    writeBack,
  };
}

/** An Application gets events but no status. A problem is reported again only if it changes or recurs. */
function emitEvents(
  { updates, problems, skipped }: UpdateResult,
  state: ApplicationMemory,
  ctx: RunContext,
): ApplicationReport['problems'] {
  if (updates.length > 0)
    ctx.event('Normal', 'ImagesUpdated', `Set ${updates.map(describeChange).join('; ')}`);
  const described = problems
    .map((problem) => ({
      reason: problem.reason,
      message: ctx.describe(problem),
      fix: problem.fix && ctx.describe(problem.fix),
    }))
    .sort((a, b) => a.message.localeCompare(b.message));
  for (const { reason, message } of described)
    if (!state.reported.has(message)) ctx.event('Warning', reason, message);
  const skip = `Skipped ${shortList(skipped)}, which Argo CD does not report among the Application's images. Set force-update if no Pod shows it, as for a CronJob`;
  if (skipped.length > 0 && !state.reported.has(skip)) ctx.event('Normal', 'ImageNotInUse', skip);
  state.reported = new Set([skip, ...described.map(({ message }) => message)]);
  return described;
}

function reportOf(
  claim: UpdaterClaim,
  config: UpdateConfig | undefined,
  problems: ApplicationReport['problems'],
  result: UpdateResult,
): ApplicationReport {
  const now = timestamp();
  return {
    updater: keyOf(claim.updater),
    version: claim.version,
    images: (config?.images.length ?? 0) - result.skipped.length,
    problems,
    updates: result.updates.map(({ followed, version }) => ({
      alias: imageLabel(followed),
      image: followed.image.name,
      newVersion: formatVersion(version),
      updatedAt: now,
    })),
    checkedAt: now,
  };
}

function scheduleNext({ problems, backoffMs: heldMs }: UpdateResult, intervalMs: number): Requeue {
  // All Applications come due together, so that they share tag lists and pushes.
  const untilNextInterval = intervalMs - (Date.now() % intervalMs) + 5;
  const afterMs = Math.min(heldMs ?? untilNextInterval, untilNextInterval);
  const transient = problems.filter(({ terminal, reason }) => !terminal && reason !== 'NoMatchingTag');
  if (transient.length === 0) return { afterMs };
  // The registry client enforces a rate limit itself, so other images needn't wait for it to end.
  return {
    failed: true,
    atMostMs: intervalMs,
    atLeastMs: Math.min(afterMs, ...transient.map(({ retryAfterMs }) => retryAfterMs ?? 0)),
  };
}

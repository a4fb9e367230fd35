import { checkAnnotations, REQUESTED_AT } from '../../api/annotations.ts';
import { Failure } from '../../base/failure.ts';
import { type KubeObject, keyOf, labelOf, timestamp } from '../../base/objects.ts';
import { some } from '../../base/text.ts';
import { RunContext } from '../../runtime/context.ts';
import type { LoopDefinition, Next } from '../../runtime/loop.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { hasImageList, type Instructions, readAnnotations } from './annotations.ts';
import { readApp, settingsOf, watchedApplications } from './application.ts';
import { type Claim, winningClaim } from './claims.ts';
import type { Report, Reports } from './reports.ts';
import type { ArgoSettings } from './settings.ts';
import { textOf } from './slots.ts';
import { nameOf, summaryOf, Tally } from './tally.ts';
import { type UpdateServices, update } from './update.ts';
import { FIELD_MANAGER } from './write-application.ts';

/** Applications that run within this time of each other share a tag list. */
const LIST_LASTS_MS = 10_000;
const NOT_FOLLOWED = 'Its image-list is not followed, because --application-namespaces lacks its namespace';

interface Past {
  key?: string;
  /** The requests for a run that were last seen, and when they changed. */
  requests?: string;
  requestedAt: number;
  /** The problems that were already reported. */
  told: ReadonlySet<string>;
}

export function applications(
  settings: ArgoSettings,
  reports: Reports,
  services: UpdateServices,
): LoopDefinition {
  const memory = defineMemory<Past>(
    () => ({ requestedAt: 0, told: new Set() }),
    ({ key }) => key && reports.publish(key, undefined),
  );

  return {
    type: watchedApplications,
    controller: FIELD_MANAGER,
    trigger: (object) => [settingsOf(object), object.spec, object.status],

    async run(parts) {
      const { object } = parts;
      const ctx = new RunContext(parts);
      const key = keyOf(object.metadata);
      const past = Object.assign(ctx.memory(memory), { key });
      const isGoing = object.metadata.deletionTimestamp !== undefined;
      const claim = isGoing ? undefined : await winningClaim(object.metadata, ctx);
      const isAnnotated = !isGoing && hasImageList(object.metadata.annotations);
      if (!claim && !(isAnnotated && settings.applicationNamespaces.matches(ctx.self.namespace))) {
        // Only logged: nothing is written to a namespace that isn't ours to handle, not even an event.
        if (isAnnotated && !past.told.has(NOT_FOLLOWED)) ctx.log.info({}, NOT_FOLLOWED);
        past.told = new Set(isAnnotated ? [NOT_FOLLOWED] : []);
        reports.publish(key, undefined);
        return {};
      }

      const since = oldestList(
        past,
        [object.metadata.annotations?.[REQUESTED_AT], claim?.version].join(),
        settings,
      );
      const tally = new Tally(ctx, settings.intervalMs);
      const instructions = await tally.attempt(undefined, () => instructionsFor(object, claim, tally));
      // The waiting is on registries and Git, which bound their own parallelism.
      const run = () => ({ object, app: readApp(object), author: claim?.by, settings, ctx });
      if (instructions)
        await tally.attempt(undefined, () =>
          ctx.idle(() => update(run(), instructions, since, tally, services)),
        );
      ctx.signal.throwIfAborted();

      const problems = announce(tally, past, ctx);
      reports.publish(key, claim && reportOf(claim, instructions, problems, tally));
      return nextAfter(tally, settings.intervalMs);
    },
  };
}

function oldestList(past: Past, requests: string, { intervalMs }: ArgoSettings): number {
  const now = performance.now();
  if (past.requests !== undefined && past.requests !== requests) past.requestedAt = now;
  past.requests = requests;
  return Math.max(past.requestedAt, now - Math.min(LIST_LASTS_MS, intervalMs / 2));
}

function instructionsFor(
  object: KubeObject,
  claim: Claim | undefined,
  tally: Tally,
): Instructions | undefined {
  checkAnnotations(object);
  if (claim?.fault)
    throw new Failure('InvalidSpec', `${labelOf(claim.by)} is stalled: ${claim.fault}`, { terminal: true });
  if (claim && !claim.useAnnotations) return claim;
  if (!hasImageList(object.metadata.annotations)) return undefined;
  const { images, writeBack, leftovers } = readAnnotations(object.metadata.annotations);
  tally.problems.push(...leftovers);
  return {
    images: images.map((image) => ({ ...image, imagesVerification: claim?.verification })),
    writeBack,
  };
}

/** Events are all that an Application shows of us. A problem is told once, until it changes or has been away. */
function announce({ updates, problems, skipped }: Tally, past: Past, ctx: RunContext): Report['problems'] {
  if (updates.length > 0) ctx.event('Normal', 'ImagesUpdated', `Set ${updates.map(summaryOf).join('; ')}`);
  const described = problems
    .map((problem) => ({ reason: problem.reason, message: ctx.describe(problem) }))
    .sort((a, b) => a.message.localeCompare(b.message));
  for (const { reason, message } of described)
    if (!past.told.has(message)) ctx.event('Warning', reason, message);
  const skip = `Skipped ${some(skipped)}, which Argo CD does not report among the Application's images. Set force-update if no Pod shows it, as for a CronJob`;
  if (skipped.length > 0 && !past.told.has(skip)) ctx.event('Normal', 'ImageNotInUse', skip);
  past.told = new Set([skip, ...described.map(({ message }) => message)]);
  return described;
}

function reportOf(
  claim: Claim,
  instructions: Instructions | undefined,
  problems: Report['problems'],
  tally: Tally,
): Report {
  const now = timestamp();
  return {
    by: keyOf(claim.by),
    version: claim.version,
    images: (instructions?.images.length ?? 0) - tally.skipped.length,
    problems,
    updates: tally.updates.map(({ followed, version }) => ({
      alias: nameOf(followed),
      image: followed.image.name,
      newVersion: textOf(version),
      updatedAt: now,
    })),
    checkedAt: now,
  };
}

function nextAfter({ problems, heldMs }: Tally, intervalMs: number): Next {
  // All Applications come due together, so that they share tag lists and pushes.
  const untilRound = intervalMs - (Date.now() % intervalMs) + 5;
  const afterMs = Math.min(heldMs ?? untilRound, untilRound);
  const passing = problems.filter(({ terminal, reason }) => !terminal && reason !== 'NoMatchingTag');
  if (passing.length === 0) return { afterMs };
  // The registry's client refuses by itself until a rate limit ends, so other images needn't wait for that.
  return {
    failed: true,
    atMostMs: intervalMs,
    atLeastMs: Math.min(afterMs, ...passing.map(({ retryAfterMs }) => retryAfterMs ?? 0)),
  };
}

/** Keeps what is wrong with an Alert or a Provider in its annotation, where the commands and the page read it. */
import { CONDITIONS } from '../../api/annotations.ts';
import { Failure, splitFix } from '../../base/failure.ts';
import { type KubeObject, timestamp } from '../../base/objects.ts';
import { truncateMiddle } from '../../base/text.ts';
import type { Cache } from '../../runtime/caches.ts';
import type { RunContext } from '../../runtime/context.ts';
import { guardedPatch } from '../../runtime/guarded-write.ts';
import { failureReport } from '../../runtime/report.ts';
import { FIX_SUGGESTED, GRANT_SUGGESTED, storedCondition, storedFix } from '../../runtime/status.ts';
import { NOTIFICATION_CONTROLLER } from './warnings.ts';

const MAX_MESSAGE_LENGTH = 2000;

export function storedFailure(object: KubeObject): Failure | undefined {
  const { reason, message: text = '' } = storedCondition(object, 'Ready') ?? {};
  const { message, fix } = splitFix(text, storedFix(object));
  return reason ? new Failure(reason, message, { fix }) : undefined;
}

/** The first failure is the one that is shown. With none, the annotation is removed. */
export async function storeFailures(failures: readonly Failure[], cache: Cache, ctx: RunContext) {
  if (ctx.dryRun) return;
  const change = (latest: KubeObject) => {
    const text = conditionsText(failures, latest, ctx);
    const isStored = text === latest.metadata.annotations?.[CONDITIONS];
    return isStored ? undefined : { metadata: { annotations: { [CONDITIONS]: text ?? null } } };
  };
  try {
    const options = { fieldManager: NOTIFICATION_CONTROLLER };
    const stored = await guardedPatch(ctx.kube, ctx.object, change, options);
    if (stored && stored !== ctx.object) cache.offer(stored);
  } catch (error) {
    ctx.signal.throwIfAborted();
    // A webhook that refuses the annotation must not hold up the notifications.
    ctx.log.warn({}, `The annotation ${CONDITIONS} was not updated: ${ctx.describe(error)}`);
  }
}

function conditionsText([failure, ...others]: readonly Failure[], latest: KubeObject, ctx: RunContext) {
  if (!failure) return undefined;
  const { ready, fixSuggested, grantSuggested } = failureReport(failure, {
    object: latest,
    unfinished: {},
    suggestedGrants: others.flatMap(({ grant }) => grant ?? []),
    describe: (error) => truncateMiddle(ctx.describe(error), MAX_MESSAGE_LENGTH),
    redactInfo: (text) => ctx.redactInfo(text),
  });
  const lastTransitionTime = storedCondition(latest, 'Ready')?.lastTransitionTime ?? timestamp();
  return JSON.stringify([
    { type: 'Ready', ...ready, observedGeneration: ctx.object.metadata.generation, lastTransitionTime },
    ...(fixSuggested ? [{ type: FIX_SUGGESTED, ...fixSuggested }] : []),
    ...(grantSuggested ? [{ type: GRANT_SUGGESTED, ...grantSuggested }] : []),
  ]);
}

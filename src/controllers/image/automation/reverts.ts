import { Failure } from '../../../base/failure.ts';
import { shortList } from '../../../base/text.ts';
import type { PolicyChange } from '../../../engine/images/fields/policy-claims.ts';
import { RevertTracker } from '../../../engine/writeback/reverts.ts';
import type { RunContext } from '../../../runtime/context.ts';
import type { AutomationRepository } from './git-repository.ts';

const BACKOFF_RESET_MS = 10 * 60_000;

export function revertTrackerOf(
  { target }: AutomationRepository,
  intervalMs: number,
  ctx: RunContext,
): RevertTracker<PolicyChange> {
  return new RevertTracker(ctx, {
    // The YAML path isn't in the key: a removed list entry may be added again at another index.
    keyOf: ({ file, object, setter }) =>
      JSON.stringify([target.remote.url, target.branch, file, object, setter]),
    wantedOf: ({ wanted }) => wanted,
    // One revert may be an accident, such as a bad merge, so it is corrected without backoff.
    freeWrites: 2,
    maxDelayMs: intervalMs,
    resetAfterMs: intervalMs + BACKOFF_RESET_MS,
  });
}

export function revertedFailure(
  reverts: RevertTracker<PolicyChange>,
  reverted: readonly PolicyChange[],
  who = 'another author',
): Failure {
  const what = shortList(reverted.map(({ file, line, wanted }) => `${wanted} at ${file}:${line}`));
  return new Failure('Reverted', `${who} keeps undoing ${what}, so it is written less and less often`, {
    fix: 'Keep one writer for that value: stop the other, or change the policy or remove the marker',
    retryAfterMs: reverted.reduce(
      (least, change) => Math.min(least, reverts.statusOf(change).delayMs),
      Infinity,
    ),
  });
}

/** Each write that is undone restarts Pods twice, so a version gets only a few. */
import type { ImageWrite } from '../../api/application-report.ts';

export const MAX_WRITES = 3;
/** Longer than the hourly interval at which some owners apply an Application again. */
const HELD_MS = 2 * 3600_000;

/** How many writes count against one of `version`. At `MAX_WRITES`, there are no more. */
export function undoneWrites(last: ImageWrite | undefined, version: string, now: number): number {
  // A newer version gets one write: someone may have objected only to the older one.
  if (last?.undoneBy) return last.version === version ? MAX_WRITES : MAX_WRITES - 1;
  if (last?.version !== version || now - Date.parse(last.time) > HELD_MS) return 0;
  return last.attempts ?? 1;
}

/** The record of a write that was found undone. Where `inputs` differ from the last time, the count starts again. */
export function withInputs(last: ImageWrite, inputs: string): ImageWrite {
  return last.inputs === undefined || last.inputs === inputs
    ? { ...last, inputs }
    : { ...last, inputs, attempts: 0, undoneBy: undefined };
}

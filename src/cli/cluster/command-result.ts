/** What `reconcile`, `suspend` and `resume` report for each object. */
import { messageOf } from '../../base/failure.ts';
import { formatRef } from '../../base/objects.ts';
import type { KubeClient } from '../../clients/kube/client.ts';
import type { RootCause } from '../../inspect/cluster/root-cause.ts';
import type { ObjectSummary } from '../../inspect/cluster/summary.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import type { SessionFlags } from '../flags.ts';
import { paint, printJson, printLines } from '../terminal.ts';
import { oneLine, shortRevision, stateIcon } from './format.ts';
import { type ClusterSession, withSession } from './session.ts';
import { causeLines } from './trace-format.ts';

export interface CommandResult extends ObjectId {
  /** Whether the command did what it was asked. */
  ok: boolean;
  message: string;
  summary?: ObjectSummary;
  cause?: RootCause | undefined;
}

/** `update` says what is being waited for. */
export type WaitForResult = (update: (text: string) => void) => Promise<CommandResult>;

/** Prints each result that `task` reports immediately or, with --json, all at the end. */
export async function withResults(
  flags: SessionFlags,
  task: (session: ClusterSession, report: (result: CommandResult) => void) => Promise<void>,
): Promise<void> {
  const items: CommandResult[] = [];
  const report = (result: CommandResult) => {
    items.push(result);
    if (!result.ok) process.exitCode = 1;
    if (!flags.json) printResult(result);
  };
  await withSession(flags, (session) => task(session, report));
  if (flags.json) printJson({ items });
}

function printResult({ ok, message, cause, ...ref }: CommandResult): void {
  const icon = stateIcon(ok ? 'ready' : 'failed');
  printLines([`${icon} ${paint('bold', oneLine(formatRef(ref)))}: ${oneLine(shortRevision(message))}`]);
  if (cause && cause.chain.length > 1) printLines(['', ...causeLines(cause)]);
}

/** Shows the progress of `wait`. A timeout is a failed result, which says what was still being waited for. */
export function waitingFor(
  ref: ObjectId,
  kube: KubeClient,
  wait: (onProgress: (summary: ObjectSummary) => void) => Promise<Omit<CommandResult, keyof ObjectId>>,
): WaitForResult {
  return async (update) => {
    let lastMessage = 'the controller has not answered';
    try {
      const outcome = await wait(({ message }) => {
        lastMessage = shortRevision(message);
        update(`waiting for ${formatRef(ref)}: ${lastMessage}`);
      });
      return { ...ref, ...outcome };
    } catch (error) {
      if (!kube.signal.aborted) throw error;
      return { ...ref, ok: false, message: `${messageOf(kube.signal.reason)}: ${lastMessage}` };
    }
  };
}

/** Plays a history in a world, one commit at a time. */

import type { Finding } from '../check.ts';
import { untilNoDifference } from '../convergence.ts';
import type { Step } from './operations.ts';
import { RefactoringWorld, type WorldOptions } from './world.ts';

const POLL_MS = 100;
/** Flags for the controller. */
export const QUICK_RETRIES = ['--min-retry-delay=200ms', '--max-retry-delay=1s'];

export interface PlayOptions extends WorldOptions {
  /** How long a rollout may make no progress. */
  stallTimeoutMs: number;
  /** All that the controller has logged. */
  log(): string;
  /** Called before each refactoring. Returns a function that ends its faults. */
  injectFaults?(step: Step): () => void;
  passed?(step: Step, ms: number): void;
}

export interface FailedStep {
  step: Step;
  findings: Finding[];
  /** The operations, the findings, the diff, what the watches saw, the statuses and the log. */
  report: string;
}

/** Sets a world up at the first of the steps, and pushes the others until one fails. */
export async function play(steps: readonly Step[], options: PlayOptions): Promise<FailedStep | undefined> {
  const [first] = steps;
  if (!first) return undefined;
  const world = await RefactoringWorld.start(options, first);
  try {
    for (const step of steps) {
      const startedAt = Date.now();
      const clearFaults = step === first ? undefined : options.injectFaults?.(step);
      if (step !== first) await world.push(step);
      const { violations } = world.monitor;
      const poll = () => (violations.length > 0 ? [] : world.differences());
      const hasConverged = await untilNoDifference(poll, options.stallTimeoutMs, POLL_MS);
      clearFaults?.();
      const findings = hasConverged ? [...violations] : world.differences();
      if (findings.length > 0) {
        const report = reportOn(world, findings, linesOf(options.log(), world.namespace, startedAt));
        return { step, findings, report: step === first ? `While setting the world up:\n${report}` : report };
      }
      if (step !== first) options.passed?.(step, Date.now() - startedAt);
    }
    return undefined;
  } finally {
    await world.stop();
  }
}

export function reportOn(
  world: RefactoringWorld,
  findings: readonly Finding[],
  log: readonly string[],
): string {
  const sections = {
    [`Operations of step ${world.step.number}`]: world.step.operations,
    Failed: findings.map(({ check, detail }) => `${check}: ${detail}`),
    Diff: [world.diff()],
    'Seen by the watches': world.monitor.timeline,
    Statuses: world.monitor.statuses(),
    "The controller's log": log,
  };
  return Object.entries(sections)
    .filter(([, lines]) => lines.length > 0)
    .map(([title, lines]) => `## ${title}\n${lines.join('\n')}\n`)
    .join('\n');
}

/** The log's lines since a time that are about one namespace, or about none. */
function linesOf(log: string, namespace: string, since: number): string[] {
  const ours = new RegExp(`${namespace}\\b`);
  const lines = log.trimEnd().split('\n');
  const timeOf = (line: string) => Date.parse(/\d{4}-\d\d-\d\dT[\d:.]+Z/.exec(line)?.[0] ?? '');
  return lines
    .slice(lines.findLastIndex((line) => timeOf(line) < since) + 1)
    .filter((line) => ours.test(line) || !line.includes('"object":'));
}

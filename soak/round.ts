import { setTimeout as sleep } from 'node:timers/promises';
import { KeyedMutex } from '../src/base/concurrency.ts';
import { makeChanges } from './changes.ts';
import type { Finding } from './check.ts';
import { untilNoDifference } from './convergence.ts';
import type { Fault } from './faults.ts';
import type { Oracle } from './oracle.ts';
import type { Random } from './random.ts';
import type { Step } from './refactoring/operations.ts';
import type { Testbed } from './testbed.ts';

/** About as long as a round's changes take. */
const FAULT_WINDOW_MS = 12_000;
const POLL_MS = 1000;
const MAX_REFACTORINGS_PER_ROUND = 4;
const MAX_REFACTORING_PAUSE_MS = 2000;

export interface SoakRun {
  testbed: Testbed;
  oracle: Oracle;
  /** The steps that the refactoring world has yet to take, if it takes any. */
  refactorings?: Iterator<Step, never>;
  /** How long a round may make no progress. */
  stallTimeoutMs: number;
}

/** Makes changes while the faults strike, and then waits for the cluster and Git to converge. */
export async function playRound(run: SoakRun, faults: readonly Fault[], random: Random) {
  const { testbed } = run;
  const struck: string[] = [];
  const locks = new KeyedMutex();
  const inject = async (fault: Fault, index: number) => {
    const own = random.fork(`fault ${index}`);
    await sleep(own.below(FAULT_WINDOW_MS));
    const ctx = { ...testbed, random: own, struck: () => void struck.push(fault.name) };
    await locks.run(fault.lock ?? fault.name, async () => fault.inject(ctx));
  };
  await Promise.all([
    makeChanges(testbed, random.fork('changes')),
    refactor(run, random.fork('refactorings')),
    ...faults.map(inject),
  ]);
  // Request faults stay active meanwhile, so that they hit the recovery too.
  await untilConverged(run);
  for (const proxy of [
    ...Object.values(testbed.proxies),
    ...testbed.replicas.map(({ apiProxy }) => apiProxy),
  ]) {
    proxy.clearFaults();
    proxy.requests.length = 0;
  }
  // Only the next wait can fail the round: until now, faults may have delayed the controller.
  return { struck, findings: await settle(run) };
}

/** Waits for convergence, and resolves to the failed checks. It requests no reconcile. */
export async function settle(run: SoakRun): Promise<Finding[]> {
  const { oracle } = run;
  const hasSettled = await untilConverged(run);
  return [...(await oracle.violations()), ...(hasSettled ? [] : await oracle.differences('all'))];
}

function untilConverged({ oracle, stallTimeoutMs }: SoakRun): Promise<boolean> {
  return untilNoDifference(() => oracle.differences('first'), stallTimeoutMs, POLL_MS);
}

/** Pushes refactorings while faults strike. Each waits for the last to roll out, since the checks compare just two commits. */
async function refactor({ testbed: { refactoring }, refactorings }: SoakRun, random: Random): Promise<void> {
  const end = Date.now() + FAULT_WINDOW_MS;
  for (let pushed = 0; refactorings && pushed < MAX_REFACTORINGS_PER_ROUND && Date.now() < end; ) {
    await sleep(random.below(MAX_REFACTORING_PAUSE_MS));
    if (refactoring.differences().length > 0 || refactoring.monitor.violations.length > 0) continue;
    await refactoring.push(refactorings.next().value);
    pushed++;
  }
}

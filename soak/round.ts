import { setTimeout as sleep } from 'node:timers/promises';
import { KeyedMutex } from '../src/base/concurrency.ts';
import { makeChanges } from './changes.ts';
import type { Finding } from './check.ts';
import { untilNoDifference } from './convergence.ts';
import type { Fault } from './faults.ts';
import type { Oracle } from './oracle.ts';
import type { Random } from './random.ts';
import type { Step } from './refactoring/operations.ts';
import type { Stage } from './stage.ts';

/** About as long as a round's changes take. */
const FAULT_WINDOW_MS = 12_000;
const LOOK_EVERY_MS = 1000;
const MAX_REFACTORINGS_A_ROUND = 4;
const MAX_REFACTORING_PAUSE_MS = 2000;

export interface Trial {
  stage: Stage;
  oracle: Oracle;
  /** The steps that the refactoring world has yet to take, if it takes any. */
  refactorings?: Iterator<Step, never>;
  /** How long differences may stay just as they are. */
  patienceMs: number;
}

/** Makes changes while the faults strike, and then waits for all to be right. */
export async function playRound(trial: Trial, faults: readonly Fault[], random: Random) {
  const { stage } = trial;
  const struck: string[] = [];
  const lanes = new KeyedMutex();
  const inject = async (fault: Fault, index: number) => {
    const own = random.fork(`fault ${index}`);
    await sleep(own.below(FAULT_WINDOW_MS));
    const scene = { ...stage, random: own, struck: () => void struck.push(fault.name) };
    await lanes.run(fault.lane ?? fault.name, async () => fault.inject(scene));
  };
  await Promise.all([
    makeChanges(stage, random.fork('changes')),
    refactor(trial, random.fork('refactorings')),
    ...faults.map(inject),
  ]);
  // Traps stay set meanwhile, so that recovery meets faults too.
  await untilRight(trial);
  for (const proxy of [...Object.values(stage.proxies), ...stage.replicas.map(({ link }) => link)]) {
    proxy.clearFaults();
    proxy.requests.length = 0;
  }
  // Only the wait that follows is judged: until now, traps may have been what held the controller up.
  return { struck, findings: await settle(trial) };
}

/** Resolves to nothing once all is right, or to what is wrong. Nothing prompts the controller. */
export async function settle(trial: Trial): Promise<Finding[]> {
  const { oracle } = trial;
  const hasSettled = await untilRight(trial);
  return [...(await oracle.damage()), ...(hasSettled ? [] : await oracle.differences('all'))];
}

function untilRight({ oracle, patienceMs }: Trial): Promise<boolean> {
  return untilNoDifference(() => oracle.differences('glance'), patienceMs, LOOK_EVERY_MS);
}

/** Pushes refactorings while faults strike. Each waits for the last to roll out, as it is judged by two commits. */
async function refactor({ stage: { refactoring }, refactorings }: Trial, random: Random): Promise<void> {
  const end = Date.now() + FAULT_WINDOW_MS;
  for (let pushed = 0; refactorings && pushed < MAX_REFACTORINGS_A_ROUND && Date.now() < end; ) {
    await sleep(random.below(MAX_REFACTORING_PAUSE_MS));
    if (refactoring.differences().length > 0 || refactoring.witness.violations.length > 0) continue;
    await refactoring.push(refactorings.next().value);
    pushed++;
  }
}

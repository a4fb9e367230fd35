import { setTimeout as sleep } from 'node:timers/promises';
import { KeyedMutex } from '../src/base/concurrency.ts';
import { makeChanges } from './changes.ts';
import type { Fault } from './faults.ts';
import type { Finding, Oracle } from './oracle.ts';
import type { Random } from './random.ts';
import type { Stage } from './stage.ts';

/** About as long as a round's changes take. */
const FAULT_WINDOW_MS = 12_000;
const LOOK_EVERY_MS = 1000;

export interface Trial {
  stage: Stage;
  oracle: Oracle;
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
  await Promise.all([makeChanges(stage, random.fork('changes')), ...faults.map(inject)]);
  // Traps stay set meanwhile, so that recovery meets faults too.
  await untilNoDifference(trial.oracle, trial.patienceMs);
  for (const proxy of [...Object.values(stage.proxies), ...stage.replicas.map(({ link }) => link)]) {
    proxy.heal();
    proxy.requests.length = 0;
  }
  // Only the wait that follows is judged: until now, traps may have been what held the controller up.
  return { struck, findings: await settle(trial) };
}

/** Resolves to nothing once all is right, or to what is wrong. Nothing prompts the controller. */
export async function settle({ oracle, patienceMs }: Trial): Promise<Finding[]> {
  const hasSettled = await untilNoDifference(oracle, patienceMs);
  return [...(await oracle.damage()), ...(hasSettled ? [] : await oracle.differences('all'))];
}

async function untilNoDifference(oracle: Oracle, patienceMs: number): Promise<boolean> {
  const seen = new Set<string>();
  // For a failure whose message keeps changing.
  const latest = Date.now() + 5 * patienceMs;
  for (let deadline = latest; Date.now() < deadline; await sleep(LOOK_EVERY_MS)) {
    const differences = await oracle.differences('glance');
    if (differences.length === 0) return true;
    const state = JSON.stringify(differences);
    if (!seen.has(state)) deadline = Math.min(Date.now() + patienceMs, latest);
    seen.add(state);
  }
  return false;
}

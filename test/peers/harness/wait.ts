import { getOrInsert } from '../../../src/base/collections.ts';
import { sleep } from '../../../src/base/concurrency.ts';
import { mismatches } from './compare.ts';
import { type Facts, factsOf } from './facts.ts';
import { type Outcome, outcomeOf } from './outcome/outcome.ts';
import { PATIENCE_MS, POLL_MS, unsettled } from './settled.ts';
import type { World } from './world.ts';

/** Flux is given this long to do more before its outcome is recorded. */
const RECORDING_QUIET_MS = 6000;
/** An outcome that is as expected has to stay so for this long. */
const MATCHING_QUIET_MS = 500;
const STEP_TIMEOUT_MS = 180_000;

interface Observation {
  outcome: Outcome;
  facts: Facts;
  /** How long the facts have been the same. A retry that ends as the one before it changes nothing. */
  unchangedMs: number;
}

/** Resolves to the first observation that is final. It looks only while no controller is working on the scenario. */
async function observeUntil(
  world: World,
  isFinal: (observation: Observation) => boolean,
): Promise<Observation> {
  const deadline = Date.now() + STEP_TIMEOUT_MS;
  let last: { state: string; outcome: Outcome; facts: Facts; since: number } | undefined;
  while (Date.now() < deadline) {
    await sleep(POLL_MS);
    if (unsettled(world).length > 0) continue;
    const state = stateOf(world);
    if (state !== last?.state) {
      const outcome = await outcomeOf(world);
      const facts = factsOf(outcome);
      const since = last && mismatches(last.facts, facts).length === 0 ? last.since : Date.now();
      last = { state, outcome, facts, since };
    }
    const observation = { outcome: last.outcome, facts: last.facts, unchangedMs: Date.now() - last.since };
    if (isFinal(observation)) return observation;
  }
  throw new Error(`the outcome keeps changing, or these did not settle: ${unsettled(world).join(', ')}`);
}

/** Changes whenever the outcome may have. Objects of a scenario's own CRDs aren't watched, so time stands in for them. */
function stateOf({ objects, stage, namespace }: World): string {
  const hasCrd = objects.some(({ kind }) => kind === 'CustomResourceDefinition');
  const versions = objects.map(({ metadata }) => metadata.resourceVersion);
  return [
    ...versions,
    stage.sink.deliveriesTo(namespace).length,
    hasCrd && Math.floor(Date.now() / 400),
  ].join();
}

export async function finalOutcome(world: World): Promise<Outcome> {
  return (await observeUntil(world, ({ unchangedMs }) => unchangedMs >= RECORDING_QUIET_MS)).outcome;
}

/** Resolves once `problemsIn` finds no problem, or else when nothing changes any more. */
export async function untilMatching(
  world: World,
  problemsIn: (facts: Facts) => string[],
): Promise<{ problems: string[]; outcome: Outcome }> {
  const found = new WeakMap<Facts, string[]>();
  const problemsOf = (facts: Facts) => getOrInsert(found, facts, () => problemsIn(facts));
  const { facts, outcome } = await observeUntil(
    world,
    ({ facts, unchangedMs }) =>
      unchangedMs >= (problemsOf(facts).length === 0 ? MATCHING_QUIET_MS : PATIENCE_MS),
  );
  return { problems: problemsOf(facts), outcome };
}

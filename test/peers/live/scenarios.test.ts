import { mismatches } from '../harness/compare.ts';
import { type Facts, factsOf } from '../harness/facts.ts';
import type { Outcome } from '../harness/outcome/outcome.ts';
import { play } from '../harness/play.ts';
import { fluxOutcomes, record } from '../harness/recordings.ts';
import { loadScenarios, type Scenario } from '../harness/scenario.ts';
import { fluxStage, type Stage } from '../harness/stage.ts';
import { expectOutcomes, testScenarios } from '../harness/suite.ts';
import { finalOutcome } from '../harness/wait.ts';

const scenarios = loadScenarios();

/** Flux stores these events in some runs of a scenario, and not in others. */
const UNSTEADY_EVENT = /^events \S+ info (ArtifactUpToDate|GitOperationSucceeded|ResolvedDependencies)$/;

async function recordFlux(stage: Stage, scenario: Scenario): Promise<void> {
  const outcomes: Outcome[] = [];
  await play(stage, scenario, async (world) => {
    outcomes.push(await finalOutcome(world));
  });
  record(scenario, outcomes, scenarios);
}

function expectAsRecorded(stage: Stage, scenario: Scenario): Promise<void> {
  const recorded = fluxOutcomes(scenario).map(factsOf);
  const steady = (facts: Facts = new Map()) =>
    new Map([...facts].filter(([path]) => !UNSTEADY_EVENT.test(path)));
  return expectOutcomes(stage, scenario, (facts, step) => mismatches(steady(recorded[step]), steady(facts)));
}

if (process.env.RECORD) testScenarios(scenarios, fluxStage, recordFlux);
// Flux has races of its own. On a busy machine, about one scenario in a hundred ends in another way.
else testScenarios(scenarios, fluxStage, expectAsRecorded, { retry: 2 });

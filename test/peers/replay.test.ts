import { type Differs, mismatches, withDifferences } from './harness/compare.ts';
import { loadDifferences } from './harness/differences.ts';
import { factsOf } from './harness/facts.ts';
import { fluxOutcomes } from './harness/recordings.ts';
import { loadScenarios } from './harness/scenario.ts';
import { fairleadStage } from './harness/stage.ts';
import { expectOutcomes, testScenarios } from './harness/suite.ts';

const listed = [...loadDifferences().values()];

testScenarios(loadScenarios(), fairleadStage, (stage, scenario) => {
  let differs: Differs = {};
  const expected = fluxOutcomes(scenario).map((outcome, step) => {
    differs = { ...differs, ...scenario.steps[step]?.differs };
    return withDifferences(factsOf(outcome), differs);
  });
  return expectOutcomes(stage, scenario, (facts, step) =>
    mismatches(expected[step] ?? new Map(), facts, listed),
  );
});

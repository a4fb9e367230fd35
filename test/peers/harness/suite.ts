import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, type TestOptions, test } from 'vitest';
import { toYaml } from '../../../lab/manifests.ts';
import { projectRoot } from '../../../lab/tools.ts';
import { groupBy } from '../../../src/base/collections.ts';
import type { Facts } from './facts.ts';
import { play } from './play.ts';
import type { Scenario } from './scenario.ts';
import type { Stage } from './stage.ts';
import { untilMatching } from './wait.ts';

/** One test for each scenario. Those with the same flags share a stage, and run at once. */
export function testScenarios(
  scenarios: readonly Scenario[],
  startStage: (flags: readonly string[], scenarios: readonly Scenario[]) => Promise<Stage>,
  run: (stage: Stage, scenario: Scenario) => Promise<void>,
  options: TestOptions = {},
): void {
  for (const [flags, group] of groupBy(scenarios, (scenario) => scenario.flags.join(' '))) {
    describe(flags || 'default flags', () => {
      let stage: Stage;
      beforeAll(async () => {
        stage = await startStage(group[0].flags, group);
      });
      afterAll(() => stage?.stop());
      for (const scenario of group)
        test.concurrent(`${scenario.file}: ${scenario.name}`, options, () => run(stage, scenario));
    });
  }
}

/** Plays all steps, and fails with the problems of each. What it saw and the logs are then left in `.lab/peers/`. */
export async function expectOutcomes(
  stage: Stage,
  scenario: Scenario,
  problemsIn: (facts: Facts, step: number) => string[],
): Promise<void> {
  const report: string[] = [];
  const reported = new Set<string>();
  const outcomes: object[] = [];
  try {
    await play(stage, scenario, async (world, step) => {
      const { problems, outcome } = await untilMatching(world, (facts) => problemsIn(facts, step));
      outcomes.push(outcome);
      const fresh = problems.filter((problem) => !reported.has(problem));
      if (fresh.length > 0) report.push(`Step ${step + 1}:`, ...fresh);
      for (const problem of fresh) reported.add(problem);
    });
  } catch (error) {
    report.push(`Step ${outcomes.length + 1}: ${error}`);
  }
  if (report.length > 0)
    expect.fail([...report, `More is in ${keepEvidence(stage, scenario, outcomes)}`].join('\n'));
}

function keepEvidence({ daemons }: Stage, { namespace }: Scenario, outcomes: readonly object[]): string {
  const folder = join(projectRoot, '.lab', 'peers');
  const log = daemons
    .flatMap((daemon) => daemon.log().split('\n'))
    .filter((line) => line.includes(namespace));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${namespace}.yaml`), toYaml(...outcomes));
  writeFileSync(join(folder, `${namespace}.log`), log.join('\n'));
  return join(folder, `${namespace}.{yaml,log}`);
}

/** `npm run soak`: random commits and tags through the whole loop, with faults at every step. */
import { randomInt } from 'node:crypto';
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { ensureTools, projectRoot } from '../lab/tools.ts';
import { parsePositiveInteger } from '../src/cli/flags.ts';
import type { Finding } from './check.ts';
import { drawFaults, FAULTS_PER_ROUND } from './faults.ts';
import { Oracle } from './oracle.ts';
import { Random } from './random.ts';
import { history } from './refactoring/operations.ts';
import { reportOn } from './refactoring/play.ts';
import { playRound, type SoakRun, settle } from './round.ts';
import { isCaught, type Sabotage, sabotages } from './sabotage.ts';
import { printCounts, runScript, type StopAtExit } from './script.ts';
import { startTestbed, type Testbed } from './testbed.ts';

/** Some faults wait for a request that never comes. */
const DRAWS_PER_FAULT = 1.25;

const options = new Command('npm run soak --')
  .description('Pushes random commits and tags while faults strike, and checks the cluster and Git')
  .option('--seed <text>', 'decides the changes and the faults', String(randomInt(1_000_000)))
  .option('--faults <count>', 'go on until this many have struck', parsePositiveInteger, 200)
  .option('--patience <seconds>', 'how long a round may make no progress', parsePositiveInteger, 90)
  .option('--lease <seconds>', "the Lease's duration", parsePositiveInteger, 10)
  .option('--only <regex>', 'inject only the faults whose names match')
  .option('--refactorings <regex>', 'refactor only with the operations whose names match')
  .addOption(
    new Option(
      '--sabotage <check>',
      'break a copy of the product, and pass only if this check fails',
    ).choices(Object.keys(sabotages)),
  )
  .parse()
  .opts<{
    seed: string;
    faults: number;
    patience: number;
    lease: number;
    only?: string;
    refactorings?: string;
    sabotage?: Sabotage;
  }>();

await runScript(main);

async function main(stopAtExit: StopAtExit): Promise<boolean> {
  const { seed, sabotage, patience } = options;
  ensureTools();
  console.log(`Seed ${seed}`);
  const steps = history(new Random(seed).fork('refactorings'), { operations: options.refactorings });
  const testbed = await startTestbed(stopAtExit, sabotage, options.lease * 1000, steps.next().value);
  if (!testbed.disk.canFill) console.log('No tmpfs could be mounted, so the disk is never filled.');
  // A sabotaged product would fail a refactoring in more ways than the one that is to be shown.
  const refactorings = sabotage ? undefined : steps;
  const findings = await soak({
    testbed,
    oracle: stopAtExit(new Oracle(testbed)),
    refactorings,
    stallTimeoutMs: patience * 1000,
  });
  for (const { check, detail } of findings) console.log(`FAILED ${check}: ${detail}`);
  console.log(`Logs and history: ${await saveLogs(testbed)}`);
  if (!sabotage) return findings.length === 0;
  const wasCaught = isCaught(
    sabotage,
    findings.map(({ check }) => check),
  );
  console.log(wasCaught ? 'The sabotage was caught.' : `The ${sabotage} check, and no other, had to fail.`);
  return wasCaught;
}

async function soak(run: SoakRun): Promise<Finding[]> {
  const random = new Random(options.seed);
  const pool = drawFaults(run.testbed, random.fork('deck'), options.only);
  const all: string[] = [];
  let findings = await settle(run);
  for (let round = 1; findings.length === 0 && all.length < options.faults; round++) {
    const startedAt = new Date();
    const faults = Array.from(
      { length: Math.min(FAULTS_PER_ROUND, Math.ceil(options.faults * DRAWS_PER_FAULT)) },
      () => pool.next().value,
    );
    const result = await playRound(run, faults, random.fork(`round ${round}`));
    findings = result.findings;
    all.push(...result.struck);
    const seconds = Math.round((Date.now() - startedAt.getTime()) / 1000);
    console.log(`${startedAt.toISOString()} Round ${round}, ${seconds} s: ${result.struck.join('; ')}`);
  }
  printCounts(all);
  const [commits, byPeople] = [(await run.testbed.git.log()).length, run.testbed.pushed.length];
  console.log(
    `${all.length} faults; ${byPeople} commits by people, ${commits - byPeople} by the automation; ${run.testbed.refactoring.step.number} refactorings.`,
  );
  const lost = run.testbed.replicas.reduce((sum, { leasesLost }) => sum + leasesLost, 0);
  console.log(`Leaders that exited because they lost the Lease: ${lost}.`);
  return findings;
}

async function saveLogs({ replicas, git, refactoring }: Testbed): Promise<string> {
  const folder = join(projectRoot, '.lab', 'soak', encodeURIComponent(`seed-${options.seed}`));
  await mkdir(folder, { recursive: true });
  for (const { name, daemon } of replicas) await copyFile(daemon.logFile, join(folder, `${name}.log`));
  await writeFile(join(folder, 'history.patch'), await git.git(['log', '--patch', '--date=iso']));
  const findings = [...refactoring.monitor.violations, ...refactoring.differences()];
  await writeFile(join(folder, 'refactoring.txt'), reportOn(refactoring, findings, []));
  return folder;
}

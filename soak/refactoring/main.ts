/** `npm run soak:refactor`: random refactorings, each in one commit, in several worlds under one controller. */
import { randomInt } from 'node:crypto';
import { copyFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { fairleadCrds, installCrds, startController } from '../../lab/controller.ts';
import { temporaryFolder } from '../../lab/daemon.ts';
import { eraseFromEtcd } from '../../lab/etcd.ts';
import { FaultProxy } from '../../lab/fault-proxy.ts';
import { issueCertificate, randomName } from '../../lab/keys.ts';
import { KubeClient, kubeconfigOf } from '../../lab/kube-client.ts';
import { type LabAddress, startLab } from '../../lab/lab.ts';
import { ensureTools, projectRoot } from '../../lab/tools.ts';
import { parsePositiveInteger } from '../../src/cli/flags.ts';
import { Random } from '../random.ts';
import { Replica } from '../replica.ts';
import { buildWith } from '../sabotage.ts';
import { printCounts, runScript, type StopAtExit } from '../script.ts';
import { injectFaults, type Targets } from './faults.ts';
import { SOURCES, type Source } from './model.ts';
import { OPERATIONS, type Step, stepsOf } from './operations.ts';
import { play, QUICK_RETRIES } from './play.ts';

const STEPS_PER_WORLD = 20;
const SLOWEST_SHOWN = 3;

const options = new Command('npm run soak:refactor --')
  .description('Pushes random refactorings, and checks that each commit is one step')
  .option('--seed <text>', 'decides the refactorings and the faults', String(randomInt(1_000_000)))
  .option('--count <number>', `refactorings in all, ${STEPS_PER_WORLD} to a world`, parsePositiveInteger, 100)
  .option('--faults', 'inject faults, and restart the controller')
  .option('--bin <file>', "another build's dist/cli/main.js")
  .option('--patience <seconds>', 'how long a rollout may make no progress', parsePositiveInteger, 45)
  .option('--parallel <number>', 'worlds side by side', parsePositiveInteger, 5)
  .option('--world <number>', 'play only this world', parsePositiveInteger)
  .option('--from <step>', 'set each world up as it is just before this step', parsePositiveInteger, 1)
  .option('--repeat <number>', 'play each world this many times, to meet a race', parsePositiveInteger, 1)
  .option('--only <regex>', `only the operations whose names match: ${OPERATIONS.join(', ')}`)
  .addOption(new Option('--sources <kinds...>', 'only these kinds of source').choices(SOURCES))
  .option('--log-level <level>', "the controller's", 'info')
  .option('--brief', "print a failure's findings, and only save the rest of its report")
  .parse()
  .opts<{
    seed: string;
    count: number;
    faults?: true;
    bin?: string;
    patience: number;
    parallel: number;
    world?: number;
    from: number;
    repeat: number;
    only?: string;
    sources?: Source[];
    logLevel: string;
    brief?: true;
  }>();

interface SharedLab extends Targets {
  lab: LabAddress;
  kube: KubeClient;
  /** Starts the name of each of this run's namespaces. */
  prefix: string;
}

interface WorldPlan {
  number: number;
  random: Random;
  steps: Step[];
}

const reportFolder = join(projectRoot, '.lab', 'soak', encodeURIComponent(`refactor-${options.seed}`));
const passed: { where: string; step: Step; ms: number }[] = [];
const failures: string[] = [];
const strikes: { name: string; line: string; namespace: string; at: number }[] = [];
let namespaces = 0;

await runScript(async (stopAtExit) => {
  ensureTools();
  console.log(`Seed ${options.seed}`);
  const plans = planWorlds();
  await mkdir(reportFolder, { recursive: true });
  const shared = await startSharedLab(stopAtExit);
  const startedAt = Date.now();
  const worker = async () => {
    for (let plan = plans.shift(); plan; plan = plans.shift()) await playWorld(shared, plan);
  };
  await Promise.all(Array.from({ length: options.parallel }, worker));
  for (const log of shared.replica.violations.crashes) failures.push(`The controller crashed:\n${log}`);
  await copyFile(shared.replica.daemon.logFile, join(reportFolder, 'controller.log'));
  summarize(Date.now() - startedAt);
  return failures.length === 0;
});

function planWorlds(): WorldPlan[] {
  const { seed, count, world, from, repeat, only, sources } = options;
  const plans: WorldPlan[] = [];
  for (let number = world ?? 1, left = count; left > 0; number++) {
    const length = world ? left : Math.min(left, STEPS_PER_WORLD);
    const random = new Random(seed).fork(`world ${number}`);
    const steps = stepsOf(random, from - 1 + length, { operations: only, sources }).slice(from - 1);
    plans.push(...Array<WorldPlan>(repeat).fill({ number, random, steps }));
    left -= length;
  }
  return plans;
}

async function startSharedLab(stopAtExit: StopAtExit): Promise<SharedLab> {
  const folder = temporaryFolder('refactor');
  stopAtExit({ stop: folder.remove });
  const given = process.env.FAIRLEAD_LAB;
  const lab: LabAddress = given
    ? JSON.parse(await readFile(given, 'utf8'))
    : stopAtExit(await startLab()).address;
  const { cluster, gitea } = lab;
  const kube = new KubeClient(cluster);
  await installCrds(kube, await fairleadCrds());
  const prefix = `r${randomName(3)}`;
  stopAtExit({ stop: () => eraseFromEtcd(cluster.etcd, prefix) });
  const tls = { certificate: await issueCertificate(cluster.authority), ca: cluster.ca };
  const proxies = {
    'API server': stopAtExit(await FaultProxy.start(cluster.server, tls)),
    Git: stopAtExit(await FaultProxy.start(gitea.url)),
    registry: stopAtExit(await FaultProxy.start(gitea.url)),
  };
  const apiProxy = proxies['API server'];
  const kubeconfig = join(folder.path, 'kubeconfig');
  await writeFile(kubeconfig, kubeconfigOf(options.faults ? { ...cluster, server: apiProxy.url } : cluster));
  const bin = options.bin ? resolve(options.bin) : await buildWith(undefined, folder.path);
  const args = [`--watch-namespaces=${prefix}-*`, `--log-level=${options.logLevel}`, ...QUICK_RETRIES];
  const controller = stopAtExit(await startController({ bin, kubeconfig, args }));
  return { lab, kube, prefix, proxies, replica: stopAtExit(new Replica('controller', controller, apiProxy)) };
}

/** After a failure the history goes on in a new namespace, so that every step is tried. */
async function playWorld(shared: SharedLab, { number, random, steps }: WorldPlan): Promise<void> {
  const { lab, kube, prefix, proxies, replica } = shared;
  for (let left = steps; left.length > 1; ) {
    const namespace = `${prefix}-${++namespaces}-w${number}`;
    let startedAt = Date.now();
    const struck = (name: string, detail: string) => {
      const line = `${new Date().toISOString().slice(11, 23)} ${name} ${detail}`;
      strikes.push({ name, line, namespace, at: Date.now() });
    };
    const failure = await play(left, {
      kube,
      gitea: lab.gitea,
      namespace,
      stallTimeoutMs: options.patience * 1000,
      log: () => replica.daemon.log(),
      passed(step, ms) {
        passed.push({ where: `world ${number}, step ${step.number}`, step, ms });
        if (passed.length % 25 === 0) console.log(`${passed.length} passed, ${failures.length} failed`);
      },
      ...(options.faults && {
        proxies,
        retriesHelm: true,
        injectFaults(step) {
          startedAt = Date.now();
          return injectFaults(shared, namespace, random.fork(`faults ${step.number}`), struck);
        },
      }),
    });
    await eraseFromEtcd(lab.cluster.etcd, namespace);
    if (!failure) return;
    const { step, findings, report } = failure;
    const isSetUp = step === left[0];
    const faults = strikes
      .filter(({ at }) => at >= startedAt)
      .filter((strike) => strike.namespace === namespace || /^SIG|watch/.test(strike.name));
    const file = join(reportFolder, `${namespace}-step-${step.number}.txt`);
    const heading = [
      `FAILED seed ${options.seed}, world ${number}, ${isSetUp ? 'setting up at ' : ''}step ${step.number}`,
      ...(isSetUp ? [] : step.operations).map((operation) => `  ${operation}`),
      ...findings.slice(0, 3).map(({ check, detail }) => `  ! ${check}: ${detail.split('\n')[0]}`),
      `  Replay: ${replayOf(number, step.number + (isSetUp ? 1 : 0))}`,
      `  Report: ${file}`,
    ].join('\n');
    const whole = [heading, '', report, '## Faults', ...faults.map(({ line }) => line), ''].join('\n');
    failures.push(heading);
    await writeFile(file, whole);
    console.log(options.brief ? heading : whole);
    left = left.slice(Math.max(1, left.indexOf(step)));
  }
}

function replayOf(world: number, step: number): string {
  const { seed, faults, bin, only, sources } = options;
  return [
    `npm run soak:refactor -- --seed ${seed} --world ${world} --from ${step} --count 1`,
    ...(faults ? ['--faults'] : []),
    ...(bin ? [`--bin ${bin}`] : []),
    ...(only ? [`--only '${only}'`] : []),
    ...(sources ? [`--sources ${sources.join(' ')}`] : []),
  ].join(' ');
}

function summarize(ms: number): void {
  console.log('\nOperations that passed:');
  printCounts(passed.flatMap(({ step }) => step.operations.map((operation) => operation.replace(/:.*/, ''))));
  if (options.faults) console.log('Faults that struck:');
  printCounts(strikes.map(({ name }) => name));
  for (const { where, step, ms } of passed.toSorted((a, b) => b.ms - a.ms).slice(0, SLOWEST_SHOWN))
    console.log(`Slow: ${where}, ${(ms / 1000).toFixed(1)} s: ${step.operations.join('; ')}`);
  for (const failure of failures) console.log(failure);
  console.log(
    `Seed ${options.seed}: ${passed.length} refactorings passed and ${failures.length} failed, ` +
      `with ${strikes.length} faults, in ${Math.round(ms / 1000)} s. Log and reports: ${reportFolder}`,
  );
}

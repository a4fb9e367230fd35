import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';
import { Argument, Command } from 'commander';
import { ensureTools } from '../lab/tools.ts';
import { parsePositiveInteger } from '../src/cli/flags.ts';
import { argocd } from './argocd.ts';
import { chain } from './chain.ts';
import { commit, drift, nestedCommit, webhook } from './changes.ts';
import { type Figure, print } from './figures.ts';
import { openFleet } from './fleet.ts';
import { grant } from './grant.ts';
import { helm, openReleases } from './helm.ts';
import { helmWaiting } from './helm-waiting.ts';
import { type Deployed, idle, restart } from './idle.ts';
import { launch } from './launch.ts';
import { memory } from './memory.ts';
import { neighbour } from './neighbour.ts';
import { openPolicies, policies } from './policies.ts';
import { rename } from './rename.ts';
import { services } from './services.ts';
import { type Options, Session } from './session.ts';
import { startup } from './startup.ts';
import { scale, sync } from './sync.ts';
import { ui } from './ui.ts';
import { upheaval } from './upheaval.ts';

type Benchmark = (session: Session) => AsyncIterable<Figure>;

function on(
  opener: (options: Options) => Promise<Deployed & AsyncDisposable>,
  measure: (deployed: Deployed) => AsyncIterable<Figure>,
): Benchmark {
  return async function* (session) {
    yield* measure(await session.shared(opener));
  };
}

/** In this order, neighbours share a cluster. */
const benchmarks: Record<string, Benchmark> = {
  sync,
  commit,
  drift,
  webhook,
  memory,
  idle: on(openFleet, idle),
  restart: on(openFleet, restart),
  upheaval,
  'commit-nested': nestedCommit,
  rename,
  chain,
  helm,
  'helm-idle': on(openReleases, idle),
  'helm-restart': on(openReleases, restart),
  'helm-waiting': helmWaiting,
  policies,
  'policies-idle': on(openPolicies, idle),
  neighbour,
  grant,
  argocd,
  startup,
  launch,
  ui,
  scale,
  services,
};

function counts(text: string): number[] {
  return text.split(',').map(parsePositiveInteger);
}

async function runAll(names: readonly string[], options: Options): Promise<void> {
  ensureTools();
  const memoryGib = Math.round(totalmem() / 2 ** 30);
  console.log(
    `${availableParallelism()} cores of ${cpus()[0]?.model}, ${memoryGib} GiB, Node ${process.version}`,
  );
  console.log(
    `The load average is ${loadavg()[0]?.toFixed(1)}; times mean little unless the machine is quiet`,
  );
  const session = new Session(options);
  try {
    for (const [name, benchmark] of Object.entries(benchmarks)) {
      if (names.length > 0 && !names.includes(name)) continue;
      console.log(`\n== ${name}`);
      for await (const figure of benchmark(session)) {
        print(figure);
        if (figure.target?.met === false) process.exitCode = 1;
      }
    }
  } finally {
    await session.clear();
  }
}

await new Command('npm run bench --')
  .description('Prints each figure beside its baseline and target, and exits with 1 if a target is missed.')
  .addArgument(new Argument('[names...]', 'default: all').choices(Object.keys(benchmarks)))
  .option(
    '--size <count>',
    'applications or policies; HelmReleases are a fifth of it',
    parsePositiveInteger,
    1000,
  )
  .option('--scales <counts>', 'the sizes that scale compares', counts, [100, 1000, 5000])
  .option('--rounds <count>', 'samples of each latency', parsePositiveInteger, 5)
  .option('--minutes <count>', 'the length of the memory run', parsePositiveInteger, 20)
  .option(
    '--sample <count>',
    'run the kubectl and helm baselines on this many, and scale up',
    parsePositiveInteger,
  )
  .option(
    '--profile <folder>',
    'write CPU profiles of the controller, and of the API server in a first sync, there',
  )
  .option('--against <file>', "another build's dist/cli/main.js, for launch to compare with")
  .action(runAll)
  .parseAsync();

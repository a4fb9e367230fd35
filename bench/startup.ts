/** `fairlead --help` against a `node` that does nothing. */
import { execFileSync } from 'node:child_process';
import { fairleadBin } from '../lab/controller.ts';

const ROUNDS = 40;
const MOST_TIMES = 3;

function timeMs(args: readonly string[]): number {
  const startedAt = performance.now();
  execFileSync(process.execPath, args, { stdio: 'ignore' });
  return performance.now() - startedAt;
}

function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

// In turns, so that a change in the machine's load weighs on both alike.
const rounds = Array.from({ length: ROUNDS }, () => ({
  bare: timeMs(['-e', '0']),
  help: timeMs([fairleadBin, '--help']),
}));
const bare = median(rounds.map((round) => round.bare));
const help = median(rounds.map((round) => round.help));

console.log(`node -e 0        ${bare.toFixed(0)} ms`);
console.log(`fairlead --help  ${help.toFixed(0)} ms`);
console.log(
  `${(help / bare).toFixed(2)} times, by the medians of ${ROUNDS} runs; the target is at most ${MOST_TIMES}`,
);
if (help > MOST_TIMES * bare) process.exitCode = 1;

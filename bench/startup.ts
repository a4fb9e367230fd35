import { execFileSync } from 'node:child_process';
import { fairleadBin } from '../lab/controller.ts';
import { duration, type Figure, median, times, upTo } from './figures.ts';
import type { Session } from './session.ts';

const ROUNDS = 40;
const MAX_TIMES = 3;

function nodeMs(args: readonly string[]): number {
  const startedAt = performance.now();
  execFileSync(process.execPath, args, { stdio: 'ignore' });
  return performance.now() - startedAt;
}

export async function* startup(session: Session): AsyncGenerator<Figure> {
  await session.clear();
  // In turns, so that a change in the machine's load weighs on both alike.
  const rounds = upTo(ROUNDS).map(() => ({
    bare: nodeMs(['-e', '0']),
    help: nodeMs([fairleadBin, '--help']),
  }));
  const bare = median(rounds.map((round) => round.bare));
  const help = median(rounds.map((round) => round.help));
  yield {
    what: `fairlead --help, the median of ${ROUNDS}`,
    measured: `${duration(help)}, ${times(help / bare)} as long`,
    baseline: `${duration(bare)} for node -e 0`,
    target: { text: `at most ${MAX_TIMES} times as long`, met: help <= MAX_TIMES * bare },
  };
}

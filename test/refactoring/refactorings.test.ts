import { Random } from '../../soak/random.ts';
import { stepsOf } from '../../soak/refactoring/operations.ts';
import { play, QUICK_RETRIES } from '../../soak/refactoring/play.ts';
import { expect, labTest } from '../support/index.ts';
import { seeded } from '../support/seeded.ts';

/** With the default seed, these use each kind of source, and move, rename and swap both kinds of owner. */
const WORLDS = [3, 8, 29];

const test = labTest({ args: QUICK_RETRIES });

test('a random refactoring deletes nothing that Git wants, and applies no mixture of two commits', async ({
  cluster,
  controller,
  gitea,
}) => {
  const { seed, numRuns } = seeded(4);
  const reports = WORLDS.map(async (world) => {
    const steps = stepsOf(new Random(String(seed)).fork(`world ${world}`), numRuns);
    const failure = await play(steps, {
      kube: cluster.kube,
      gitea,
      namespace: cluster.name(`w${world}`),
      stallTimeoutMs: 45_000,
      log: () => controller.daemon.log(),
    });
    const replay = `npm run soak:refactor -- --seed ${seed} --world ${world} --count ${numRuns}`;
    return failure ? `Replay: ${replay}\n${failure.report}` : '';
  });
  const failures = (await Promise.all(reports)).filter(Boolean);
  expect(failures.length, failures.join('\n')).toBe(0);
});

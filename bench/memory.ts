import { sleep } from '../src/base/concurrency.ts';
import { oneOf } from './applications.ts';
import { type Figure, mebibytes, median, upTo } from './figures.ts';
import { sizeOf } from './first-sync.ts';
import { openFleet } from './fleet.ts';
import { launcherOf, memoryOf, watchChildren } from './probes.ts';
import type { Session } from './session.ts';

const LIMIT_MIB = 300;
const COMMIT_EVERY_MS = 30_000;
const SAMPLE_MS = 1000;
const MAX_GROWTH = 1.05;

export async function* memory(session: Session): AsyncGenerator<Figure> {
  const { size, minutes } = session.options;
  const fleet = await session.shared(openFleet);
  const { pid } = fleet.rig;
  const ours = [pid, launcherOf(pid)];
  const total = (field: 'residentMib' | 'peakMib') =>
    ours.reduce((sum, one) => sum + memoryOf(one)[field], 0);
  const samples: number[] = [];
  const sampler = setInterval(() => samples.push(total('residentMib')), SAMPLE_MS).unref();
  using children = watchChildren(pid);
  let commits = 0;
  for (const endAt = Date.now() + minutes * 60_000; Date.now() < endAt; commits++) {
    const pause = sleep(COMMIT_EVERY_MS);
    await fleet.bump(oneOf(size, commits, size));
    await fleet.notify();
    await fleet.untilSettled();
    // A scrape, as Prometheus would make.
    await Promise.all([fleet.rig.counts(), pause]);
  }
  clearInterval(sampler);

  const peakMib = total('peakMib');
  const quarter = samples.length / 4;
  const quarters = upTo(4).map((index) => median(samples.slice(index * quarter, (index + 1) * quarter)));
  const [, second = Number.NaN, , last = Number.NaN] = quarters;
  yield {
    what: `Peak resident memory with ${size} Kustomizations, from launch through ${commits} commits`,
    measured: `${mebibytes(peakMib)}: ${mebibytes(memoryOf(pid).peakMib)} in the controller, and the rest in its launcher`,
    target: { text: `under ${mebibytes(LIMIT_MIB)}`, met: peakMib < LIMIT_MIB },
  };
  yield {
    what: `Its median in each quarter of the ${minutes} minutes`,
    measured: quarters.map(mebibytes).join(', '),
    target: { text: 'flat: the last at most 5% above the second', met: last <= second * MAX_GROWTH },
  };
  yield {
    what: 'Child processes together, at their peak',
    measured: `${sizeOf(children.peak)}; in the first sync ${sizeOf(fleet.first.children)}`,
  };
}

import { runCommand } from '../lab/command.ts';
import { inNamespace } from '../test/support/builders.ts';
import { filesOf, objectsOf } from './applications.ts';
import { type Loop, timeLoop } from './baseline.ts';
import { duration, type Figure, times } from './figures.ts';
import { costsOf, type FirstSync } from './first-sync.ts';
import { openFleet } from './fleet.ts';
import type { Session } from './session.ts';

const MIN_SPEEDUP = 3;

const pipeline: Loop = {
  name: 'kustomize build | kubectl apply --server-side',
  slow: true,
  files: filesOf,
  deploy: ({ path }, { commandOptions }) =>
    runCommand(
      'sh',
      ['-c', 'kustomize build "$1" | kubectl apply --server-side -f -', 'sh', path],
      commandOptions,
    ),
};

const floor: Loop = {
  name: 'the same builds and one raw apply for each object',
  slow: false,
  files: filesOf,
  async deploy({ name, namespace, path }, { rig, commandOptions }) {
    await runCommand('kustomize', ['build', path], commandOptions);
    const objects = Object.values(objectsOf(name));
    await Promise.all(objects.map((object) => rig.kube.apply(inNamespace(object, namespace))));
  },
};

export async function* sync(session: Session): AsyncGenerator<Figure> {
  const { options } = session;
  await session.clear();
  const piped = await timeLoop(pipeline, options.size, options);
  const floorTime = await timeLoop(floor, options.size, options);
  const { first } = await session.shared(openFleet);
  yield* [
    {
      what: `First sync of ${options.size} Kustomizations, with wait`,
      measured: `${duration(first.ms)}, ${times(piped.ms / first.ms)} faster`,
      baseline: piped.text,
      target: { text: `${MIN_SPEEDUP} times faster`, met: piped.ms >= MIN_SPEEDUP * first.ms },
    },
    { what: 'Its ratio to the floor', measured: times(first.ms / floorTime.ms), baseline: floorTime.text },
    ...costsOf(first),
  ];
}

export async function* scale(session: Session): AsyncGenerator<Figure> {
  await session.clear();
  let last: { size: number; first: FirstSync; floorMs: number } | undefined;
  for (const size of session.options.scales) {
    const floorTime = await timeLoop(floor, size, session.options);
    await using fleet = await openFleet({ ...session.options, size });
    const { first } = fleet;
    const figure = { what: `First sync of ${size} Kustomizations`, measured: duration(first.ms) };
    yield last ? { ...figure, ...growth(last.first, first, size / last.size) } : figure;
    const grown = last ? `; the floor takes ${times(floorTime.ms / last.floorMs)} as long as before` : '';
    yield {
      what: 'Its ratio to the floor',
      measured: times(first.ms / floorTime.ms) + grown,
      baseline: floorTime.text,
    };
    yield* costsOf(first);
    last = { size, first, floorMs: floorTime.ms };
  }
}

function growth(smaller: FirstSync, larger: FirstSync, count: number): Partial<Figure> {
  const [time, memory] = [larger.ms / smaller.ms, larger.peakMib / smaller.peakMib];
  return {
    baseline: `${times(time)} the time and ${times(memory)} the memory of the size before`,
    target: { text: `at most ${times(count)} each`, met: Math.max(time, memory) <= count },
  };
}

import { ChartServer, chartFiles, type LabChart } from '../lab/charts.ts';
import { runCommand } from '../lab/command.ts';
import { toYaml } from '../lab/manifests.ts';
import * as make from '../test/support/builders.ts';
import { applications, objectsOf } from './applications.ts';
import { type Loop, timeLoop } from './baseline.ts';
import { duration, type Figure, times } from './figures.ts';
import { costsOf, type FirstSync, firstSync } from './first-sync.ts';
import type { Deployed } from './idle.ts';
import { platform, Rig } from './rig.ts';
import type { Options, Session } from './session.ts';

const APPLICATIONS_PER_RELEASE = 5;
const MAX_TIMES = 1.5;

const templates = Object.entries(objectsOf('NAME')).map(([file, object]) => [
  `templates/${file}`,
  toYaml(object).replaceAll('NAME', '{{ .Release.Name }}'),
]);
const chart: LabChart = { name: 'app', version: '1.0.0', files: Object.fromEntries(templates) };

const bareHelm: Loop = {
  name: 'helm upgrade --install',
  slow: true,
  files: () => chartFiles(chart),
  deploy: ({ name, namespace }, { commandOptions }) =>
    runCommand(
      'helm',
      ['upgrade', '--install', name, `./${chart.name}`, '--namespace', namespace],
      commandOptions,
    ),
};

function releaseCount({ size }: Options): number {
  return Math.ceil(size / APPLICATIONS_PER_RELEASE);
}

export async function openReleases(
  options: Options,
): Promise<Deployed & AsyncDisposable & { first: FirstSync }> {
  const rig = await Rig.start(options);
  return rig.prepare(async () => {
    const server = rig.own(await ChartServer.start());
    await server.publish(chart);
    const source = make.helmRepository('charts', server.url, {}, platform);
    const sourceRef = { kind: source.kind, ...source.metadata };
    const spec = { chart: { spec: { chart: chart.name, version: chart.version, sourceRef } } };
    const owners = applications(releaseCount(options)).map(({ name, namespace }) =>
      make.helmRelease(name, spec, { namespace }),
    );
    await rig.create([source, ...owners]);
    const first = await firstSync(rig, 'HelmRelease', owners.length);
    return { rig, owners, others: [source], first, [Symbol.asyncDispose]: () => rig[Symbol.asyncDispose]() };
  });
}

export async function* helm(session: Session): AsyncGenerator<Figure> {
  const count = releaseCount(session.options);
  await session.clear();
  const bare = await timeLoop(bareHelm, count, session.options);
  const { first } = await session.shared(openReleases);
  yield {
    what: `First install of ${count} HelmReleases`,
    measured: `${duration(first.ms)}, ${times(first.ms / bare.ms)} as long`,
    baseline: bare.text,
    target: { text: `at most ${MAX_TIMES} times as long`, met: first.ms <= MAX_TIMES * bare.ms },
  };
  yield* costsOf(first);
}

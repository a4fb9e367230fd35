/** HelmReleases whose Pods never start, so that each keeps a Helm waiting until its timeout. */
import { ChartServer, type LabChart } from '../lab/charts.ts';
import { currentReady } from '../lab/objects.ts';
import * as make from '../test/support/builders.ts';
import { applications } from './applications.ts';
import { type Figure, mebibytes, upTo } from './figures.ts';
import { countDescendants, treeMemoryMib } from './probes.ts';
import { platform, Rig } from './rig.ts';
import type { Session } from './session.ts';

const RELEASES = 64;
const LIMIT_MIB = 2048;
const SAMPLE_MS = 500;

/** Node then reports the limit as it would in the container. Making a real cgroup takes root. */
const limited = `--import=data:text/javascript,process.constrainedMemory=()=>${LIMIT_MIB * 2 ** 20}`;

const settings = Object.fromEntries(upTo(3000).map((index) => [`key-${index}`, `value-${index}`.repeat(8)]));
const chart: LabChart = {
  name: 'app',
  version: '1.0.0',
  files: {
    'templates/app.yaml': make.deployment('{{ .Release.Name }}', 'app:pending'),
    'templates/settings.yaml': make.configMap('{{ .Release.Name }}', settings),
  },
};

export async function* helmWaiting(session: Session): AsyncGenerator<Figure> {
  await session.clear();
  await using rig = await Rig.start(session.options);
  const server = rig.own(await ChartServer.start());
  await server.publish(chart);
  const source = make.helmRepository('charts', server.url, {}, platform);
  const sourceRef = { kind: source.kind, ...source.metadata };
  const spec = { timeout: '1m', chart: { spec: { chart: chart.name, sourceRef } } };
  const releases = applications(RELEASES).map(({ name, namespace }) =>
    make.helmRelease(name, spec, { namespace }),
  );
  await rig.create([source, ...releases]);
  await rig.startController([], [limited]);

  const { pid } = rig;
  const peak = { mib: 0, helms: 0 };
  const sampler = setInterval(() => {
    peak.mib = Math.max(peak.mib, treeMemoryMib(pid));
    peak.helms = Math.max(peak.helms, countDescendants(pid, 'helm'));
  }, SAMPLE_MS);
  await rig
    .untilMany(
      { kind: 'HelmRelease' },
      RELEASES,
      (release) => currentReady(release)?.reason === 'InstallFailed',
    )
    .finally(() => clearInterval(sampler));
  const { length: started } = await rig.kube.list({ kind: 'Deployment' });
  yield {
    what: `Peak memory of all processes while ${RELEASES} HelmReleases wait for Pods`,
    measured: `${mebibytes(peak.mib)}, with up to ${peak.helms} runs of Helm at once; ${started} had their turn`,
    target: { text: `under ${mebibytes(LIMIT_MIB)}`, met: peak.mib < LIMIT_MIB && started === RELEASES },
  };
}

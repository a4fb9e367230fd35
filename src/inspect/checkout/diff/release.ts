import { GitRepository } from '../../../api/git-repository.ts';
import { HelmChart } from '../../../api/helm-chart.ts';
import type { HelmRelease } from '../../../api/helm-release.ts';
import { HelmRepository } from '../../../api/helm-repository.ts';
import type { Kind } from '../../../api/kind.ts';
import { OCIRepository } from '../../../api/oci-repository.ts';
import { parseResource } from '../../../api/parse.ts';
import { Failure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { type KubeObject, labelOf, type ObjectName } from '../../../base/objects.ts';
import { clamp } from '../../../base/paths.ts';
import type { KubeClient } from '../../../clients/kube/client.ts';
import { readJson } from '../../../clients/kube/response.ts';
import { versionAt } from '../../../controllers/helm/index.ts';
import {
  type ChartSpec,
  planFromRepository,
  planFromTree,
} from '../../../engine/render/helm/charts/build.ts';
import { type Chart, ChartReader, withVersion } from '../../../engine/render/helm/charts/chart.ts';
import { openChartRepository } from '../../../engine/render/helm/charts/repository.ts';
import { type RenderedRelease, renderRelease } from '../../../engine/render/helm/render.ts';
import type { Party } from '../../../runtime/access/decide.ts';
import { refTo } from '../../cluster/actions.ts';
import { textAt } from '../../cluster/summary.ts';
import { type Reach, Unreadable } from '../../reach.ts';
import type { Workspace } from './workspace.ts';

type Referred = ObjectName & { kind: string };

/** `live` is the HelmRelease in the cluster, if there is one. */
export async function renderHelmRelease(
  release: HelmRelease,
  live: HelmRelease | undefined,
  workspace: Workspace,
): Promise<RenderedRelease & { shortfall: Failure | undefined }> {
  const { reach, kube, notes } = workspace;
  const [deployed] = live?.status.history ?? [];
  const chart = asDeployed(await chartOf(release, workspace), deployed?.chartVersion);
  const data = reach.dataIn(release.metadata.namespace);
  let shortfall: Failure | undefined;
  const goWithout = (error: unknown) => {
    if (!(error instanceof Unreadable)) throw error;
    shortfall ??= error;
    notes.add(`${error.message}, so its values are left out`);
  };
  const valuesFrom = [];
  for (const ref of release.spec.valuesFrom ?? []) {
    if (await data.sharedData(ref.kind, ref.name).then(() => true, goWithout)) valuesFrom.push(ref);
  }
  const cluster = kube && !release.spec.kubeConfig ? await capabilitiesOf(kube) : undefined;
  const request = {
    release: { ...release, spec: { ...release.spec, valuesFrom } },
    chart,
    values: data,
    cluster,
    upgrade: deployed !== undefined,
  };
  return { ...(await renderRelease(request, reach.signal)), shortfall };
}

/** The controller adds a commit or a generation to the version. Without it, every label that holds the version would differ. */
function asDeployed(chart: Chart, deployed = ''): Chart {
  return deployed.startsWith(`${chart.metadata.version}+`) ? withVersion(chart, deployed) : chart;
}

async function capabilitiesOf(kube: KubeClient) {
  const version = await readJson(await kube.send({ method: 'GET', path: '/version', repeatable: true }));
  const served = await kube.discover();
  const apiVersions = new Set(
    served.flatMap(({ apiVersion, kind }) => [apiVersion, `${apiVersion}/${kind}`]),
  );
  return { kubeVersion: textAt(version, 'gitVersion'), apiVersions: [...apiVersions] };
}

async function chartOf({ metadata, spec }: HelmRelease, workspace: Workspace): Promise<Chart> {
  const { reach, path } = workspace;
  const near = (ref: Referred): Party => ({ ...ref, namespace: ref.namespace || metadata.namespace });
  if (path !== undefined)
    return fromTree(
      (await workspace.checkout()).tree,
      { version: '*', ...spec.chart?.spec, chart: path },
      metadata.namespace,
      reach,
    );
  if (spec.chart) return fromSource(spec.chart.spec, near(spec.chart.spec.sourceRef), workspace);
  const source = near(spec.chartRef ?? { kind: 'chart', name: 'none' });
  if (source.kind === HelmChart.kind) {
    const helmChart = await read(HelmChart, source, reach);
    return fromSource(
      helmChart.spec,
      { ...helmChart.spec.sourceRef, namespace: source.namespace },
      workspace,
    );
  }
  if (source.kind !== OCIRepository.kind) throw outOfReach(source);
  const { blob, revision } = await reach.ociLayer(await read(OCIRepository, source, reach));
  const chart = await new ChartReader(reach.signal).archive(blob);
  return withVersion(chart, versionAt({ source, revision }, chart.metadata.version).version);
}

async function fromSource(spec: ChartSpec, source: Party, workspace: Workspace): Promise<Chart> {
  const { reach, notes } = workspace;
  if (source.kind === HelmRepository.kind) {
    const { spec: repository } = await read(HelmRepository, source, reach);
    const charts = openChartRepository(repository, reach.registryContext(source.namespace));
    return (await (await planFromRepository(charts, spec, reach.signal)).build()).chart;
  }
  const { tree } = await workspace.checkout();
  const folder = clamp(spec.chart);
  if (tree.entry(folder)?.type === 'file' || tree.entry(clamp(`${folder}/Chart.yaml`)))
    return fromTree(tree, spec, source.namespace, reach);
  if (source.kind !== GitRepository.kind) throw outOfReach(source);
  const repository = await read(GitRepository, source, reach);
  notes.add(`the checkout has no chart at ${spec.chart}, so it is fetched from ${labelOf(source)}`);
  return fromTree(await reach.gitTree(repository, repository.spec.ref ?? {}), spec, source.namespace, reach);
}

async function fromTree(tree: FileTree, spec: ChartSpec, namespace: string, reach: Reach): Promise<Chart> {
  const repositoryAt = async (url: string) => openChartRepository({ url }, reach.registryContext(namespace));
  return (await (await planFromTree(tree, spec, repositoryAt, reach.signal)).build()).chart;
}

const LOCAL_CHART = 'name a folder with the chart in --path';

async function read<Spec, Status>(kind: Kind<Spec, Status>, name: Party, reach: Reach) {
  const object: KubeObject | undefined = await reach.lookup(refTo(kind, name)).catch((error: unknown) => {
    if (!(error instanceof Unreadable)) throw error;
    throw new Failure(error.reason, error.message, { fix: `Put its manifest in --file, or ${LOCAL_CHART}` });
  });
  if (object) return parseResource(kind, object);
  throw new Failure('NotFound', `${labelOf(name)} doesn't exist`, { fix: `Declare it, or ${LOCAL_CHART}` });
}

function outOfReach(source: Party): Failure {
  return new Failure('Unsupported', `only the controller can read the chart of ${labelOf(source)}`, {
    fix: `Fetch it, and ${LOCAL_CHART}`,
  });
}

import { wantsNamespaces } from '../../../api/annotations.ts';
import type { Kind } from '../../../api/define-kind.ts';
import { GitRepository } from '../../../api/git-repository.ts';
import { HelmChart } from '../../../api/helm-chart.ts';
import { HelmRelease, type ReleaseSnapshot } from '../../../api/helm-release.ts';
import { HelmRepository } from '../../../api/helm-repository.ts';
import { OCIRepository } from '../../../api/oci-repository.ts';
import { parseResource } from '../../../api/parse.ts';
import { Failure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { CRD, formatRef, groupKindOf, type KubeObject, refTo } from '../../../base/objects.ts';
import { clampPath } from '../../../base/paths.ts';
import { helmConventions } from '../../../engine/apply/conventions.ts';
import { deletionUninstallsFlux, withFluxPaused } from '../../../engine/apply/flux-pause.ts';
import { refsIn } from '../../../engine/apply/inventory.ts';
import { capabilitiesOf } from '../../../engine/render/helm/capabilities.ts';
import {
  type ChartSpec,
  planChartFromRepository,
  planChartFromTree,
} from '../../../engine/render/helm/charts/build.ts';
import {
  type Chart,
  ChartReader,
  versionWithOciDigest,
  withChartVersion,
} from '../../../engine/render/helm/charts/chart.ts';
import { openChartRepository } from '../../../engine/render/helm/charts/repository.ts';
import { isMarkedToKeep, RELEASE_NAME_ANNOTATION } from '../../../engine/render/helm/manifest.ts';
import { releasePlace } from '../../../engine/render/helm/release-place.ts';
import { renderRelease } from '../../../engine/render/helm/render.ts';
import type { ObjectId } from '../../../runtime/access/decide.ts';
import { tryParse } from '../../../runtime/observations.ts';
import { objectIdOf } from '../../cluster/snapshot.ts';
import { fetchOf, type LocalReader, UnreadableError } from '../../local-reader.ts';
import { withDefaultNamespace } from '../walk/cluster.ts';
import type { RenderedOwner } from './rendered-owner.ts';
import type { Workspace } from './workspace.ts';

export async function renderHelmRelease(object: KubeObject, workspace: Workspace): Promise<RenderedOwner> {
  const { reader, kube, notes } = workspace;
  const self = parseResource(HelmRelease, object);
  const stored = tryParse(HelmRelease, await kube?.get(refTo(HelmRelease, self.metadata)));
  const [deployed] = stored?.status.history ?? [];
  const found = await chartOf(self, deployed, workspace);
  const dropsDigest = reader.gates.DisableChartDigestTracking && deployed?.ociDigest;
  const chart = dropsDigest ? found : withDeployedVersion(found, deployed?.chartVersion);
  const values = reader.dataIn(self.metadata.namespace);
  let missingInput: Failure | undefined;
  const skipUnreadable = (error: unknown) => {
    if (!(error instanceof UnreadableError)) throw error;
    missingInput ??= error;
    notes.add(`${error.message}, so its values are left out`);
  };
  const valuesFrom = [];
  for (const ref of self.spec.valuesFrom ?? []) {
    if (await values.sharedData(ref.kind, ref.name).then(() => true, skipUnreadable)) valuesFrom.push(ref);
  }
  const release = { ...self, spec: { ...self.spec, valuesFrom } };
  const remote = self.spec.kubeConfig !== undefined;
  const cluster = kube && !remote ? await capabilitiesOf(kube) : undefined;
  const request = {
    release,
    chart,
    values,
    cluster,
    mirrors: reader.mirrors,
    gates: reader.gates,
    upgrade: deployed !== undefined,
  };
  const { objects, crds, hooks } = await renderRelease(request, reader.signal);
  return {
    owner: objectIdOf(self),
    objects: [...crds, ...(remote ? objects : objects.map(withFluxPaused))],
    hooks,
    missingInput,
    remote,
    rules: { conventions: helmConventions },
    namespace: releasePlace(self).namespace,
    createsNamespaces: wantsNamespaces(self) || self.spec.install?.createNamespace === true,
    prunable: refsIn(stored?.status.inventory),
    skipsPrune: (live) =>
      isMarkedToKeep(live) ||
      deletionUninstallsFlux(live) ||
      (groupKindOf(live) === CRD && !live.metadata.annotations?.[RELEASE_NAME_ANNOTATION]),
  };
}

/** Reuses the commit or generation that the controller adds to the version, so that labels don't differ. */
function withDeployedVersion(chart: Chart, deployed = ''): Chart {
  return deployed.startsWith(`${chart.metadata.version}+`) ? withChartVersion(chart, deployed) : chart;
}

async function chartOf(
  release: HelmRelease,
  deployed: ReleaseSnapshot | undefined,
  workspace: Workspace,
): Promise<Chart> {
  const { metadata, spec } = release;
  const { reader, tenancy, path } = workspace;
  const self = objectIdOf(release);
  const source = withDefaultNamespace(spec.chart?.spec.sourceRef ?? spec.chartRef ?? NO_CHART, release);
  await tenancy.require(self, source, spec.chart && clampPath(spec.chart.spec.chart));
  if (path !== undefined) {
    // The folder may be a copy of the chart anywhere, so a Grant's paths say nothing about it.
    const { tree } = await workspace.checkout();
    return fromTree(tree, { version: '*', ...spec.chart?.spec, chart: path }, metadata.namespace, reader);
  }
  if (spec.chart) return fromSource(spec.chart.spec, self, source, workspace);
  if (source.kind === HelmChart.kind) {
    const helmChart = await read(HelmChart, source, reader);
    return fromSource(
      helmChart.spec,
      source,
      withDefaultNamespace(helmChart.spec.sourceRef, helmChart),
      workspace,
    );
  }
  if (source.kind !== OCIRepository.kind) throw unsupportedSource(source);
  const repository = await read(OCIRepository, source, reader);
  const { blob, revision } = await fetchOf(repository, reader.ociLayer(repository), FETCH_CHART_FIX);
  const chart = await new ChartReader(reader.signal).readArchive(blob);
  const { version } = versionWithOciDigest(
    { source, revision },
    chart.metadata.version,
    reader.gates,
    deployed,
  );
  return withChartVersion(chart, version);
}

/** `user` is the object whose rights the chart is built with. */
async function fromSource(
  spec: ChartSpec,
  user: ObjectId,
  source: ObjectId,
  workspace: Workspace,
): Promise<Chart> {
  const { reader, tenancy, notes } = workspace;
  if (source.kind === HelmRepository.kind) {
    const repository = await read(HelmRepository, source, reader);
    const charts = openChartRepository(repository.spec, reader.registryContext(source.namespace));
    const building = planChartFromRepository(charts, spec, reader.signal).then((plan) => plan.build());
    return (await fetchOf(repository, building, FETCH_CHART_FIX)).chart;
  }
  const fromGranted = async (tree: FileTree) =>
    fromTree(await tenancy.restrict(tree, user, source), spec, source.namespace, reader);
  const { tree } = await workspace.checkout();
  const folder = clampPath(spec.chart);
  if (tree.entry(folder)?.type === 'file' || tree.entry(clampPath(`${folder}/Chart.yaml`)))
    return fromGranted(tree);
  if (source.kind !== GitRepository.kind) throw unsupportedSource(source);
  const repository = await read(GitRepository, source, reader);
  notes.add(`the checkout has no chart at ${spec.chart}, so it is fetched from ${formatRef(source)}`);
  return fromGranted(await reader.gitTree(repository));
}

async function fromTree(
  tree: FileTree,
  spec: ChartSpec,
  namespace: string,
  reader: LocalReader,
): Promise<Chart> {
  const repositoryAt = async (url: string) => openChartRepository({ url }, reader.registryContext(namespace));
  return (await (await planChartFromTree(tree, spec, repositoryAt, reader.signal)).build()).chart;
}

const LOCAL_CHART_FIX = 'name a folder with the chart in --path';
const FETCH_CHART_FIX = `Fetch it, and ${LOCAL_CHART_FIX}`;
const NO_CHART = { kind: 'chart', name: 'none' };

async function read<Spec, Status>(kind: Kind<Spec, Status>, name: ObjectId, reader: LocalReader) {
  const object = await reader.lookup(refTo(kind, name)).catch((error: unknown) => {
    if (!(error instanceof UnreadableError)) throw error;
    throw new Failure(error.reason, error.message, {
      fix: `Put its manifest in --file, or ${LOCAL_CHART_FIX}`,
    });
  });
  if (object) return parseResource(kind, object);
  throw new Failure('NotFound', `${formatRef(name)} doesn't exist`, {
    fix: `Declare it, or ${LOCAL_CHART_FIX}`,
  });
}

function unsupportedSource(source: ObjectId): Failure {
  return new Failure('Unsupported', `only the controller can read the chart of ${formatRef(source)}`, {
    fix: FETCH_CHART_FIX,
  });
}

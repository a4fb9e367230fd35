import { LRUCache } from 'lru-cache';
import { parentReleaseOf } from '../../api/generated-chart.ts';
import { HelmChart } from '../../api/helm-chart.ts';
import { HelmRepository } from '../../api/helm-repository.ts';
import { keyOf } from '../../base/objects.ts';
import { inScope } from '../../base/paths.ts';
import { computeDigest } from '../../engine/artifacts/download.ts';
import { withFailureReason } from '../../engine/artifacts/failure-reason.ts';
import { openArchive, openSource, type SourceArchive } from '../../engine/artifacts/open.ts';
import { registryContext } from '../../engine/credentials/registry-context.ts';
import {
  type ChartPlan,
  checkChartName,
  planChartFromRepository,
  planChartFromTree,
  type RepositoryResolver,
  valuesFilesOf,
} from '../../engine/render/helm/charts/build.ts';
import { packChart, withBuildMetadata, withChartVersion } from '../../engine/render/helm/charts/chart.ts';
import { type ChartVersion, chartVersionsOf } from '../../engine/render/helm/charts/chart-index.ts';
import {
  type ChartRepository,
  openChartRepository,
  sanitizedUrl,
} from '../../engine/render/helm/charts/repository.ts';
import { type AccessOptions, type RunContext, Superseded } from '../../runtime/context.ts';
import { type Outcome, waiting } from '../../runtime/outcome.ts';
import { cannotRestore } from './restore.ts';
import { defineSource, type SourceServices } from './source.ts';
import { refuseVerification } from './unverified.ts';
import { checkRepositoryType } from './validate.ts';

const MAX_CACHED_VERSIONS = 20_000;

interface PlannedChart {
  plan: ChartPlan;
  /** Of the source's artifact; a registry has none. */
  sourceRevision?: string;
}

export function helmCharts(services: SourceServices) {
  const { store } = services;
  const planner = new ChartPlanner(services);
  return defineSource(
    HelmChart,
    store,
    async (helmChart, ctx, current) => {
      const { spec, status } = helmChart;
      const planned = await planner.plan(helmChart, ctx);
      if ('state' in planned) return planned;
      const { plan, sourceRevision } = planned;
      const build = buildMetadata(helmChart, sourceRevision);
      const revision = build ? withBuildMetadata(plan.version, build) : plan.version;
      const seen = { url: store.latestUrl(ctx.self), observedSourceArtifactRevision: sourceRevision };
      const packaged = spec.sourceRef.kind !== 'HelmRepository' || build !== '';
      const success = {
        reason: packaged ? 'ChartPackageSucceeded' : 'ChartPullSucceeded',
        message: `${packaged ? 'packaged' : 'pulled'} '${plan.name}' chart with version '${revision}'`,
      };
      if (current?.revision === revision && status.observedChartName === plan.name)
        return { artifact: current, status: seen, success };

      const { chart, valuesFiles } = await plan.build();
      const archive = await packChart(build ? withChartVersion(chart, revision) : chart, ctx.signal);
      return {
        artifact: await store.putArchive(ctx.self, archive, { revision }, ctx.signal),
        status: {
          ...seen,
          observedChartName: plan.name,
          observedValuesFiles: valuesFiles.length > 0 ? valuesFiles : undefined,
        },
        success,
      };
    },
    {
      // A version can be republished with other content, so the archive's digest must match.
      async refetch(helmChart, { revision, digest }, ctx) {
        refuseVerification(helmChart.spec);
        checkChartName(helmChart.spec);
        const spec = { ...helmChart.spec, version: revision.replace(/\+.*/, '') };
        const planned = await planner.plan({ ...helmChart, spec }, ctx);
        if ('state' in planned) throw cannotRestore(planned.message);
        const { chart } = await planned.plan.build();
        const versioned = planned.plan.version === revision ? chart : withChartVersion(chart, revision);
        const archive = await packChart(versioned, ctx.signal);
        if ((await computeDigest(archive)) !== digest) throw cannotRestore('the chart has changed');
        return store.putArchive(ctx.self, archive, { revision }, ctx.signal);
      },
    },
  );
}

/** Flux's version suffix, which triggers an upgrade for a change that Chart.yaml doesn't show. */
function buildMetadata({ metadata, spec }: HelmChart, sourceRevision = ''): string {
  const followsRevision = spec.reconcileStrategy === 'Revision' && spec.sourceRef.kind !== 'HelmRepository';
  const hash = sourceRevision.slice(sourceRevision.lastIndexOf(':') + 1).slice(0, 12);
  return [followsRevision && hash, valuesFilesOf(spec).length > 0 && metadata.generation]
    .filter(Boolean)
    .join('.');
}

/** Finds a HelmChart's chart, with the rights of the HelmRelease that it was generated for, if any. */
class ChartPlanner {
  readonly #services: SourceServices;
  /** So that many HelmCharts of one chart read its repository's index once. */
  readonly #versions = new LRUCache<string, ChartVersion[]>({
    maxSize: MAX_CACHED_VERSIONS,
    sizeCalculation: ({ length }) => length + 1,
  });

  constructor(services: SourceServices) {
    this.#services = services;
  }

  plan(helmChart: HelmChart, ctx: RunContext): Promise<PlannedChart | Outcome> {
    const release = parentReleaseOf(helmChart.metadata);
    const rights = { from: release && { kind: 'HelmRelease', ...release } };
    return helmChart.spec.sourceRef.kind === 'HelmRepository'
      ? this.#fromRepository(helmChart, ctx, rights)
      : this.#fromFiles(helmChart, ctx, rights);
  }

  async #fromRepository(
    { spec }: HelmChart,
    ctx: RunContext,
    rights: AccessOptions,
  ): Promise<PlannedChart | Outcome> {
    const { paths, refuse } = await ctx.access(spec.sourceRef, rights);
    if (!inScope(spec.chart, paths)) throw refuse(spec.chart);
    const repository = await ctx.observe(HelmRepository, spec.sourceRef, (found) => found?.spec, rights);
    const index =
      repository?.type === 'oci' ? undefined : await openArchive(ctx, this.#services.store, spec.sourceRef);
    if (index && !index.available) return waiting('SourceUnavailable', index.message);
    if (!repository) throw new Superseded();
    checkRepositoryType(repository);
    const context = registryContext(ctx, this.#services.mirrors);
    const versionsInIndex = index && ((chart: string) => this.#versionsIn(index, chart));
    const charts = openChartRepository(repository, context, versionsInIndex);
    const plan = await planChartFromRepository(charts, spec, ctx.signal);
    const build = () => withFailureReason('ChartPullError', plan.build);
    return { plan: { ...plan, build }, sourceRevision: index?.revision };
  }

  async #versionsIn(index: SourceArchive, chart: string): Promise<ChartVersion[]> {
    const key = `${keyOf(index.source)} ${index.artifact.digest} ${chart}`;
    const versions = this.#versions.get(key) ?? chartVersionsOf(await index.read(), chart);
    this.#versions.set(key, versions);
    return versions;
  }

  async #fromFiles(
    { spec }: HelmChart,
    ctx: RunContext,
    rights: AccessOptions,
  ): Promise<PlannedChart | Outcome> {
    const source = await openSource(ctx, this.#services.store, spec.sourceRef, rights);
    if (!source.available) return waiting('SourceUnavailable', source.message);
    const plan = await planChartFromTree(source.tree, spec, this.#dependencySources(ctx, rights), ctx.signal);
    return { plan, sourceRevision: source.revision };
  }

  /** A dependency uses the credentials of a same-namespace HelmRepository with its URL, given full access. */
  #dependencySources(ctx: RunContext, rights: AccessOptions): RepositoryResolver {
    const opened = new Map<string, ChartRepository>();
    const open = async (url: string) => {
      const context = registryContext(ctx, this.#services.mirrors);
      for (const { name, spec } of await ctx.observeAll(HelmRepository, atUrl(url), ctx.self.namespace)) {
        const decision = await ctx.decide({ kind: HelmRepository.kind, name }, rights);
        if (decision.allowed && decision.paths === 'all') return openChartRepository(spec, context);
      }
      return openChartRepository({ url }, context);
    };
    return async (url) => {
      const repository = opened.get(url) ?? (await open(url));
      opened.set(url, repository);
      return repository;
    };
  }
}

function atUrl(url: string) {
  return ({ metadata, spec }: HelmRepository) =>
    sanitizedUrl(spec.url) === sanitizedUrl(url) ? { name: metadata.name, spec } : undefined;
}

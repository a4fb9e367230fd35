import { LRUCache } from 'lru-cache';
import { isSuspended } from '../../api/common-fields.ts';
import { parentReleaseOf } from '../../api/generated-chart.ts';
import type { HelmChart } from '../../api/helm-chart.ts';
import { HelmRepository } from '../../api/helm-repository.ts';
import { UNGUARDED } from '../../base/address-guard.ts';
import { keyOf } from '../../base/objects.ts';
import { inScope } from '../../base/paths.ts';
import { type FetchStep, inStep, SIGN_IN } from '../../engine/artifacts/failure-reason.ts';
import {
  openArchive,
  openSource,
  type SourceArchive,
  type SourceUnavailable,
} from '../../engine/artifacts/open.ts';
import { ProvenanceRecorder } from '../../engine/artifacts/provenance.ts';
import { registryContext } from '../../engine/credentials/registry-context.ts';
import {
  type ChartPlan,
  planChartFromRepository,
  planChartFromTree,
  type RepositoryResolver,
} from '../../engine/render/helm/charts/build.ts';
import { type ChartVersion, chartVersionsOf } from '../../engine/render/helm/charts/chart-index.ts';
import {
  type ChartRepository,
  openChartRepository,
  sanitizedUrl,
} from '../../engine/render/helm/charts/repository.ts';
import type { ObjectId } from '../../runtime/access/decide.ts';
import { type AccessOptions, type RunContext, Superseded } from '../../runtime/context.ts';
import type { SourceServices } from './source.ts';
import { checkRepositoryType } from './validate.ts';

const MAX_CACHED_VERSIONS = 20_000;

export const FIND_CHART: FetchStep = {
  reason: 'InvalidChartReference',
  opening: 'invalid chart reference',
  terminal: true,
};
const PULL: FetchStep = { reason: 'ChartPullError', opening: 'chart pull error', terminal: false };
const PACKAGE: FetchStep = { reason: 'ChartPackageError', opening: 'chart package error' };
const MERGE_VALUES: FetchStep = {
  reason: 'ValuesFilesError',
  opening: 'values files merge error',
  terminal: true,
};
const ADD_DEPENDENCIES: FetchStep = { reason: 'DependencyBuildError', opening: 'dependency build error' };

/** A HelmChart's source, in which its chart can be looked up. */
export interface ChartSource {
  /** Of the source's artifact; a registry has none. */
  revision?: string;
  plan(): Promise<ChartPlan>;
  /** Complete once the plan is built. */
  used: ProvenanceRecorder;
}

/** Opens a HelmChart's source, with the rights of the HelmRelease that it was generated for, if any. */
export class ChartSources {
  readonly #services: SourceServices;
  /** So that many HelmCharts of one chart read its repository's index once. */
  readonly #versions = new LRUCache<string, ChartVersion[]>({
    maxSize: MAX_CACHED_VERSIONS,
    sizeCalculation: ({ length }) => length + 1,
  });

  constructor(services: SourceServices) {
    this.#services = services;
  }

  open(helmChart: HelmChart, ctx: RunContext): Promise<ChartSource | SourceUnavailable> {
    const rights = { from: releaseOf(helmChart) };
    return helmChart.spec.sourceRef.kind === 'HelmRepository'
      ? this.#fromRepository(helmChart, ctx, rights)
      : this.#fromFiles(helmChart, ctx, rights);
  }

  async #fromRepository(
    { spec }: HelmChart,
    ctx: RunContext,
    rights: AccessOptions,
  ): Promise<ChartSource | SourceUnavailable> {
    const { paths, refuse } = await ctx.access(spec.sourceRef, rights);
    if (!inScope(spec.chart, paths)) throw refuse(spec.chart);
    const repository = await ctx.observe(HelmRepository, spec.sourceRef, (found) => found?.spec, rights);
    const index =
      repository?.type === 'oci'
        ? undefined
        : await openArchive(ctx, this.#services.store, spec.sourceRef, { quotable: paths });
    if (index && !index.available) return index;
    if (!repository) throw new Superseded();
    checkRepositoryType(repository);
    const context = registryContext(ctx, this.#services.mirrors);
    const versionsInIndex = index && ((chart: string) => this.#versionsIn(index, chart));
    const charts = openChartRepository(repository, context, { versionsInIndex, ...warningsTo(ctx) });
    const plan = async () => {
      // A new index wakes the chart, but a new tag doesn't, so a registry is asked again.
      const found = await inStep(index ? FIND_CHART : [PULL, SIGN_IN], () =>
        planChartFromRepository(charts, spec, ctx.signal),
      );
      const build = (manifest?: string) => inStep([PULL, SIGN_IN, MERGE_VALUES], () => found.build(manifest));
      return { ...found, build };
    };
    const used = new ProvenanceRecorder();
    const to = { ...spec.sourceRef, namespace: ctx.self.namespace };
    used.add({ from: rights.from ?? ctx.self, to, paths: [spec.chart] });
    return { revision: index?.revision, plan, used };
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
  ): Promise<ChartSource | SourceUnavailable> {
    const source = await openSource(ctx, this.#services.store, spec.sourceRef, rights);
    if (!source.available) return source;
    const used = new ProvenanceRecorder();
    const repositoryAt = this.#dependencySources(ctx, rights, used);
    const plan = async () => {
      const found = await inStep(FIND_CHART, () =>
        planChartFromTree(used.track(source), spec, repositoryAt, ctx.signal),
      );
      return { ...found, build: () => inStep([PACKAGE, MERGE_VALUES, ADD_DEPENDENCIES], found.build) };
    };
    return { revision: source.revision, plan, used };
  }

  /** A dependency uses the credentials of a same-namespace HelmRepository with its URL, given full access. */
  #dependencySources(ctx: RunContext, rights: AccessOptions, used: ProvenanceRecorder): RepositoryResolver {
    const opened = new Map<string, ChartRepository>();
    const open = async (url: string) => {
      const context = registryContext(ctx, this.#services.mirrors);
      for (const { name, spec } of await ctx.observeAll(HelmRepository, atUrl(url), ctx.self.namespace)) {
        const to = { kind: HelmRepository.kind, namespace: ctx.self.namespace, name };
        const decision = await ctx.decide(to, rights);
        if (!decision.allowed || decision.paths !== 'all') continue;
        used.add({ from: rights.from ?? ctx.self, to, paths: [''] });
        return openChartRepository(spec, context, warningsTo(ctx));
      }
      // Whoever wrote the chart chose this address, and a release's chart may be generated in an admin namespace.
      const guard = context.guard === UNGUARDED ? ctx.addressGuard(rights.from) : context.guard;
      return openChartRepository({ url }, { ...context, guard }, warningsTo(ctx));
    };
    return async (url) => {
      const repository = opened.get(url) ?? (await open(url));
      opened.set(url, repository);
      return repository;
    };
  }
}

/** The HelmRelease whose rights a generated HelmChart has. */
export function releaseOf({ metadata }: HelmChart): ObjectId | undefined {
  const release = parentReleaseOf(metadata);
  return release && { kind: 'HelmRelease', ...release };
}

/** A suspended chart is restored in silence. */
function warningsTo(ctx: RunContext) {
  const onStaleDigest = (message: string) => ctx.event('Warning', 'DigestMismatch', message);
  return isSuspended(ctx.object) ? {} : { onStaleDigest };
}

function atUrl(url: string) {
  return ({ metadata, spec }: HelmRepository) =>
    sanitizedUrl(spec.url) === sanitizedUrl(url) ? { name: metadata.name, spec } : undefined;
}

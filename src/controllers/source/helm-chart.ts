import { conditionOf } from '../../api/conditions.ts';
import { HelmChart } from '../../api/helm-chart.ts';
import { referencesOf, valuesFilesOf } from '../../api/spec-references.ts';
import { computeDigest } from '../../engine/artifacts/digest.ts';
import type { SourceUnavailable } from '../../engine/artifacts/open.ts';
import { declaredProvenance } from '../../engine/artifacts/provenance.ts';
import { isOwnArchive } from '../../engine/artifacts/store.ts';
import { type BuiltChart, checkChartName } from '../../engine/render/helm/charts/build.ts';
import { packChart, withBuildMetadata, withChartVersion } from '../../engine/render/helm/charts/chart.ts';
import { type Outcome, waiting } from '../../runtime/outcome.ts';
import type { ReconcileContext } from '../../runtime/reconcile-context.ts';
import { ChartSources, FIND_CHART, releaseOf } from './chart-sources.ts';
import { Verification } from './oci-verification.ts';
import { cannotRestore } from './restore.ts';
import { defineSource, type SourceServices } from './source.ts';
import { withdrawArtifact } from './source-status.ts';

export function helmCharts(services: SourceServices) {
  const { store, mirrors } = services;
  const sources = new ChartSources(services);
  return defineSource(
    HelmChart,
    store,
    async (helmChart, ctx, current) => {
      const { spec, status } = helmChart;
      const verification = await Verification.begin(helmChart, ctx, mirrors);
      const source = await sources.open(helmChart, ctx);
      if ('why' in source) return waitForSource(source, ctx);
      ctx.record({ observedSourceArtifactRevision: source.revision });
      const plan = await source.plan();
      // As in Flux, in every run: the version doesn't show that its tag has moved.
      const manifest = await verification?.verifyChart(plan.image);
      const build = buildMetadata(helmChart, source.revision);
      const revision = build ? withBuildMetadata(plan.version, build) : plan.version;
      const url = store.latestUrl(ctx.self);
      const isPackaged = !plan.isArchive || build !== '';
      const summary = (valuesFiles: readonly string[]) => ({
        ...summaryOf(plan.name, revision, isPackaged, valuesFiles),
        verified: verification && verifiedMessage(revision),
      });
      const isSameChart = current?.revision === revision && status.observedChartName === plan.name;
      if (isSameChart && (verification?.covers(current, manifest) ?? true)) {
        const merged = spec.ignoreMissingValuesFiles
          ? (status.observedValuesFiles ?? [])
          : valuesFilesOf(spec);
        return { artifact: current, status: { url }, ...summary(merged) };
      }

      const built = await plan.build(manifest);
      const { valuesFiles, addedDependencies } = built;
      if (addedDependencies > 0)
        ctx.event('Trace', 'ResolvedDependencies', `resolved ${addedDependencies} chart dependencies`);
      const archive = await archiveOf(built, build ? revision : undefined, ctx.signal);
      const observedValuesFiles =
        spec.ignoreMissingValuesFiles && valuesFiles.length > 0 ? valuesFiles : undefined;
      const { provenance } = source.used;
      const artifact = await store.putArchive(ctx.self, archive, { revision, provenance }, ctx.signal);
      if (manifest) verification?.record(artifact, manifest);
      return {
        artifact,
        status: { url, observedChartName: plan.name, observedValuesFiles },
        ...summary(valuesFiles),
      };
    },
    {
      invalidIn: FIND_CHART,
      verification: {
        of: (helmChart, ctx) => Verification.of(helmChart, ctx, mirrors),
        message: verifiedMessage,
      },
      async refetch(helmChart, lost, ctx, verification) {
        const declared = declaredProvenance(
          releaseOf(helmChart) ?? ctx.self,
          referencesOf(HelmChart, helmChart),
        );
        const adopted = !verification && (await store.adopt(ctx.self, lost, declared));
        if (adopted) return adopted;
        const { revision, digest } = lost;
        checkChartName(helmChart.spec);
        // Unless we added it, the build metadata is part of the version that the repository has.
        const listed = valuesFilesOf(helmChart.spec).length > 0 ? revision.replace(/\+.*/, '') : revision;
        const spec = { ...helmChart.spec, version: listed };
        const source = await sources.open({ ...helmChart, spec }, ctx);
        if ('why' in source) throw cannotRestore(source.message);
        const plan = await source.plan();
        const manifest = await verification?.verifyChart(plan.image);
        const built = await plan.build(manifest);
        const version = plan.version === revision ? undefined : revision;
        const archive = await archiveOf(built, version, ctx.signal);
        // A version can be republished with other content, so the digest has to match. A status that Fairlead
        // wrote earlier has the digest of the chart packed again, with numbered subcharts.
        const numbered = await packChart(
          withChartVersion(built.chart, version ?? built.chart.metadata.version),
          ctx.signal,
          { numbered: true },
        );
        const hasDigest = [await computeDigest(archive), await computeDigest(numbered)].includes(digest);
        // Flux packs the same chart into other bytes, so for one that it packed, the same inputs are enough.
        const isRepacked =
          !isOwnArchive(lost) && archive !== built.archive && hasSameInputs(helmChart, source.revision);
        const isSameVersion = withBuildMetadata(plan.version, '') === withBuildMetadata(revision, '');
        if (!hasDigest && !(isRepacked && isSameVersion)) throw cannotRestore('the chart has changed');
        const { provenance } = source.used;
        const artifact = await store.putArchive(ctx.self, archive, { revision, provenance }, ctx.signal);
        if (manifest) verification?.record(artifact, manifest);
        return artifact;
      },
    },
  );
}

function verifiedMessage(version: string): string {
  return `verified signature of version ${version}`;
}

/** Suspending raises the generation by one. */
function hasSameInputs({ metadata, status }: HelmChart, sourceRevision: string | undefined): boolean {
  const ready = conditionOf(status, 'Ready');
  // A run that failed has recorded its source's revision too.
  if (ready?.status !== 'True') return false;
  const builtFor = ready.observedGeneration ?? 0;
  const isSameSource =
    sourceRevision !== undefined && sourceRevision === status.observedSourceArtifactRevision;
  return isSameSource && builtFor >= (metadata.generation ?? 0) - 1;
}

function waitForSource(
  { why, message }: SourceUnavailable,
  ctx: ReconcileContext<HelmChart['status']>,
): Outcome {
  if (why === 'Unverified') withdrawArtifact(ctx);
  const [reason, opening, eventType] =
    why === 'NotFound'
      ? (['SourceUnavailable', 'failed to get source', 'Warning'] as const)
      : (['NoSourceArtifact', 'no artifact available', 'Trace'] as const);
  ctx.condition('FetchFailed', 'True', reason, `${opening}: ${message}`);
  return waiting(reason, `${opening}: ${message}`, { eventType });
}

/** A chart that needs no change is stored as it came, so it keeps its digest. */
async function archiveOf({ chart, archive }: BuiltChart, version: string | undefined, signal: AbortSignal) {
  return version
    ? packChart(withChartVersion(chart, version), signal)
    : (archive ?? packChart(chart, signal));
}

function summaryOf(name: string, version: string, isPackaged: boolean, valuesFiles: readonly string[]) {
  const merged = valuesFiles.length > 0 ? ` and merged values files [${valuesFiles.join(' ')}]` : '';
  return {
    reason: isPackaged ? 'ChartPackageSucceeded' : 'ChartPullSucceeded',
    message: `${isPackaged ? 'packaged' : 'pulled'} '${name}' chart with version '${version}'${merged}`,
  };
}

/** Flux's version suffix, which triggers an upgrade for a change that Chart.yaml doesn't show. */
function buildMetadata({ metadata, spec }: HelmChart, sourceRevision = ''): string {
  const followsRevision = spec.reconcileStrategy === 'Revision' && spec.sourceRef.kind !== 'HelmRepository';
  const hash = sourceRevision.slice(sourceRevision.lastIndexOf(':') + 1).slice(0, 12);
  return [followsRevision && hash, valuesFilesOf(spec).length > 0 && metadata.generation]
    .filter(Boolean)
    .join('.');
}

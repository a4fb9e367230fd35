import { type CommonStatus, conditionOf } from '../../api/conditions.ts';
import type { Kind, Resource } from '../../api/define-kind.ts';
import { HelmChart } from '../../api/helm-chart.ts';
import type { HelmRelease } from '../../api/helm-release.ts';
import { OCIRepository } from '../../api/oci-repository.ts';
import { asFailure, Failure, splitFix } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import { formatRef, keyOf } from '../../base/objects.ts';
import {
  checkSourceGate,
  openArchive,
  type SourceArchive,
  type SourceRef,
} from '../../engine/artifacts/open.ts';
import type { ArtifactStore } from '../../engine/artifacts/store.ts';
import {
  type Chart,
  ChartReader,
  versionWithOciDigest,
  withChartVersion,
} from '../../engine/render/helm/charts/chart.ts';
import { storedGrants } from '../../runtime/access/stored-grants.ts';
import type { AccessOptions } from '../../runtime/context.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { type Outcome, progressing, waiting } from '../../runtime/outcome.ts';
import { storedFix } from '../../runtime/status.ts';
import type { HelmContext } from './context.ts';
import { deleteGeneratedChart, generateChart } from './generated-chart.ts';

export interface WantedChart {
  name: string;
  version: string;
  ociDigest: string | undefined;
  /** Only an install or an upgrade needs the files. */
  open(): Promise<Chart>;
}

const lastRead = defineMemory<{ digest?: string; name: string; version: string }>(() => ({
  name: '',
  version: '',
}));

const reconciledKinds: Readonly<Record<string, Kind<unknown, CommonStatus>>> = { HelmChart, OCIRepository };

/** The chart to deploy, or why the HelmRelease must wait for it. */
export async function wantedChart(
  self: HelmRelease,
  ctx: HelmContext,
  store: ArtifactStore,
): Promise<WantedChart | Outcome> {
  const { chart: template, chartRef } = self.spec;
  if (chartRef) {
    await deleteGeneratedChart(self, ctx);
    checkSourceGate(chartRef, ctx);
    return chartOf(self, chartRef, {}, ctx, store);
  }
  if (!template)
    throw new Failure('InvalidSpec', 'there is no chart', {
      fix: 'Set spec.chart or spec.chartRef',
      terminal: true,
    });
  const { changed, ...name } = await generateChart(self, template, ctx);
  const ref = { kind: HelmChart.kind, ...name };
  // The HelmChart was created with this HelmRelease's permissions, so it needs no Grant of its own.
  return changed ? waitingForSource(ref) : chartOf(self, ref, { from: ref }, ctx, store);
}

function waitingForSource(ref: SourceRef): Outcome {
  return progressing(`Waiting for ${formatRef(ref)}`);
}

async function chartOf(
  self: HelmRelease,
  ref: SourceRef,
  access: AccessOptions,
  ctx: HelmContext,
  store: ArtifactStore,
) {
  const source = await openArchive(ctx, store, ref, access);
  const kind = reconciledKinds[ref.kind];
  const notReady = kind && (await ctx.observe(kind, ref, whyNotReady, access));
  const named = { ...ref, namespace: ref.namespace || ctx.self.namespace };
  if (notReady === 'busy') return waitingForSource(ref);
  if (notReady?.reason === 'AccessDenied') {
    const { message, fix } = splitFix(notReady.message, notReady.fix);
    throw new Failure(notReady.reason, `${formatRef(named)}: ${message}`, {
      fix,
      // Only a generated chart is refused on this HelmRelease's behalf.
      grant: access.from && notReady.grant,
      terminal: true,
    });
  }
  // As in Flux, the alert is left to the source.
  const sourceNotReady = (why: string) =>
    waiting('SourceNotReady', `${ref.kind} '${keyOf(named)}' is not ready: ${why}`, { quiet: true });
  if (notReady) return sourceNotReady(notReady.message);
  if (source.available) return describeChart(self, source, ctx);
  if (source.why !== 'NotFound') return sourceNotReady(source.message);
  return waiting('ArtifactFailed', `could not get Source object: ${source.message}`, { quiet: true });
}

/** New values may need the new chart, so an artifact from the source's previous spec is not used. */
function whyNotReady(source: Resource<unknown, CommonStatus> | undefined) {
  if (!source) return undefined;
  const { generation } = source.metadata;
  const ready = conditionOf(source.status, 'Ready');
  const failure =
    ready?.status === 'False'
      ? {
          reason: ready.reason,
          message: ready.message,
          fix: storedFix(source),
          grant: storedGrants({ ...source }).forReady,
        }
      : undefined;
  if (valueAt(source.spec, 'suspend') === true) return undefined;
  if (ready?.observedGeneration !== generation) return 'busy';
  const isCurrent = conditionOf(source.status, 'ArtifactInStorage')?.observedGeneration === generation;
  return isCurrent && !conditionOf(source.status, 'Stalled') ? undefined : (failure ?? 'busy');
}

async function describeChart(
  self: HelmRelease,
  source: SourceArchive,
  ctx: HelmContext,
): Promise<WantedChart> {
  let reading: Promise<Chart> | undefined;
  const read = () => {
    reading ??= source.read().then((archive) =>
      new ChartReader(ctx.signal).readArchive(archive).catch((error: unknown) => {
        throw asFailure(error, 'ArtifactFailed').wrap(formatRef(source.source), 'ArtifactFailed');
      }),
    );
    return reading;
  };
  const known = ctx.memory(lastRead);
  if (known.digest !== source.artifact.digest) {
    const { name, version } = (await read()).metadata;
    Object.assign(known, { digest: source.artifact.digest, name, version });
  }
  const { version, ociDigest } = versionWithOciDigest(
    source,
    known.version,
    ctx.settings.gates,
    self.status.history?.[0],
  );
  return { name: known.name, version, ociDigest, open: async () => withChartVersion(await read(), version) };
}

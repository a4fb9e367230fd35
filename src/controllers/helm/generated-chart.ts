/** The HelmChart that stands for `spec.chart`. It lies beside its source, so it is written with our own rights. */

import { generatedChartName, generatorOf, releaseLabels } from '../../api/generated-chart.ts';
import { HelmChart } from '../../api/helm-chart.ts';
import { HelmRelease } from '../../api/helm-release.ts';
import { KeyedMutex } from '../../base/concurrency.ts';
import { canonicalJson } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import { valueAt } from '../../base/json.ts';
import { type KubeObject, keyOf, labelOf, type ObjectName, refOf } from '../../base/objects.ts';
import { clamp, inScope } from '../../base/paths.ts';
import { formatDuration, parseDuration } from '../../dialects/duration.ts';
import { defineMemory } from '../../runtime/memory.ts';
import { CONTROLLER, type Context } from './services.ts';

type Template = NonNullable<HelmRelease['spec']['chart']>;

const TYPE = { apiVersion: HelmChart.apiVersion, kind: HelmChart.kind };
const writes = new KeyedMutex();
const written = defineMemory<{ generation?: number }>(() => ({}));

/** Makes the HelmChart match the template. `changed` says that its status is still to catch up. */
export async function generateChart(self: HelmRelease, template: Template, ctx: Context) {
  const { chart, sourceRef } = template.spec;
  const { namespace, paths, refuse } = await ctx.access(sourceRef);
  if (!inScope(clamp(chart), paths)) throw refuse(clamp(chart));
  const wanted = chartFor(self, template, namespace);
  const name = { namespace, name: wanted.metadata.name };
  if (self.status.helmChart !== keyOf(name)) await deleteGeneratedChart(self, ctx);

  const cached = await ctx.observations.one(HelmChart, name, comparedWith(wanted));
  const memory = ctx.memory(written);
  // A label that has left the template can't be told from one that someone else added.
  const isNewSpec = ![self.status.lastAttemptedGeneration, memory.generation].includes(
    self.metadata.generation,
  );
  const stored =
    cached?.matches && !isNewSpec
      ? cached
      : await writes.run(keyOf(name), () => write(wanted, ctx), ctx.signal);
  memory.generation = self.metadata.generation;
  ctx.record({ helmChart: keyOf(name) });
  return { ...name, changed: stored.uid !== cached?.uid || stored.generation !== cached?.generation };
}

function chartFor({ metadata, spec }: HelmRelease, template: Template, namespace: string): KubeObject {
  const { chart, version, reconcileStrategy, valuesFiles, ignoreMissingValuesFiles, verify } = template.spec;
  const { sourceRef, interval = spec.interval } = template.spec;
  return {
    ...TYPE,
    metadata: {
      name: generatedChartName(metadata),
      namespace,
      labels: { ...template.metadata?.labels, ...releaseLabels(metadata) },
      annotations: template.metadata?.annotations,
    },
    spec: {
      chart,
      version,
      reconcileStrategy,
      verify,
      // Spelled as Flux does. Another spelling would raise the generation, which can be part of the chart's version.
      interval: formatDuration(parseDuration(interval)),
      sourceRef: { kind: sourceRef.kind, name: sourceRef.name },
      valuesFiles: valuesFiles?.length ? valuesFiles : undefined,
      ignoreMissingValuesFiles: ignoreMissingValuesFiles || undefined,
    },
  };
}

function comparedWith(wanted: KubeObject) {
  const holds = (live: unknown, fields: object = {}) =>
    Object.entries(fields).every(
      ([key, value]) => canonicalJson(valueAt(live, key)) === canonicalJson(value),
    );
  return (live: KubeObject | undefined) => {
    if (!live || live.metadata.deletionTimestamp) return undefined;
    const { uid, generation, labels, annotations } = live.metadata;
    const matches =
      holds(live.spec, wanted.spec as object) &&
      holds(labels, wanted.metadata.labels) &&
      holds(annotations, wanted.metadata.annotations);
    return { uid, generation, matches };
  };
}

async function write(wanted: KubeObject, ctx: Context): Promise<{ uid?: string; generation?: number }> {
  const ref = refOf(wanted);
  const live = await ctx.kube.get(ref, { metadataOnly: true });
  if (live && !isGeneratedFor(ctx.self, live)) {
    await refuseIfWanted(live, ctx);
    // Its artifact was made with the rights of another.
    await ctx.kube.delete(ref, { preconditions: { uid: live.metadata.uid } });
    return {};
  }
  return (await ctx.kube.apply(wanted, { fieldManager: CONTROLLER, force: true })).object.metadata;
}

async function refuseIfWanted(chart: KubeObject, ctx: Context): Promise<void> {
  const other = generatorOf(chart.metadata);
  if (
    other &&
    (await ctx.observations.one(HelmRelease, other, chartNamespaceOf)) !== chart.metadata.namespace
  )
    return;
  const owner = other
    ? `belongs to ${labelOf({ kind: HelmRelease.kind, ...other })}`
    : 'was not made for a HelmRelease';
  throw new Failure(
    'HelmChartConflict',
    `this needs ${labelOf(refOf(chart))}, but one of that name ${owner}`,
    {
      fix: 'Rename this HelmRelease, and set spec.releaseName if its release must keep its name',
      terminal: true,
    },
  );
}

function chartNamespaceOf(release: KubeObject | undefined): unknown {
  const sourceRef = valueAt(release, 'spec', 'chart', 'spec', 'sourceRef');
  return sourceRef && (valueAt(sourceRef, 'namespace') || release?.metadata.namespace);
}

function isGeneratedFor(release: ObjectName, { metadata }: KubeObject): boolean {
  const generator = generatorOf(metadata);
  return generator !== undefined && keyOf(generator) === keyOf(release);
}

/** The status only says where to look: a HelmChart is deleted on the word of its own name and labels. */
export async function deleteGeneratedChart({ metadata, status }: HelmRelease, ctx: Context): Promise<void> {
  const [namespace] = status.helmChart?.split('/') ?? [];
  if (!namespace) return;
  const ref = { ...TYPE, namespace, name: generatedChartName(metadata) };
  const live = await ctx.kube.get(ref, { metadataOnly: true });
  if (live && isGeneratedFor(metadata, live))
    await ctx.kube.delete(ref, { preconditions: { uid: live.metadata.uid } });
  ctx.record({ helmChart: undefined });
}

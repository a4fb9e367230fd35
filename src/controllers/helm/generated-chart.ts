/** The HelmChart generated from `spec.chart`. It is in its source's namespace, so the controller writes it. */

import { generatedChartName, parentReleaseOf, releaseLabels } from '../../api/generated-chart.ts';
import { HelmChart } from '../../api/helm-chart.ts';
import { HelmRelease } from '../../api/helm-release.ts';
import { KeyedMutex } from '../../base/concurrency.ts';
import { canonicalJson } from '../../base/digest.ts';
import { Failure } from '../../base/failure.ts';
import { textAt, valueAt } from '../../base/json.ts';
import {
  formatRef,
  type KubeObject,
  keyOf,
  type ObjectMeta,
  type ObjectName,
  refOf,
} from '../../base/objects.ts';
import { clampPath, inScope } from '../../base/paths.ts';
import { formatDuration, parseDuration } from '../../dialects/duration.ts';
import { HELM_CONTROLLER } from '../../engine/apply/conventions.ts';
import { defineMemory } from '../../runtime/memory.ts';
import type { HelmContext } from './context.ts';

type ChartTemplate = NonNullable<HelmRelease['spec']['chart']>;

const TYPE = { apiVersion: HelmChart.apiVersion, kind: HelmChart.kind };
const writes = new KeyedMutex();
const lastWritten = defineMemory<{ generation?: number }>(() => ({}));

/** Makes the HelmChart match the template. `changed` means that its status is out of date. */
export async function generateChart(self: HelmRelease, template: ChartTemplate, ctx: HelmContext) {
  const { chart, sourceRef } = template.spec;
  const { namespace, paths, refuse } = await ctx.access(sourceRef);
  if (!inScope(clampPath(chart), paths)) throw refuse(clampPath(chart));
  const wanted = chartFor(self, template, namespace);
  const name = { namespace, name: wanted.metadata.name };
  if (self.status.helmChart !== keyOf(name)) await deleteGeneratedChart(self, ctx);

  const cached = await ctx.observations.one(HelmChart, name, comparedWith(wanted));
  const memory = ctx.memory(lastWritten);
  // Write on every spec change: a label removed from the template looks like one that someone else added.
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

function chartFor({ metadata, spec }: HelmRelease, template: ChartTemplate, namespace: string): KubeObject {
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
      // Formatted as in Flux. Another format would raise the generation, which can be in the chart's version.
      interval: formatDuration(parseDuration(interval)),
      sourceRef: { kind: sourceRef.kind, name: sourceRef.name },
      valuesFiles: valuesFiles?.length ? valuesFiles : undefined,
      ignoreMissingValuesFiles: ignoreMissingValuesFiles || undefined,
    },
  };
}

function comparedWith(wanted: KubeObject) {
  const contains = (live: unknown, fields: object = {}) =>
    Object.entries(fields).every(
      ([key, value]) => canonicalJson(valueAt(live, key)) === canonicalJson(value),
    );
  return (live: KubeObject | undefined) => {
    if (!live || live.metadata.deletionTimestamp) return undefined;
    const { uid, generation, labels, annotations } = live.metadata;
    const matches =
      contains(live.spec, wanted.spec as object) &&
      contains(labels, wanted.metadata.labels) &&
      contains(annotations, wanted.metadata.annotations);
    return { uid, generation, matches };
  };
}

async function write(wanted: KubeObject, ctx: HelmContext): Promise<{ uid?: string; generation?: number }> {
  const ref = refOf(wanted);
  const live = await ctx.kube.get(ref, { metadataOnly: true });
  if (live && !isGeneratedFor(ctx.self, live)) {
    await refuseIfInUse(live, ctx);
    // Recreate it, because its artifact was built with another HelmRelease's permissions.
    await ctx.kube.delete(ref, { preconditions: { uid: live.metadata.uid } });
    return {};
  }
  const { metadata } = (await ctx.kube.apply(wanted, { fieldManager: HELM_CONTROLLER, force: true })).object;
  const contentOf = ({ generation, labels, annotations }: ObjectMeta) =>
    canonicalJson([generation, labels, annotations]);
  if (!live || contentOf(live.metadata) !== contentOf(metadata)) {
    const action = live ? 'Configured' : 'Created';
    const [kind, name] = ['kind', 'name'].map((field) => textAt(wanted.spec, 'sourceRef', field));
    const message = `${action} ${formatRef(ref)} with SourceRef '${kind}/${ref.namespace}/${name}'`;
    ctx.event('Trace', `HelmChart${action}`, message);
  }
  return metadata;
}

async function refuseIfInUse(chart: KubeObject, ctx: HelmContext): Promise<void> {
  const other = parentReleaseOf(chart.metadata);
  const usedIn = other && (await ctx.observations.one(HelmRelease, other, chartNamespaceOf));
  if (other && usedIn !== chart.metadata.namespace) return;
  const owner = other
    ? `belongs to ${formatRef({ kind: HelmRelease.kind, ...other })}`
    : 'was not made for a HelmRelease';
  const message = `this needs ${formatRef(refOf(chart))}, but one of that name ${owner}`;
  throw new Failure('HelmChartConflict', message, {
    fix: 'Rename this HelmRelease, and set spec.releaseName if its release must keep its name',
    terminal: true,
  });
}

function chartNamespaceOf(release: KubeObject | undefined): unknown {
  const sourceRef = valueAt(release, 'spec', 'chart', 'spec', 'sourceRef');
  return sourceRef && (valueAt(sourceRef, 'namespace') || release?.metadata.namespace);
}

function isGeneratedFor(release: ObjectName, { metadata }: KubeObject): boolean {
  const generator = parentReleaseOf(metadata);
  return generator !== undefined && keyOf(generator) === keyOf(release);
}

/** The status only gives the namespace. The HelmChart's own name and labels decide whether it is deleted. */
export async function deleteGeneratedChart(
  { metadata, status }: HelmRelease,
  ctx: HelmContext,
): Promise<void> {
  const [namespace] = status.helmChart?.split('/') ?? [];
  if (!namespace) return;
  const ref = { ...TYPE, namespace, name: generatedChartName(metadata) };
  const live = await ctx.kube.get(ref, { metadataOnly: true });
  if (live && isGeneratedFor(metadata, live)) {
    await ctx.kube.delete(ref, { preconditions: { uid: live.metadata.uid } });
    ctx.event('Trace', 'HelmChartDeleted', `deleted HelmChart '${keyOf(ref)}'`);
  }
  ctx.record({ helmChart: undefined });
}

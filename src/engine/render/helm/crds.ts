/** The CRDs in a chart's crds folders, which Helm leaves out of the release. */
import type { HelmRelease } from '../../../api/helm-release.ts';
import { asFailure } from '../../../base/failure.ts';
import { isRecord, valueAt } from '../../../base/json.ts';
import type { KubeObject } from '../../../base/objects.ts';
import { decodeText, YamlBatchParser } from '../../../dialects/yaml.ts';
import { type Chart, type ChartDependency, defaultValues, satisfiesDependency } from './charts/chart.ts';
import { parseManifest } from './manifest.ts';
import { mergeValues, type Values } from './values/merge.ts';

const CRD_FILE = /^crds\/.*\.(?:ya?ml|json)$/i;

export function crdPolicy(spec: HelmRelease['spec'], verb: 'install' | 'upgrade') {
  return spec[verb]?.crds ?? (verb === 'install' && spec.install?.skipCRDs ? 'Skip' : 'Create');
}

/** The CRDs of the chart and its enabled subcharts. As in Flux, other objects in crds/ are dropped. */
export async function crdsOf(chart: Chart, values: Values): Promise<KubeObject[]> {
  const crds: KubeObject[] = [];
  const parser = new YamlBatchParser();
  for (const { files, metadata } of hasCrds(chart) ? enabledCharts(chart, values) : []) {
    for (const [path, { content }] of files) {
      if (!CRD_FILE.test(path)) continue;
      const objects = await parseManifest(decodeText(content, path), parser).catch((error: unknown) => {
        throw asFailure(error, 'InvalidChart').wrap(`${metadata.name}/${path}`);
      });
      crds.push(...objects.filter(({ kind }) => kind === 'CustomResourceDefinition'));
    }
  }
  return [...new Map(crds.map((crd) => [crd.metadata.name, crd])).values()];
}

function hasCrds({ files, subcharts }: Chart): boolean {
  return [...files.keys()].some((path) => CRD_FILE.test(path)) || subcharts.some(hasCrds);
}

function enabledCharts(chart: Chart, given: Values, rootTags?: unknown): Chart[] {
  const values = mergeValues(defaultValues(chart), given);
  const tags = rootTags ?? values.tags ?? {};
  const below = chart.subcharts.filter(hasCrds).flatMap((subchart) => {
    const uses = chart.metadata.dependencies.filter((dependency) =>
      satisfiesDependency(subchart.metadata, dependency),
    );
    return (uses.length > 0 ? uses : [undefined]).flatMap((dependency) => {
      const name = dependency?.alias || subchart.metadata.name;
      const passed = valueAt(values, name);
      const own = mergeValues(defaultValues(subchart), isRecord(passed) ? passed : {});
      const enabled = !dependency || isEnabled(dependency, { ...values, [name]: own }, tags);
      return enabled ? enabledCharts(subchart, own, tags) : [];
    });
  });
  return [chart, ...below];
}

/** The first condition that is set decides. Without one, any true tag overrides the false ones. */
function isEnabled(dependency: ChartDependency, values: Values, tags: unknown): boolean {
  const conditions = dependency.condition
    .split(',')
    .map((path) => valueAt(values, ...path.trim().split('.')));
  const switches = dependency.tags.map((tag) => valueAt(tags, tag));
  return (
    conditions.find((value) => typeof value === 'boolean') ??
    (switches.includes(true) || !switches.includes(false))
  );
}

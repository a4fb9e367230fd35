/** A kustomization's `helmCharts`. kustomize itself may start no program, so Helm renders them first. */
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { Failure } from '../../../base/failure.ts';
import { formatFieldPath } from '../../../base/field-path.ts';
import { jsonAsYaml, listAt, textAt } from '../../../base/json.ts';
import { confinePath } from '../../../base/paths.ts';
import { type Chart, ChartReader } from '../helm/charts/chart.ts';
import { mergeValues, parseValuesFile } from '../helm/values/merge.ts';
import type { KustomizationFile } from '../kustomize/kustomization-file.ts';
import { MIB, overLimit } from '../kustomize/limits.ts';
import { isHttpUrl } from '../kustomize/remote-address.ts';
import { chartAt, planTemplate } from './helm-template.ts';
import { notRenderable, type RenderTarget } from './render-target.ts';
import { readSmallFile } from './resolve-source.ts';
import type { KustomizeOptions } from './source-options.ts';
import { inputBudget } from './value-files.ts';

/** For a whole build, with its bases. */
const MAX_CHARTS = 100;
const MAX_OUTPUT_MIB = 64;

const text = z.string().nullish();
const flag = z.boolean().nullish();
const helmChart = z.strictObject({
  name: z.string().min(1),
  repo: text,
  version: text,
  releaseName: text,
  namespace: text,
  valuesFile: text,
  additionalValuesFiles: z.array(z.string()).nullish(),
  valuesInline: z.record(z.string(), z.unknown()).nullish(),
  valuesMerge: z.enum(['override', 'merge', 'replace']).nullish(),
  kubeVersion: text,
  apiVersions: z.array(z.string()).nullish(),
  includeCRDs: flag,
  skipHooks: flag,
  skipTests: flag,
  devel: flag,
  debug: flag,
});
type HelmChart = z.infer<typeof helmChart>;

/** By the digest of the input. An edit of `images` then costs no second run of Helm. */
const outputs = new LRUCache<string, Buffer>({
  maxSize: 8 * MIB,
  sizeCalculation: (output) => output.length + 256,
  ttl: 600_000,
  ttlAutopurge: true,
});

/** For one build: a function that gives the manifests of each chart of a kustomization. */
export function chartInflater(options: KustomizeOptions, target: RenderTarget) {
  let [count, bytes] = [0, 0];
  return async (file: KustomizationFile): Promise<Buffer[]> => {
    if (listAt(file.fields.helmChartInflationGenerator).length > 0)
      throw notRenderable('helmChartInflationGenerator', 'Use helmCharts, which replaces it');
    const entries = listAt(file.fields.helmCharts);
    count += entries.length;
    if (count > MAX_CHARTS) throw overLimit(`the build has more than ${MAX_CHARTS} charts`);
    const manifests = [];
    for (const entry of entries) {
      const output = await inflate(parseEntry(entry), file, options, target);
      bytes += output.length;
      if (bytes > MAX_OUTPUT_MIB * MIB) throw overLimit(`the charts render more than ${MAX_OUTPUT_MIB} MiB`);
      manifests.push(output);
    }
    return manifests;
  };
}

async function inflate(
  spec: HelmChart,
  file: KustomizationFile,
  options: KustomizeOptions,
  target: RenderTarget,
): Promise<Buffer> {
  const chart = await chartOf(spec, file, target);
  const { key, run } = await planTemplate(
    {
      chart,
      releaseName: spec.releaseName || 'release-name',
      namespace: spec.namespace || textAt(file.fields, 'namespace'),
      values: await valuesOf(spec, chart, file, target),
      flags: [
        ...(spec.includeCRDs ? ['--include-crds'] : []),
        ...(spec.skipHooks ? ['--no-hooks'] : []),
        ...(spec.skipTests ? ['--skip-tests'] : []),
      ],
      // Argo CD always passes the destination's, which win over the entry's.
      kubeVersion: options.kubeVersion,
      apiVersions: options.apiVersions,
    },
    target,
  );
  const output = outputs.get(key) ?? Buffer.from(await run());
  outputs.set(key, output);
  return output;
}

function parseEntry(entry: unknown): HelmChart {
  const { data, error } = helmChart.safeParse(entry);
  if (data) return data;
  const [issue] = error.issues;
  throw new Failure(
    'BuildFailed',
    `${formatFieldPath(['helmCharts', ...(issue?.path ?? [])])}: ${issue?.message}`,
    {
      fix: 'Correct or remove it',
    },
  );
}

/** A copy under `chartHome` comes before the repository. */
async function chartOf(
  { name, repo, version, devel }: HelmChart,
  { fields, folder }: KustomizationFile,
  target: RenderTarget,
): Promise<Chart> {
  const home = textAt(fields.helmGlobals, 'chartHome') || 'charts';
  const path = confinePath(`${home}/${repo && version ? `${name}-${version}/` : ''}${name}`, folder.path);
  if (!repo || folder.tree.entry(path)?.type === 'directory') return chartAt(folder.tree, path, target);
  const found = await (await target.chartRepositoryAt(repo)).find(
    name,
    version || (devel ? '>0.0.0-0' : '*'),
  );
  return new ChartReader(target.signal).readArchive(await found.download());
}

async function valuesOf(
  { valuesFile, valuesInline, valuesMerge, additionalValuesFiles }: HelmChart,
  chart: Chart,
  { folder }: KustomizationFile,
  { remotes, signal }: RenderTarget,
): Promise<Buffer[]> {
  const charge = inputBudget();
  const read = async (path: string) => {
    const content =
      (isHttpUrl(path) && (await remotes?.file(path, signal))) ||
      (await readSmallFile(folder.tree, confinePath(path, folder.path)));
    charge(content.length);
    return content;
  };
  const base = valuesFile
    ? await read(valuesFile)
    : (chart.files.get('values.yaml')?.content ?? Buffer.alloc(0));
  const additional = [];
  for (const path of additionalValuesFiles ?? []) additional.push(await read(path));
  if (!valuesInline || Object.keys(valuesInline).length === 0) return [base, ...additional];
  const written = valuesMerge === 'replace' ? {} : parseValuesFile(base, valuesFile || 'values.yaml');
  const merged =
    valuesMerge === 'merge' ? mergeValues(valuesInline, written) : mergeValues(written, valuesInline);
  return [Buffer.from(`${jsonAsYaml(merged)}\n`), ...additional];
}

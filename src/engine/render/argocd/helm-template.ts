/** One `helm template`, for a Helm source or for a chart in a kustomization. */
import { fingerprint, sha256 } from '../../../base/digest.ts';
import { Failure } from '../../../base/failure.ts';
import type { FileTree } from '../../../base/file-tree.ts';
import { planChartFromTree } from '../helm/charts/build.ts';
import type { Chart } from '../helm/charts/chart.ts';
import { helmTemplateText } from '../helm/runner/run-helm.ts';
import { needsRelay, withValuesSchemas } from '../helm/schema.ts';
import { type RenderTarget, tenantOf } from './render-target.ts';
import { boundedTree } from './source-tree.ts';

export interface TemplateInput {
  chart: Chart;
  releaseName: string;
  namespace: string | undefined;
  /** Lowest first. */
  values: readonly Buffer[];
  /** The content of each `--set-file`, by its key. */
  setFiles?: ReadonlyMap<string, Buffer>;
  flags: readonly string[];
  /** In place of the destination's. */
  kubeVersion: string | undefined;
  apiVersions: readonly string[] | undefined;
  skipSchemaValidation?: boolean | undefined;
}

/** The chart in `folder`, with the dependencies that its charts folder lacks. */
export async function chartAt(tree: FileTree, folder: string, target: RenderTarget): Promise<Chart> {
  const spec = { chart: folder, version: '*', valuesFiles: [], ignoreMissingValuesFiles: false };
  const { chartRepositoryAt, signal, urlOfAlias } = target;
  const plan = await planChartFromTree(boundedTree(tree), spec, chartRepositoryAt, signal, urlOfAlias);
  return (await plan.build()).chart;
}

export async function planTemplate(input: TemplateInput, target: RenderTarget) {
  const { chart, releaseName, namespace } = input;
  const skipSchemaValidation = input.skipSchemaValidation || (target.isOffline && needsRelay(chart));
  const files = new Map<string, Buffer>();
  // Helm sees only our names for files, so no text of a tenant's can name one on this machine.
  const staged = (content: Buffer) => {
    const name = `input-${files.size}`;
    files.set(name, content);
    return name;
  };
  const cluster = await target.capabilities?.();
  const [kubeVersion] = /(?<!\d)\d+(?:\.\d+)+/.exec(input.kubeVersion || cluster?.kubeVersion || '') ?? [];
  const apiVersions = input.apiVersions?.length ? input.apiVersions : (cluster?.apiVersions ?? []);
  const flags = [
    ...input.flags,
    ...input.values.map((content) => `--values=${staged(content)}`),
    ...[...(input.setFiles ?? [])].map(([key, content]) => `--set-file=${oneKey(key)}=${staged(content)}`),
    ...(kubeVersion ? [`--kube-version=${kubeVersion}`] : []),
    ...apiVersions.map((version) => `--api-versions=${version}`),
    ...(skipSchemaValidation ? ['--skip-schema-validation'] : []),
  ];
  const { signal } = target;
  // With no namespace, Helm takes that of Argo CD's Pod.
  const command = { operands: [releaseName], namespace: namespace || target.argoNamespace, flags };
  const template = (given: Chart) =>
    helmTemplateText({ ...command, signal, tenant: tenantOf(target) }, { chart: given, values: {}, files });
  return {
    key: fingerprint([command, digestsOf(chart), [...files.values()].map(sha256)]),
    run: () => (skipSchemaValidation ? template(chart) : withValuesSchemas(chart, target, template)),
  };
}

/** After a comma or an equals sign, Helm would take the rest of the key for the path of a file. */
function oneKey(key: string): string {
  if (!/[=,]/.test(key)) return key;
  throw new Failure('InvalidSpec', `the name of the file parameter ${JSON.stringify(key)} holds "=" or ","`, {
    fix: 'Give each key a file parameter of its own',
  });
}

function digestsOf({ files, subcharts }: Chart): unknown {
  return [[...files].map(([path, { digest }]) => [path, digest]), subcharts.map(digestsOf)];
}

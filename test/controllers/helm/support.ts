// biome-ignore-all lint/correctness/noEmptyPattern: Vitest reads what a fixture needs from this pattern.

import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ChartServer, chartArchive, type LabChart } from '../../../lab/charts.ts';
import type { KubeObject, ObjectMeta } from '../../../src/base/objects.ts';
import {
  type Cluster,
  helmRelease,
  helmRepository,
  labTest,
  manifest,
  runCommand,
} from '../../support/index.ts';

export interface Helm {
  /** Runs the real program as an administrator, in the test's namespace unless `-n` names another. */
  (...args: string[]): Promise<string>;
  /** As `<revision> <status>`, oldest first. */
  history(release: string, namespace?: string): Promise<string[]>;
  /** The path of the chart's archive. */
  file(chart: LabChart): Promise<string>;
}

/** Adds `charts`, a repository that the HelmRepository "charts" names, and `helm`. */
export function helmTest(options?: Parameters<typeof labTest>[0]) {
  return labTest(options).extend<{ charts: ChartServer; helm: Helm }>({
    charts: async ({}, use) => {
      const server = await ChartServer.start();
      await use(server);
      await server.stop();
    },
    helm: async ({ cluster, folder }, use) => {
      const env = {
        HOME: await mkdtemp(join(folder, 'home-')),
        KUBECONFIG: cluster.kubeconfig,
        HELM_NAMESPACE: cluster.namespace,
      };
      const helm = (...args: string[]) => runCommand('helm', args, { env });
      const history = async (release: string, namespace = cluster.namespace) => {
        const revisions = JSON.parse(await helm('history', release, '-n', namespace, '-o', 'json')) as Array<{
          revision: number;
          status: string;
        }>;
        return revisions.map(({ revision, status }) => `${revision} ${status}`);
      };
      const file = async (chart: LabChart) => {
        const path = join(folder, `${chart.name}-${chart.version}.tgz`);
        await writeFile(path, await chartArchive(chart));
        return path;
      };
      await use(Object.assign(helm, { history, file }));
    },
  });
}

/** Publishes the charts, and makes the HelmRepository "charts" in the test's namespace list them. */
export async function publish(cluster: Cluster, server: ChartServer, ...charts: LabChart[]): Promise<void> {
  await server.publish(...charts);
  const repository = helmRepository('charts', server.url);
  await cluster.apply(repository);
  await cluster.reconcile(repository);
}

/** A HelmRelease of the chart "web", or of `spec.of`, from the HelmRepository "charts". */
export function releaseOf(
  name: string,
  spec: Record<string, unknown> = {},
  meta?: Partial<ObjectMeta>,
): KubeObject {
  const { of, ...rest } = spec;
  const chart = { chart: 'web', sourceRef: { kind: 'HelmRepository', name: 'charts' }, ...(of as object) };
  return helmRelease(name, { chart: { spec: chart }, ...rest }, meta);
}

export function web(version: string, ...templates: Array<object | string>): LabChart {
  const files = templates.map((template, index) => [`templates/${index}.yaml`, template] as const);
  return { name: 'web', version, files: Object.fromEntries(files) };
}

/** A ConfigMap whose data is `.Values.data`. */
export function settings(name = '{{ .Release.Name }}'): string {
  return `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata: {{ .Values.data | default dict | toJson }}\n`;
}

export const hook = (events: string) => ({ annotations: { 'helm.sh/hook': events } });

export function helmChart(name: string, spec: object) {
  const defaults = { interval: '1h', chart: 'web', sourceRef: { kind: 'HelmRepository', name: 'charts' } };
  return manifest('source.toolkit.fluxcd.io/v1', 'HelmChart', name, { spec: { ...defaults, ...spec } });
}

import { z } from 'zod';
import { action } from './action.ts';
import { clusterActions } from './cluster.ts';
import { filesSchema } from './files.ts';
import { registryActions } from './registry.ts';

const name = z.string().default('web');

const SETTINGS = `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data: {{ .Values.data | default dict | toJson }}
`;

const CHARTS = { kind: 'HelmRepository', name: 'charts' };

/** A HelmRelease with this spec, of the chart "web" from `<charts>`. `of` has more of `chart.spec`. */
export function releaseOf(input: unknown): object {
  const { name: own, of, ...spec } = z.looseObject({ name, of: z.looseObject({}).optional() }).parse(input);
  return { HelmRelease: own, spec: { chart: { spec: { chart: 'web', sourceRef: CHARTS, ...of } }, ...spec } };
}

export const helmActions = {
  /**
   * As `chart`, for the chart "web" with a ConfigMap that has the release's name and `.Values.data`. The API server
   * refuses a key with a space in it, which fails an action at once.
   */
  webChart: action(
    z.strictObject({ name, version: z.string().default('1.0.0'), files: filesSchema.default({}) }),
    (world, { files, ...chart }) =>
      registryActions.chart(world, {
        ...chart,
        metadata: { appVersion: `app-${chart.version}` },
        files: { 'templates/settings.yaml': SETTINGS, ...files },
      }),
  ),

  release: action(z.unknown(), (world, input) =>
    clusterActions.apply(world, [{ HelmRepository: CHARTS.name }, releaseOf(input)]),
  ),
};

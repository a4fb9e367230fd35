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

  /** Applies a HelmRelease with this spec, of the chart "web" from `<charts>`. `of` has more of `chart.spec`. */
  release: action(
    z.looseObject({ name, of: z.looseObject({}).optional() }),
    (world, { name, of, ...spec }) => {
      const sourceRef = { kind: 'HelmRepository', name: 'charts' };
      return clusterActions.apply(world, [
        { HelmRepository: sourceRef.name },
        { HelmRelease: name, spec: { chart: { spec: { chart: 'web', sourceRef, ...of } }, ...spec } },
      ]);
    },
  ),
};

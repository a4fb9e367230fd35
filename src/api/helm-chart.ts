import { z } from 'zod';
import { suspend } from './common-fields.ts';
import { defineKind, type ResourceOf } from './define-kind.ts';
import { choice, duration, flag, object, rules, text, texts } from './fields.ts';
import { typedRef } from './reference-fields.ts';
import { latestUrl, verify } from './source-fields.ts';
import { chartPaths } from './spec-references.ts';
import { ageColumn, artifact, column, readyColumns, reconciledStatus } from './status.ts';

export const chartSourceKind = z.enum(['HelmRepository', 'GitRepository', 'Bucket']);

/** The fields that a HelmRelease's template for a HelmChart has too. */
export const chartFields = {
  chart: text('The name of the chart in a HelmRepository, or its path in any other source.'),
  version: text(
    'A range of versions; the highest in it is taken. Only a HelmRepository has versions.',
  ).default('*'),
  reconcileStrategy: choice(
    ['ChartVersion', 'Revision'],
    'What makes a new artifact: a new version of the chart, or any new revision of the source.',
  ).default('ChartVersion'),
  valuesFiles: texts("Files to merge, in order, in place of the chart's values.yaml.").optional(),
  ignoreMissingValuesFiles: flag("Leaves out the valuesFiles that don't exist."),
};

export const HelmChart = defineKind({
  group: 'source.toolkit.fluxcd.io',
  version: 'v1',
  kind: 'HelmChart',
  plural: 'helmcharts',
  shortNames: ['hc'],
  categories: ['all', 'fluxcd', 'fluxcd-sources'],
  columns: [
    column('Chart', '.spec.chart'),
    column('Version', '.spec.version'),
    column('Source Kind', '.spec.sourceRef.kind'),
    column('Source Name', '.spec.sourceRef.name'),
    ageColumn,
    ...readyColumns,
  ],
  spec: object('A chart to fetch or package from a source.', {
    ...chartFields,
    sourceRef: typedRef('The source of the chart.', chartSourceKind)
      .omit({ namespace: true })
      .describe('The source of the chart, in this namespace.'),
    interval: duration('How often to look for a new version.'),
    verify: verify.optional(),
    suspend,
  }).meta(
    rules({
      'spec.verify needs spec.sourceRef.kind to be HelmRepository':
        "!has(self.verify) || self.sourceRef.kind == 'HelmRepository'",
    }),
  ),
  status: reconciledStatus({
    artifact: artifact.optional(),
    url: latestUrl,
    observedChartName: text('The name that the chart gives itself.').optional(),
    observedSourceArtifactRevision: text(
      'The revision of the source that the artifact was made from.',
    ).optional(),
    observedValuesFiles: texts('The values files that the artifact was made with.').optional(),
  }),
  references: (spec) => [{ at: ['sourceRef'], to: spec.sourceRef, type: 'source', paths: chartPaths(spec) }],
});
export type HelmChart = ResourceOf<typeof HelmChart>;

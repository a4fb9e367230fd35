import { z } from 'zod';
import { commonMetadata, suspend } from './common-fields.ts';
import { defineKind, type ResourceOf } from './define-kind.ts';
import {
  anyObject,
  choice,
  duration,
  flag,
  int64,
  integer,
  list,
  map,
  matching,
  object,
  rules,
  text,
  textMap,
  time,
} from './fields.ts';
import { install, rollback, test, uninstall, upgrade } from './helm-actions.ts';
import { chartFields, chartSourceKind } from './helm-chart.ts';
import { dependsOn, healthCheckExprs, ignoreRules, images, kubeConfig, patches } from './owner-fields.ts';
import { boundedName, boundedNamespace, typedRef } from './reference-fields.ts';
import { verify } from './source-fields.ts';
import { chartPaths, dependencies, sharedData } from './spec-references.ts';
import { ageColumn, inventory, readyColumns, reconciledStatus } from './status.ts';

const boundedRef = <KindName extends z.ZodType>(description: string, kind: KindName) =>
  object(description, {
    ...typedRef(description, kind).shape,
    name: boundedName,
    namespace: boundedNamespace.optional(),
  });

const namespaceName = (description: string) => text(description).min(1).max(63).optional();

const chartTemplate = object('The HelmChart to create for this release.', {
  metadata: object('Metadata for the HelmChart.', {
    labels: textMap('Its labels.').optional(),
    annotations: textMap('Its annotations.').optional(),
  }).optional(),
  spec: object('The chart, and where it comes from.', {
    ...chartFields,
    chart: chartFields.chart.min(1).max(2048),
    sourceRef: boundedRef('The source of the chart.', chartSourceKind),
    interval: duration(
      "How often to look for a new version. Default: the HelmRelease's interval.",
    ).optional(),
    verify: verify
      .omit({ matchOIDCIdentity: true })
      .describe('Requires a trusted signature on the chart.')
      .optional(),
  }),
});

const valuesRef = z.object({
  kind: choice(['Secret', 'ConfigMap'], 'The kind of the object.'),
  name: boundedName,
  valuesKey: matching('^[\\-._a-zA-Z0-9]+$', 'The key to read. Default: values.yaml.').max(253).optional(),
  targetPath: matching(
    '^([a-zA-Z0-9_\\-.\\\\\\/]|\\[[0-9]{1,5}\\])+$',
    'Sets this one value, as helm --set does, instead of merging a document.',
    'a path such as image.tag or hosts[0].name',
  )
    .max(250)
    .optional(),
  literal: flag('With targetPath, takes the value as it is, as helm --set-literal does.'),
  optional: flag("Leaves this out if the object or the key doesn't exist."),
});
export type ValuesRef = z.infer<typeof valuesRef>;

const testHook = z.object({
  phase: text('The outcome of the test.').optional(),
  lastStarted: time('When it last started.').optional(),
  lastCompleted: time('When it last ended.').optional(),
});

const snapshot = z.object({
  apiVersion: text('The version of the method by which digest is computed.').optional(),
  digest: text('The checksum of the release in storage.'),
  name: text('The name of the release.'),
  namespace: text('The namespace that it is installed in.'),
  version: integer('Its revision in Helm.'),
  status: text('Its status in Helm, such as deployed.'),
  action: text('The action that made this revision.').optional(),
  chartName: text('The name of the chart.'),
  chartVersion: text('The version of the chart.'),
  appVersion: text('The version of the application in the chart.').optional(),
  configDigest: text('The checksum of the values.'),
  ociDigest: text('The digest of the chart in its registry.').optional(),
  firstDeployed: time('When the release was installed.'),
  lastDeployed: time('When this revision was deployed.'),
  deleted: time('When the release was uninstalled.').optional(),
  testHooks: map('The tests that ran, by name.', testHook).optional(),
});
export type ReleaseSnapshot = z.infer<typeof snapshot>;

const spec = object('A Helm release to keep installed, with its chart and its values.', {
  chart: chartTemplate.optional(),
  chartRef: boundedRef(
    'An existing source whose artifact is the chart.',
    z.enum(['OCIRepository', 'HelmChart', 'ExternalArtifact']),
  ).optional(),
  interval: duration('How often to reconcile when nothing changes.'),
  timeout: duration('How long each step of an action may take. Default: 5m.').optional(),
  dependsOn,
  releaseName: text('The name of the release. Default: [<targetNamespace>-]<name>.')
    .min(1)
    .max(53)
    .optional(),
  targetNamespace: namespaceName('The namespace to install in. Default: this one.'),
  storageNamespace: namespaceName("The namespace for Helm's records. Default: this one."),
  maxHistory: integer('How many revisions Helm keeps. Default: 5; 0 keeps all.').optional(),
  serviceAccountName: text('The service account whose rights are used to apply.').min(1).max(253).optional(),
  kubeConfig,
  persistentClient: flag('Whether one Kubernetes client serves every step of a reconcile. Default: true.'),
  valuesFrom: list('ConfigMaps and Secrets that hold values. A later one wins.', valuesRef).optional(),
  values: anyObject('Values for the chart, merged over those of valuesFrom.').optional(),
  postRenderers: list(
    'Changes to make to the rendered objects, in order.',
    z.object({ kustomize: object('Changes made with kustomize.', { patches, images }).optional() }),
  ).optional(),
  postRenderStrategy: choice(
    ['nohooks', 'combined', 'separate'],
    'Whether post-renderers get no hooks, get them with the other objects (the default), or get them apart.',
  ).optional(),
  commonMetadata,
  install: install.optional(),
  upgrade: upgrade.optional(),
  rollback: rollback.optional(),
  uninstall: uninstall.optional(),
  test: test.optional(),
  waitStrategy: object('How to wait for the objects.', {
    name: choice(['poller', 'legacy'], 'By the status of every object (poller), or as Helm 3 did (legacy).'),
  }).optional(),
  healthCheckExprs,
  driftDetection: object('What to do when the objects differ from the release.', {
    mode: choice(
      ['enabled', 'warn', 'disabled'],
      'Correct the drift, only report it, or ignore it (the default).',
    ).optional(),
    ignore: ignoreRules,
  }).optional(),
  suspend,
}).meta(
  rules({
    'set exactly one of spec.chart and spec.chartRef':
      '(has(self.chart) && !has(self.chartRef)) || (!has(self.chart) && has(self.chartRef))',
  }),
);

const status = reconciledStatus({
  helmChart: text('The HelmChart that was created for this, as <namespace>/<name>.').optional(),
  storageNamespace: namespaceName("The namespace that holds Helm's records of the release."),
  history: list('The revisions back to the last good one, newest first.', snapshot).optional(),
  inventory: inventory.optional(),
  failures: int64('How many actions have failed for the current chart and values.').optional(),
  installFailures: int64('How many of them were installs.').optional(),
  upgradeFailures: int64('How many of them were upgrades.').optional(),
  lastAttemptedGeneration: int64('The generation of the spec that was last tried.').optional(),
  lastAttemptedRevision: text('The version of the chart that was last tried.').optional(),
  lastAttemptedRevisionDigest: text('The digest of that chart in its registry.').optional(),
  lastAttemptedConfigDigest: text('The checksum of the values that were last tried.').optional(),
  lastAttemptedReleaseAction: choice(['install', 'upgrade'], 'The action that was last tried.').optional(),
  lastAttemptedReleaseActionDuration: text('How long it took.').optional(),
  lastAttemptedValuesChecksum: text('Deprecated: replaced by lastAttemptedConfigDigest.').optional(),
  lastReleaseRevision: integer('Deprecated: replaced by history.').optional(),
  lastHandledForceAt: text(
    'The last value of the annotation reconcile.fluxcd.io/forceAt that was seen.',
  ).optional(),
  lastHandledResetAt: text(
    'The last value of the annotation reconcile.fluxcd.io/resetAt that was seen.',
  ).optional(),
  observedPostRenderersDigest: text(
    'The checksum of the post-renderers of the last good release.',
  ).optional(),
  observedCommonMetadataDigest: text(
    'The checksum of the common metadata of the last good release.',
  ).optional(),
});

export const HelmRelease = defineKind({
  group: 'helm.toolkit.fluxcd.io',
  version: 'v2',
  kind: 'HelmRelease',
  plural: 'helmreleases',
  shortNames: ['hr'],
  categories: ['all', 'fluxcd', 'fluxcd-appliers'],
  columns: [ageColumn, ...readyColumns],
  spec,
  status,
  references: (spec) => [
    {
      at: ['chart', 'spec', 'sourceRef'],
      to: spec.chart?.spec.sourceRef,
      type: 'source',
      paths: spec.chart && chartPaths(spec.chart.spec),
    },
    { at: ['chartRef'], to: spec.chartRef, type: 'source', paths: [''] },
    ...dependencies('HelmRelease', spec.dependsOn),
    ...sharedData(['valuesFrom'], spec.valuesFrom),
  ],
});
export type HelmRelease = ResourceOf<typeof HelmRelease>;

import { z } from 'zod';
import { formatRef } from '../base/objects.ts';
import { normalizePath } from '../base/paths.ts';
import { commonMetadata, suspend } from './common-fields.ts';
import { defineKind, type ResourceOf } from './define-kind.ts';
import { choice, duration, flag, int64, list, object, text, textMap, texts, time } from './fields.ts';
import { dependsOn, healthCheckExprs, ignoreRules, images, kubeConfig, patches } from './owner-fields.ts';
import { boundedName, localRef, typedRef } from './reference-fields.ts';
import { dependencies, sharedData } from './spec-references.ts';
import { ageColumn, inventory, readyColumns, reconciledStatus } from './status.ts';

const postBuild = object('Variables to substitute into the objects after the build.', {
  substitute: textMap('Variables and their values. They win over substituteFrom.').optional(),
  substituteFrom: list(
    'ConfigMaps and Secrets whose keys are variables. A later one wins.',
    z.object({
      kind: choice(['Secret', 'ConfigMap'], 'The kind of the object.'),
      name: boundedName,
      optional: flag('Treats a missing object as an empty one.').default(false),
    }),
  ).optional(),
  substituteStrategy: choice(
    ['WithVariables', 'Always'],
    'Whether to substitute only when some variable is defined (the default), or always.',
  ).optional(),
});

const snapshot = z.object({
  digest: text('The checksum of the built objects.'),
  firstReconciled: time('When they were first reconciled with this outcome.'),
  lastReconciled: time('When they were last reconciled with this outcome.'),
  lastReconciledDuration: text('How long that took.'),
  lastReconciledStatus: text('The outcome, as a condition reason.'),
  totalReconciliations: int64('How many times they were reconciled with this outcome.'),
  metadata: textMap('Further facts, such as the revision.').optional(),
});

export const Kustomization = defineKind({
  group: 'kustomize.toolkit.fluxcd.io',
  version: 'v1',
  kind: 'Kustomization',
  plural: 'kustomizations',
  shortNames: ['ks'],
  categories: ['all', 'fluxcd', 'fluxcd-appliers'],
  columns: [ageColumn, ...readyColumns],
  spec: object('A folder of a source to build with kustomize and keep applied.', {
    sourceRef: typedRef(
      'The source that holds the files.',
      z.enum(['OCIRepository', 'GitRepository', 'Bucket', 'ExternalArtifact']),
    ),
    path: text('The folder to build. Default: the root of the source.').optional(),
    interval: duration('How often to reconcile when nothing changes.'),
    retryInterval: duration('How long to wait after a failure. Default: the interval.').optional(),
    timeout: duration('How long building, applying and health checks may take.').optional(),
    dependsOn,
    prune: z.boolean().describe('Deletes objects that the build no longer holds.'),
    deletionPolicy: choice(
      ['MirrorPrune', 'Delete', 'WaitForTermination', 'Orphan'],
      'What becomes of the objects when this is deleted. Default: MirrorPrune, which follows prune.',
    ).optional(),
    force: flag('Recreates an object when an immutable field changes.').default(false),
    ignore: ignoreRules,
    serviceAccountName: text('The service account whose rights are used to apply.').optional(),
    kubeConfig,
    targetNamespace: text('The namespace to put every namespaced object in.').min(1).max(63).optional(),
    namePrefix: text('Goes before the name of every object.').min(1).max(200).optional(),
    nameSuffix: text('Goes after the name of every object.').min(1).max(200).optional(),
    commonMetadata,
    components: texts('Kustomize components to add, relative to path.').optional(),
    ignoreMissingComponents: flag('Leaves out components that the source lacks.'),
    patches,
    images,
    buildMetadata: list(
      'Annotations that kustomize adds to say where each object came from.',
      z.enum(['originAnnotations', 'transformerAnnotations']),
    ).optional(),
    decryption: object('Decrypts files before they are applied.', {
      provider: choice(['sops'], 'The tool that encrypted them.'),
      secretRef: localRef('A Secret with the private keys.').optional(),
      serviceAccountName: text('The service account whose cloud identity may use the keys.').optional(),
    }).optional(),
    postBuild: postBuild.optional(),
    wait: flag('Waits for every applied object to be healthy, in place of healthChecks.'),
    healthChecks: list(
      'Objects that must be healthy for this to be Ready.',
      typedRef('An object to check.', z.string()),
    ).optional(),
    healthCheckExprs,
    suspend,
  }),
  status: reconciledStatus({
    inventory: inventory.optional(),
    lastAppliedRevision: text('The last revision of the source that was applied in full.').optional(),
    lastAppliedOriginRevision: text('The revision that the applied artifact was made from.').optional(),
    lastAttemptedRevision: text('The last revision of the source that was tried.').optional(),
    history: list('Recent builds and their outcomes, newest first.', snapshot).optional(),
  }),
  references: (spec) => [
    { at: ['sourceRef'], to: spec.sourceRef, type: 'source', paths: pathsOf(spec) },
    ...dependencies('Kustomization', spec.dependsOn),
    ...sharedData(['postBuild', 'substituteFrom'], spec.postBuild?.substituteFrom),
  ],
});
export type Kustomization = ResourceOf<typeof Kustomization>;

function pathsOf({
  path = '',
  components = [],
}: {
  path?: string;
  components?: readonly string[];
}): string[] {
  const folder = normalizePath(path);
  return [folder, ...components.map((component) => normalizePath(component, folder))];
}

/** The label of a Kustomization's source, by which Kustomizations that share one are matched. */
export function sourceOf({ metadata, spec: { sourceRef } }: Kustomization): string {
  return formatRef({ ...sourceRef, namespace: sourceRef.namespace || metadata.namespace });
}
